package syntax

// substrings follows a statement's parentheses to find the FROM and FOR of a
// SUBSTRING. For each that is open, it has the word that may come next, if any.
type substrings []string

// separates takes each token in turn, and reports whether it stands for a comma.
func (s *substrings) separates(t, before Token) bool {
	switch top := len(*s) - 1; {
	case t.isAny("(") && before.isAny("SUBSTRING", "SUBSTR", "MID"):
		*s = append(*s, "FROM")
	case t.isAny("(", "{"):
		*s = append(*s, "")
	case top < 0:
	case t.isAny(")", "}"):
		*s = (*s)[:top]
	case t.isAny(",", "SELECT"):
		(*s)[top] = ""
	case t.Kind == Word && t.isAny((*s)[top]) && !before.isAny(".", "@"):
		if (*s)[top] = ""; t.Is("FROM") {
			(*s)[top] = "FOR"
		}
		return true
	}
	return false
}

// rowConstructor drops the ROW of ROW(a, b), where an operand starts.
func rowConstructor(row, before Token, ahead Lexer) []edit {
	starts := before.isAny("(", ",", "=", "<", ">", "SELECT", "WHERE", "HAVING", "ON", "WHEN", "AND", "OR", "XOR", "NOT")
	if !starts || !ahead.Next().Is("(") {
		return nil
	}
	return []edit{{row.Start, row.End, ""}}
}

// sortedAgain makes a derived table of a statement's query in parentheses, if an ORDER BY or a LIMIT follows it.
func sortedAgain(open Token, ahead Lexer) []edit {
	if end := ahead.closing().End; ahead.Next().isAny("ORDER", "LIMIT") {
		return []edit{{open.Start, open.Start, "SELECT * FROM "}, {end, end, " AS `sorted`"}}
	}
	return nil
}

// aliasedDelete respells DELETE FROM t AS a as DELETE a FROM t AS a, given its FROM.
func aliasedDelete(from Token, ahead Lexer) []edit {
	ahead.Next()
	alias := ahead.Next()
	if alias.Is(".") {
		ahead.Next()
		alias = ahead.Next()
	}
	if alias.Is("AS") {
		alias = ahead.Next()
	}
	if alias.Kind != Quoted && (alias.Kind != Word || alias.isAny("WHERE", "ORDER", "LIMIT", "USING", "PARTITION", "RETURNING")) {
		return nil
	}
	return []edit{{from.Start, from.Start, alias.Text + " "}}
}
