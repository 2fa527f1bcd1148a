package dialect

import "github.com/prism/prism/catalog/query"

// functions are the operators that Trino has a function of its own for.
var functions = map[query.Op]string{
	query.Upper: "upper", query.Position: "strpos", query.Substring: "substr",
	query.DayOfYear: "day_of_year", query.LastDay: "last_day_of_month",
}

// fraction is the six digits after a time's point. Trino's functions stop at three.
const fraction = "substr(CAST(CAST(%s AS TIMESTAMP(6)) AS VARCHAR), -6)"

const epoch = "TIMESTAMP '1970-01-01 00:00:00'"

// forms are the rest, as formats of their arguments. Matches is missing, since
// Trino's regular expressions are not RE2's; Match is only given plain ones.
var forms = map[query.Op]string{
	query.Fail:  "fail(%s)",
	query.First: "arbitrary(ROW(%s))[1]", // which alone would pass over a NULL

	query.Bytes:    "length(to_utf8(%s))",
	query.Unpadded: "rtrim(%s, ' ')",
	query.Clip:     "from_utf8(substr(to_utf8(%s), 1, %s), '')",
	query.Right:    "reverse(substr(reverse(%s), 1, %s))",
	query.PadLeft:  "lpad(%s, %s, %s)",
	query.PadRight: "rpad(%s, %s, %s)",
	query.Replace:  with("ROW(%s, %s, %s)", "IF(v[2] = '' AND v[3] IS NOT NULL, v[1], replace(v[1], v[2], v[3]))"),
	query.Match:    with("%s", "IF(v IS NOT NULL, coalesce(regexp_extract(v, %s, 1), ''))"),
	query.Fields:   with("split(%[1]s, %[2]s)", "array_join(IF(%[3]s < 0, slice(v, greatest(%[3]s, -cardinality(v)), -%[3]s), slice(v, 1, %[3]s)), %[2]s)"),

	query.DayOfWeek:   "(day_of_week(%s) %% 7)",
	query.Hour:        "hour(CAST(%s AS TIMESTAMP(6)))",
	query.Minute:      "minute(CAST(%s AS TIMESTAMP(6)))",
	query.Second:      "second(CAST(%s AS TIMESTAMP(6)))",
	query.Microsecond: "CAST(" + fraction + " AS BIGINT)",
	query.Days:        "date_diff('day', DATE '1970-01-01', %s)",
	query.FromDays:    "date_add('day', %s, DATE '1970-01-01')",
	query.AddMonths:   "date_add('month', %[2]s, %[1]s)",
	query.Microseconds: with("CAST(%s AS TIMESTAMP(6))",
		"date_diff('second', "+epoch+", date_trunc('second', v)) * 1000000 + CAST(substr(CAST(v AS VARCHAR), -6) AS BIGINT)"),
	// date_add takes 32 bits, so the days go apart from the microseconds of the day.
	query.FromMicroseconds: with(with("%s", "ROW(v, (v %% 86400000000 + 86400000000) %% 86400000000)"),
		"date_add('day', (v[1] - v[2]) / 86400000000, date_add('second', v[2] / 1000000, "+
			"CAST('1970-01-01 00:00:00.' || lpad(CAST(v[2] %% 1000000 AS VARCHAR), 6, '0') AS TIMESTAMP(6))))"),
	query.MakeDate: "TRY_CAST(lpad(CAST(%s AS VARCHAR), 4, '0') || '-' || CAST(%s AS VARCHAR) || '-' || CAST(%s AS VARCHAR) AS DATE)",
}

// letters turns those of strftime into those of date_format.
var letters = map[byte]string{
	'Y': "%Y", 'y': "%y", 'm': "%m", 'B': "%M", 'b': "%b", 'd': "%d", 'j': "%j", 'A': "%W", 'a': "%a",
	'H': "%H", 'I': "%h", 'M': "%i", 'S': "%s", 'p': "%p", '%': "%%",
}
