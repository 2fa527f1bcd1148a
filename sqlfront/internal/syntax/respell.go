package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// The functions as which vitess is given what its grammar lacks.
const (
	// Assign is @x := value, with those two arguments.
	Assign = "assign to"
	// AnyRow and AllRows are ANY and ALL, around their subquery.
	AnyRow  = "any row"
	AllRows = "all rows"
	// MemberOf is the right side of MEMBER OF, which stands as an equality.
	MemberOf = "member of"
	// Rollup is WITH ROLLUP, as the last key of a GROUP BY.
	Rollup = "with rollup"
)

// A Respelling is a statement in words that vitess can read.
type Respelling struct {
	Text  string
	edits []edit // in the order of the text
}

// An edit replaces a part of a text, which may be empty.
type edit struct {
	start, end int
	with       string
}

// ForVitess respells source(…), EFFECTIVE ON and the syntax of MySQL's that vitess lacks.
func ForVitess(text string, mode Mode) (Respelling, error) {
	edits, err := sourceEdits(text, mode.ANSIQuotes)
	start := Lexer{Text: text, ANSIQuotes: mode.ANSIQuotes}
	edits = slices.Concat(edits, effectiveEdits(start), mysqlEdits(start))
	if mode.PipesAsConcat && strings.Contains(text, "^") { // which vitess would bind tighter than ||
		edits = append(edits, Mode{ANSIQuotes: mode.ANSIQuotes, PipesAsConcat: true}.translate(text).pipes...)
	}
	return Respelling{apply(text, edits), edits}, err
}

// apply puts edits in the order of the text, and makes them.
func apply(text string, edits []edit) string {
	if len(edits) == 0 {
		return text
	}
	slices.Reverse(edits) // so that of two which end at one place, the inner is closed first
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	copied := 0
	for _, e := range edits {
		b.WriteString(text[copied:max(copied, e.start)])
		b.WriteString(e.with)
		copied = max(copied, e.end)
	}
	return b.String() + text[copied:]
}

// Changed reports whether the statement is other than it was written.
func (r Respelling) Changed() bool { return len(r.edits) > 0 }

// Assigns reports whether the statement has an @x := value.
func (r Respelling) Assigns() bool {
	return slices.ContainsFunc(r.edits, func(e edit) bool { return e.with == Quote(Assign)+"(" })
}

// Written finds a place in Text in the statement as it was written.
func (r Respelling) Written(place int) int {
	for _, e := range r.edits {
		if place <= e.start {
			break
		}
		place = max(place-len(e.with), e.start) + e.end - e.start
	}
	return place
}

// maxEnclosing bounds the respellings around one token, since each reads ahead
// to its end. Any within that many is left to fail as a syntax error.
const maxEnclosing = 64

func mysqlEdits(l Lexer) (edits []edit) {
	var first Token
	var recent [4]Token // before t, the nearest first
	var ends []int      // of the respellings around t
	var substrings substrings
	var rows insertedRows
	depth, listsRows := 0, false
	for {
		t := l.Next()
		if edits = append(edits, gapEdits(l.Text, recent[0].End, t.Start)...); t.Kind == End {
			return edits
		}
		edits = append(edits, tokenEdits(l.Text, recent[0], t)...)
		first = cmp.Or(first, t)
		for len(ends) > 0 && ends[len(ends)-1] <= t.Start {
			ends = ends[:len(ends)-1]
		}
		listsRows = listsRows || t.isAny("ROW") && recent[0].isAny("VALUES", "VALUE")
		if depth == 0 {
			rows.pass(first, t)
		}
		if depth == 0 && rows.open && t.isAny("(") {
			if closing, after, ok := plainRow(t, l); ok {
				l, recent = after, [4]Token{closing}
				continue
			}
		}
		var found []edit
		switch {
		case substrings.separates(t, recent[0]):
			found = []edit{{t.Start, t.End, ","}}
		case t.isAny("("):
			if depth++; t == first {
				found = sortedAgain(t, l)
			}
		case t.isAny(")"):
			depth--
		case t.isAny("{"):
			depth, found = depth+1, escape(t, l)
		case t.isAny("}"):
			depth, found = depth-1, []edit{{t.Start, t.End, ")"}}
		case isFreeName(first, t, recent, l):
			found = []edit{{t.Start, t.End, Quote(t.Text)}}
		case len(ends) == maxEnclosing:
		case t.Kind == Word && depth == 1 && rows.open && isWholeValue(t, recent[0], l):
		case t.isAny("ROW") && (!listsRows || !recent[0].isAny(",")):
			found = rowConstructor(t, recent[0], l)
		case t.Kind == Word && !recent[0].isAny(".", "@", "{"):
			found = wordEdits(t, recent, l)
		case t.isAny(":") && recent[1].Is("@") && !recent[2].Is("@"):
			if ownedBySet := first.Is("SET") && depth == 0 && (recent[2] == first || recent[2].Is(",")); !ownedBySet {
				found = assignment(recent[1], t, l)
			}
		}
		if len(found) > 0 {
			edits, ends = append(edits, found...), append(ends, found[len(found)-1].end)
		}
		recent = [4]Token{t, recent[0], recent[1], recent[2]}
	}
}

