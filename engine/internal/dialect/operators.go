package dialect

import "github.com/prism/prism/catalog/query"

// infixes are the operators that stand between their arguments.
var infixes = map[query.Op]string{
	query.And: "AND", query.Or: "OR",
	query.Equal: "=", query.NotEqual: "<>", query.Differs: "IS DISTINCT FROM", query.Same: "IS NOT DISTINCT FROM",
	query.Less: "<", query.LessOrEqual: "<=", query.Greater: ">", query.GreaterOrEqual: ">=",
	query.Add: "+", query.Subtract: "-", query.Multiply: "*", query.Divide: "/", query.Remainder: "%",
	query.Concat: "||", query.Like: "LIKE",
}

// functions are the operators that DuckDB has a function for.
var functions = map[query.Op]string{
	query.Coalesce: "coalesce", query.Greatest: "greatest", query.Least: "least", query.Hash: "hash",
	query.Fail: "error",

	query.Abs: "abs", query.Sign: "sign", query.Floor: "floor", query.Ceiling: "ceil", query.Round: "round",
	query.Truncate: "trunc", query.Power: "pow", query.Sqrt: "sqrt", query.Exp: "exp",
	query.Ln: "ln", query.Log2: "log2", query.Log10: "log10",

	query.ConcatWith: "concat_ws", query.Lower: "lower", query.Length: "length", query.Bytes: "strlen",
	query.Substring: "substring", query.Right: "right", query.Position: "instr", query.Replace: "replace",
	query.TrimLeft: "ltrim", query.TrimRight: "rtrim", query.Matches: "regexp_matches",

	query.Year: "year", query.Quarter: "quarter", query.Month: "month", query.Day: "day",
	query.DayOfYear: "dayofyear", query.DayOfWeek: "dayofweek", query.Hour: "hour", query.Minute: "minute",
	query.Second: "second", query.Microseconds: "epoch_us", query.FromMicroseconds: "make_timestamp",
	query.LastDay: "last_day", query.Format: "strftime",

	query.Count: "count", query.Min: "min", query.Max: "max", query.Sum: "sum", query.First: "first",
	query.List:               "string_agg",
	query.VariancePopulation: "var_pop", query.VarianceSample: "var_samp",
	query.DeviationPopulation: "stddev_pop", query.DeviationSample: "stddev_samp",

	query.RowNumber: "row_number", query.Rank: "rank", query.DenseRank: "dense_rank",
	query.PercentRank: "percent_rank", query.CumulativeShare: "cume_dist", query.Tile: "ntile",
	query.Lag: "lag", query.Lead: "lead",
	query.FirstValue: "first_value", query.LastValue: "last_value", query.NthValue: "nth_value",
}

// forms are the rest, as formats of their arguments.
var forms = map[query.Op]string{
	query.Not:     "(NOT %s)",
	query.IsNull:  "(%s IS NULL)",
	query.Between: "(%s BETWEEN %s AND %s)",
	query.Exists:  "(EXISTS %s)",
	query.Negate:  "(- %s)",

	query.Upper:    "replace(upper(%s), 'ẞ', 'ß')", // Unicode gives ß no capital of one letter, but DuckDB does
	query.Fields:   "array_to_string(string_split(%[1]s, %[2]s)[least(%[3]s, 1):greatest(%[3]s, -1)], %[2]s)",
	query.Clip:     "decode(encode(%s)[:%s], 'ignore')",
	query.Match:    "regexp_extract(%s, %s, 1)",
	query.PadLeft:  "lpad(%s, CAST(%s AS INTEGER), %s)",
	query.PadRight: "rpad(%s, CAST(%s AS INTEGER), %s)",

	query.Microsecond: "(microsecond(%s) %% 1000000)",
	query.Days:        "(%s - DATE '1970-01-01')",
	query.FromDays:    "(DATE '1970-01-01' + CAST(%s AS INTEGER))",
	query.MakeDate:    "try(make_date(%s, %s, %s))",
	query.AddMonths:   "(%s + to_months(CAST(%s AS INTEGER)))",
}
