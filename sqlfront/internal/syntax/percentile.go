package syntax

// Percentile is the function as which vitess is given MEDIAN and PERCENTILE_CONT. Its arguments are the
// fraction, the value, and whether that is sorted downward. It stands within a STDDEV_SAMP, since
// only the aggregates that vitess knows by name are taken for such, and may have an OVER.
const Percentile = "percentile of"

// percentile respells MEDIAN(x) or PERCENTILE_CONT(f) WITHIN GROUP (ORDER BY x), given its first word.
func percentile(word, before Token, ahead Lexer) []edit {
	open := ahead.Next()
	namesTable := before.isAny("INTO", "INSERT", "REPLACE", "IGNORE", "VIEW", "EXISTS", "WITH", "RECURSIVE", "AS", ")")
	if !open.Is("(") || namesTable {
		return nil
	}
	start, closing := "STDDEV_SAMP("+Quote(Percentile)+"(", ahead.closing()
	if word.Is("MEDIAN") {
		if ahead.Next().Is("AS") && ahead.Next().Is("(") { // as follows the columns of a common table expression
			return nil
		}
		return []edit{{word.Start, open.End, start + "0.5, "}, {closing.Start, closing.End, ", FALSE))"}}
	}
	if !ahead.Next().Is("WITHIN") || !ahead.Next().Is("GROUP") || !ahead.Next().Is("(") {
		return nil
	}
	key := ahead
	end := ahead.closing()
	order, by := key.Next(), key.Next()
	if !order.Is("ORDER") || !by.Is("BY") {
		return nil
	}
	last := by
	for t := key.Next(); t.Start < end.Start && t.Kind != End; t = key.Next() {
		last = t
	}
	direction := edit{end.Start, end.End, ", FALSE))"}
	if last.isAny("ASC", "DESC") {
		direction.start = last.Start
	}
	if last.isAny("DESC") {
		direction.with = ", TRUE))"
	}
	return []edit{{word.Start, open.End, start}, {closing.Start, by.End, ","}, direction}
}
