package query

// An Op is an operator, function or aggregate, with standard SQL's meaning
// unless its comment gives another. An argument outside its domain, or a
// result that its Call's type cannot hold, fails the query.
type Op int

// The operators.
const (
	And Op = iota
	Or
	Not
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Differs // IS DISTINCT FROM
	Same    // IS NOT DISTINCT FROM
	IsNull
	Between
	In     // the first argument is among the rest, or among a Subquery's rows
	Exists // of a Subquery
	Coalesce
	Case     // conditions and results in turn, and then the result when none holds
	Greatest // of the arguments that are not NULL
	Least    // likewise
	Cast     // to the Call's type; a decimal rounds half away from zero, a DOUBLE half to even
	TryCast  // likewise from text, and NULL where that fails
	Fail     // the query, as catalog.Invalid, with a message
	Hash     // a BIGINT that is equal for equal arguments

	Add
	Subtract
	Multiply
	Divide // an exact quotient is cut to the Call's scale
	Remainder
	Negate
	Abs
	Sign
	Floor
	Ceiling
	Round    // an exact number half away from zero, to a constant number of places; a DOUBLE half to even, to none
	Truncate // likewise, toward zero
	Power
	Sqrt
	Exp
	Ln
	Log2
	Log10

	Concat
	ConcatWith // a separator, and texts of which those that are NULL are left out
	Upper
	Lower
	Length    // in characters
	Bytes     // the length in UTF-8
	Substring // a text, a start from 1, and a length
	Clip      // a text to at most so many bytes, in whole characters
	Right     // a text and a length
	Position  // in a text, of another; 0 where it is missing
	Replace   // in a text, another, by a third
	Fields    // of a text, by a delimiter, the first so many, or the last where that constant is negative
	TrimLeft  // a text and a character
	TrimRight // likewise
	PadLeft   // a text, a length, and what to fill it with
	PadRight  // likewise
	Like      // a text, a pattern, and an escape character if there is one
	Matches   // a text, anywhere, a constant regular expression in RE2's syntax
	Match     // the first group of such a match, or the empty text

	CollationKey // of a text, as the Call's Collation has it
	Fold         // likewise
	Unpadded     // a text without the spaces at its end

	Member  // of a JSON object, by a constant name; NULL where there is none
	Cell    // of a JSON array, by a constant place from 0; any other value is an array of itself
	Unquote // the text of a JSON string, or any other JSON as it is spelled

	Year
	Quarter
	Month
	Day
	DayOfYear
	DayOfWeek // from 0 for Sunday
	Hour
	Minute
	Second
	Microsecond      // of the second
	Days             // from 1970 to a date
	FromDays         // the reverse
	Microseconds     // from 1970 to a time
	FromMicroseconds // the reverse
	MakeDate         // of a year, a month and a day; NULL where there is no such date
	LastDay          // of a date's month
	AddMonths        // a day that the new month lacks becomes its last
	Format           // a time by a constant layout of C's strftime, with %f for microseconds

	Count // of rows when it has no argument
	Min
	Max
	MinBy // a value, in a row where another is least
	MaxBy // likewise, greatest
	Sum
	List  // the texts that are not NULL, with a constant separator between them
	First // the value in one row, the same for every First of a group
	// These three pass over NULL. A position is from 1, and may be computed from other aggregates.
	NthLeast   // a value, and its position once they are sorted; not for a Window
	LowMedian  // the middle value, or the lesser of two
	HighMedian // or the greater
	VariancePopulation
	VarianceSample
	DeviationPopulation
	DeviationSample

	RowNumber // this and the rest are for a Window only
	Rank
	DenseRank
	PercentRank
	CumulativeShare
	Tile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
)
