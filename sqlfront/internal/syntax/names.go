package syntax

// Words that are names to MySQL, and that vitess reserves: everywhere, or for a table.
var (
	freeWords = []string{
		"PLAN", "COPY", "ENCRYPTED", "EXCLUSIVE", "INPLACE", "NEXT", "NOW", "OFF", "SHARED", "TRANSACTIONAL", "VECTOR", "YES", "SUBSTR", "SUBSTRING",
		"VARIANCE", "VAR_POP", "VAR_SAMP", "STD", "STDDEV", "STDDEV_POP", "STDDEV_SAMP",
	}
	freeAliases = []string{"ACCOUNT", "ATTRIBUTE", "COMMENT", "FILE", "FIRST", "FORMAT", "PASSWORD", "PROCESS", "VERSIONS"}
)

// isFreeName reports whether a word is one of those, where it can only be a name.
func isFreeName(first, t Token, recent [4]Token, ahead Lexer) bool {
	switch before := recent[0]; {
	case t.Kind != Word, t == first, before.isAny("@", "EXPLAIN"):
		return false
	case t.isAny(freeWords...):
		isCall := ahead.Next().Is("(") && !before.isAny("INTO", "VIEW", "WITH", ".")
		isSetting := first.isAny("SET") && before.isAny("=")
		return !isCall && !isSetting
	case t.isAny(freeAliases...):
		return ahead.Next().Is(".") || before.isAny(")") || recent[1].isAny("FROM", "JOIN", "UPDATE", ".") && before.Kind != Symbol
	}
	return false
}