// insertedRows tells where the rows of an INSERT … VALUES are.
type insertedRows struct{ open, past bool }

// pass takes each token that is outside all parentheses.
func (r *insertedRows) pass(first, t Token) {
	switch {
	case r.past || t.Kind != Word || !first.isAny("INSERT", "REPLACE"):
	case t.isAny("VALUES", "VALUE"):
		r.open = true
	case t.isAny("SELECT", "SET", "ON"):
		r.open, r.past = false, true
	}
}

// isWholeValue finds a DATE '2024-01-01' that is all of a value in a row, which is stored faster as text.
func isWholeValue(word, before Token, ahead Lexer) bool {
	return word.isAny("DATE", "TIMESTAMP") && before.isAny("(", ",") && ahead.Next().Kind == String && ahead.Next().isAny(",", ")")
}

func wordEdits(t Token, recent [4]Token, ahead Lexer) []edit {
	switch {
	case t.isAny("ANY", "SOME", "ALL"):
		return quantifier(t, recent, ahead)
	case t.isAny("MEDIAN", "PERCENTILE_CONT"):
		return percentile(t, recent[0], ahead)
	case t.isAny("DATE", "TIME", "TIMESTAMP"):
		return typedConstant(t, ahead.Next())
	case t.isAny("UNKNOWN") && (recent[0].Is("IS") || recent[0].Is("NOT") && recent[1].Is("IS")):
		return []edit{{t.Start, t.End, "NULL"}}
	case t.isAny("N"): // all text is Unicode
		if text := ahead.Next(); text.Start == t.End && strings.HasPrefix(text.Text, "'") {
			return []edit{{t.Start, t.End, ""}}
		}
	case recent[0].isAny("(") && recent[1].isAny("TIMESTAMPADD", "TIMESTAMPDIFF") && strings.HasPrefix(strings.ToUpper(t.Text), odbcUnit):
		return []edit{{t.Start, t.Start + len(odbcUnit), ""}}
	case t.Is("ROLLUP") && recent[0].Is("WITH"):
		if !ahead.Next().isAny("AS", "(") { // as follows the name of a table
			return []edit{{recent[0].Start, t.End, ", " + Quote(Rollup) + "()"}}
		}
	case t.isAny(compoundUnits...):
		// vitess takes these as keywords in EXTRACT and in a frame, and else only as names.
		if !recent[0].Is("(") && !ahead.Next().isAny("PRECEDING", "FOLLOWING") {
			return []edit{{t.Start, t.End, Quote(t.Text)}}
		}
	case t.isAny("OF") && recent[0].isAny("MEMBER") && ahead.Next().Is("("):
		return []edit{{recent[0].Start, t.End, "= " + Quote(MemberOf)}}
	case t.isAny("FROM") && recent[0].isAny("DELETE"):
		return aliasedDelete(t, ahead)
	default:
		return advice(t, recent, ahead)
	}
	return nil
}

// odbcUnit starts ODBC's names for units, such as SQL_TSI_DAY.
const odbcUnit = "SQL_TSI_"

var compoundUnits = []string{
	"YEAR_MONTH", "DAY_HOUR", "DAY_MINUTE", "DAY_SECOND", "DAY_MICROSECOND", "HOUR_MINUTE", "HOUR_SECOND", "HOUR_MICROSECOND",
	"MINUTE_SECOND", "MINUTE_MICROSECOND", "SECOND_MICROSECOND",
}

// quantifier respells ANY, SOME or ALL between a comparison and a subquery.
func quantifier(word Token, recent [4]Token, ahead Lexer) []edit {
	operator, start := "", word.Start
	for _, t := range recent {
		if !t.isAny("<", "=", ">", "!") {
			break
		}
		operator, start = t.Text+operator, t.Start
	}
	if !ahead.Next().Is("(") || !startsQuery(ahead) {
		return nil
	}
	function := AnyRow
	switch all, unequal := word.Is("ALL"), operator == "<>" || operator == "!="; {
	case operator == "=" && !all:
		return []edit{{start, word.End, " IN"}}
	case unequal && all:
		return []edit{{start, word.End, " NOT IN"}}
	case !unequal && !slices.Contains([]string{"=", "<", "<=", ">", ">="}, operator):
		return nil
	case all, unequal: // the binder reads x <> y as NOT x = y, and <> ANY is NOT = ALL
		function = AllRows
	}
	end := ahead.closing().End
	return []edit{{word.Start, word.End, Quote(function) + "("}, {end, end, ")"}}
}

func startsQuery(l Lexer) bool {
	t := l.Next()
	for t.Is("(") {
		t = l.Next()
	}
	return t.isAny("SELECT", "WITH", "TABLE", "VALUES")
}

// assignment respells @x := value, given its at sign and its colon.
func assignment(at, colon Token, ahead Lexer) []edit {
	equals := ahead.Next()
	if !equals.Is("=") || equals.Start != colon.End {
		return nil
	}
	end := endOfExpression(ahead)
	return []edit{{at.Start, at.Start, Quote(Assign) + "("}, {colon.Start, equals.End, ","}, {end, end, ")"}}
}
