package functions

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
)

// searches defines the functions that look for one text in another.
func searches() map[string]*definition {
	matches := plain(booleanType(), takes(Text, Text, Text), nil, Constant(`\`, typeFor(Text)))
	matches.eval = func(ctx *sql.Context, c *Call, v []Value) (Value, error) {
		p := pace{ctx: ctx}
		return truth(p.like(c.collation.weigh(as[string](v[0])), c.Pattern(as[string](v[1]), as[string](v[2])))), p.err
	}

	locate := plain(integerType(10), takes(Text, Text, Integer), nil, integerConstant(1))
	locate.eval = func(ctx *sql.Context, c *Call, v []Value) (Value, error) {
		return c.collation.locate(ctx, as[string](v[0]), as[string](v[1]), as[int64](v[2]))
	}
	instr := plain(integerType(10), takes(Text, Text), nil)
	instr.eval = func(ctx *sql.Context, c *Call, v []Value) (Value, error) {
		return c.collation.locate(ctx, as[string](v[1]), as[string](v[0]), 1)
	}
	return collating(map[string]*definition{"like": matches, "locate": locate, "instr": instr})
}

func (c collation) locate(ctx *sql.Context, wanted, s string, from int64) (int64, error) {
	part, whole, p := c.weigh(wanted), c.weigh(s), pace{ctx: ctx}
	for at := from - 1; from > 0 && at <= int64(len(whole)-len(part)) && p.goesOn(); at++ {
		if slices.Equal(whole[at:][:len(part)], part) {
			return at + 1, nil
		}
	}
	return 0, p.err
}

// The wildcards of a Pattern, which no character weighs the same as.
const (
	AnyText      rune = math.MinInt32
	AnyCharacter rune = math.MinInt32 + 1
)

// Pattern reads that of a LIKE: its wildcards, and its other characters as the call's collation weighs them.
func (c *Call) Pattern(text, escape string) []rune {
	written, weighed := []rune(text), c.collation.weigh(text)
	escapes, size := utf8.DecodeRuneInString(escape)
	pattern := weighed[:0]
	for i := 0; i < len(written); i++ {
		switch r := written[i]; {
		case r == escapes && size > 0 && i+1 < len(written):
			i++
			pattern = append(pattern, weighed[i])
		case r == '%':
			pattern = append(pattern, AnyText)
		case r == '_':
			pattern = append(pattern, AnyCharacter)
		default:
			pattern = append(pattern, weighed[i])
		}
	}
	return pattern
}

// like needs to go back only to the last percent sign, which then takes one
// character more.
func (p *pace) like(s, pattern []rune) bool {
	var afterPercent, retry []rune
	canRetry := false
	for len(s) > 0 || len(pattern) > 0 {
		if len(pattern) > 0 {
			want := pattern[0]
			pattern = pattern[1:]
			if want == AnyText {
				afterPercent, retry, canRetry = pattern, s, true
				continue
			}
			if len(s) > 0 && (s[0] == want || want == AnyCharacter) {
				s = s[1:]
				continue
			}
		}
		if !canRetry || len(retry) == 0 || !p.goesOn() {
			return false
		}
		retry = retry[1:]
		s, pattern = retry, afterPercent
	}
	return true
}
