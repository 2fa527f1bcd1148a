package dialect

import "github.com/prism/prism/catalog/query"

// functions are the operators that DuckDB has a function of its own for.
var functions = map[query.Op]string{
	query.Greatest: "greatest", query.Least: "least", query.Fail: "error", query.Round: "round", query.Truncate: "trunc",

	query.Bytes: "strlen", query.Substring: "substring", query.Right: "right", query.Position: "instr",
	query.Replace: "replace", query.Matches: "regexp_matches",

	query.DayOfYear: "dayofyear", query.DayOfWeek: "dayofweek", query.Hour: "hour", query.Minute: "minute",
	query.Second: "second", query.Microseconds: "epoch_us", query.FromMicroseconds: "make_timestamp",
	query.LastDay: "last_day", query.Format: "strftime",

	query.Member: "prism_member", query.Cell: "prism_cell", query.Unquote: "prism_unquote", // which the store gives DuckDB

	query.First: "first", query.List: "string_agg", query.MinBy: "arg_min", query.MaxBy: "arg_max",
}

// CollationFunctions are those that the store must give DuckDB, whose own collations are not
// MySQL's. Each takes a collation, as its place among catalog.Collations, and a text.
var CollationFunctions = map[query.Op]string{query.CollationKey: "prism_key", query.Fold: "prism_fold"}

// forms are the rest, as formats of their arguments.
var forms = map[query.Op]string{
	// Unicode gives ß no capital of one letter, but DuckDB does. A digit tells which of the two each was.
	query.Upper: "replace(replace(upper(replace(replace(%s, 'ß', 'ß0'), 'ẞ', 'ẞ1')), 'ẞ0', 'ß'), 'ẞ1', 'ẞ')",

	query.Fields:   "list_aggr(string_split(%[1]s, %[2]s)[least(%[3]s, 1):greatest(%[3]s, -1)], 'string_agg', %[2]s)",
	query.Unpadded: "rtrim(%s, ' ')",
	query.Clip:     "decode(encode(%s)[:%s], 'ignore')",
	query.Match:    "regexp_extract(%s, %s, 1)",
	query.PadLeft:  "lpad(%s, CAST(%s AS INTEGER), %s)",
	query.PadRight: "rpad(%s, CAST(%s AS INTEGER), %s)",

	query.NthLeast:   "list_sort(list(%s), 'ASC', 'NULLS LAST')[%s]",
	query.LowMedian:  "quantile_disc(%s, 0.5)",
	query.HighMedian: "quantile_disc(%s, -0.5)", // which counts from the top

	query.Microsecond: "(microsecond(%s) %% 1000000)",
	query.Days:        "(%s - DATE '1970-01-01')",
	query.FromDays:    "(DATE '1970-01-01' + CAST(%s AS INTEGER))",
	query.MakeDate:    "try(make_date(%s, %s, %s))",
	query.AddMonths:   "(%s + to_months(CAST(%s AS INTEGER)))",
}
