package syntax

// advice respells the words that change no answer: hints on how to run a query, and defaults spelled out.
func advice(t Token, recent [4]Token, ahead Lexer) []edit {
	switch before := recent[0]; {
	case t.isAny("DISTINCTROW") && before.isAny(selectOptions...):
		return []edit{{t.Start, t.End, "DISTINCT"}}
	case t.isAny(selectHints...) && (before.isAny(selectOptions...) || before.isAny(selectHints...)):
		return []edit{{t.Start, t.End, ""}}
	case t.isAny("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED") && before.isAny("INSERT", "REPLACE", "UPDATE", "DELETE"):
		return []edit{{t.Start, t.End, ""}}
	case t.isAny("CURRENT_USER") && before.isAny("=") && recent[1].isAny("DEFINER") && recent[2].isAny(beforeDefiner...): // who is the author anyway
		end := t.End
		if ahead.Next().isAny("(") {
			end = ahead.Next().End
		}
		return []edit{{recent[1].Start, end, ""}}
	case t.isAny("PRIMARY") && before.isAny("(", ",") && ahead.Next().isAny(")", ","): // in a hint of indexes
		return []edit{{t.Start, t.End, Quote(t.Text)}}
	case t.isAny("SNAPSHOT") && before.isAny("CONSISTENT") && recent[1].isAny("WITH"): // which vitess takes only alone
		if comma := ahead.Next(); recent[2].isAny(",") {
			return []edit{{recent[2].Start, t.End, ""}}
		} else if comma.isAny(",") {
			return []edit{{recent[1].Start, comma.End, ""}}
		}
	case t.isAny("SHARE") && before.isAny("FOR") && endsQuery(ahead):
		return []edit{{before.Start, t.End, "LOCK IN SHARE MODE"}}
	case t.isAny("NULLS") && before.isAny("RESPECT"), t.isAny("FIRST") && before.isAny("FROM") && recent[1].isAny(")"):
		if ahead.Next().isAny("OVER", "RESPECT") {
			return []edit{{before.Start, t.End, ""}}
		}
	}
	return nil
}

var (
	selectOptions = []string{"SELECT", "ALL", "DISTINCT", "DISTINCTROW", "STRAIGHT_JOIN", "SQL_NO_CACHE", "SQL_CALC_FOUND_ROWS"}
	beforeDefiner = []string{"CREATE", "REPLACE", "UNDEFINED", "MERGE", "TEMPTABLE"}
	selectHints   = []string{"HIGH_PRIORITY", "SQL_SMALL_RESULT", "SQL_BIG_RESULT", "SQL_BUFFER_RESULT"}
)

func endsQuery(ahead Lexer) bool {
	t := ahead.Next()
	return t.Kind == End || t.isAny(";")
}
