package value

import (
	"bytes"
	"math/bits"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/prism/prism/catalog/batch"
)

// A numeral is a number as it is written.
type numeral struct {
	negative        bool
	whole, fraction []byte // whole may hold thousands separators
	exponent        int
	scientific      bool
	group           byte   // the thousands separator, if any: one of groupMarks
	symbol          []byte // a currency sign, if any
	dressed         bool   // the sign is one that SQL lacks: (1), 1- or −1
}

// groupMarks are the thousands separators. A space stands for the no-break
// spaces too, and an apostrophe for the curly one.
const groupMarks = ",. '"

// scanNumeral reads text in which point is the decimal separator.
func scanNumeral(text []byte, point byte) (n numeral, ok bool) {
	text = n.undress(text)
	n.whole, n.group = scanWhole(text, point)
	text = text[len(n.whole):]
	if len(text) > 0 && text[0] == point {
		size := countDigits(text[1:])
		n.fraction, text = text[1:1+size], text[1+size:]
	}
	if len(text) > 1 && text[0]|0x20 == 'e' && n.group == 0 {
		exponent, err := strconv.ParseInt(string(text[1:]), 10, 16)
		if err != nil {
			return n, false
		}
		n.exponent, n.scientific, text = int(exponent), true, nil
	}
	return n, len(text) == 0 && len(n.whole)+len(n.fraction) > 0
}

// scanPlain reads into an empty n a number like -1234 or 12,50, which has no other reading, and returns its
// decimal separator, or 0. Three digits after a separator could be thousands.
func (n *numeral) scanPlain(text []byte) (point byte, ok bool) {
	digits := bytes.TrimPrefix(text, []byte("-"))
	whole := countDigits(digits)
	if whole == 0 {
		return 0, false
	}
	if rest := digits[whole:]; len(rest) > 0 {
		point = rest[0]
		if places := len(rest) - 1; point != '.' && point != ',' || places == 3 || countDigits(rest[1:]) < places {
			return 0, false
		}
		n.fraction = rest[1:]
	}
	n.negative, n.whole = len(digits) < len(text), digits[:whole]
	return point, true
}

// undress takes off one sign and one currency symbol, in either order.
func (n *numeral) undress(text []byte) []byte {
	text = n.cutSymbol(text)
	last := len(text) - 1
	switch rest, minus := cutAny(text, "−"); {
	case last < 1:
		return text
	case text[0] == '-' || text[0] == '+':
		n.negative, text = text[0] == '-', text[1:]
	case minus:
		n.negative, n.dressed, text = true, true, rest
	case text[0] == '(' && text[last] == ')':
		n.negative, n.dressed, text = true, true, trim(text[1:last])
	case text[last] == '-':
		n.negative, n.dressed, text = true, true, text[:last]
	}
	return n.cutSymbol(text)
}

func (n *numeral) cutSymbol(text []byte) []byte {
	if n.symbol != nil || len(text) == 0 || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return text
	}
	if r, size := utf8.DecodeRune(text); unicode.Is(unicode.Sc, r) {
		n.symbol, text = text[:size], trim(text[size:])
	} else if r, size := utf8.DecodeLastRune(text); unicode.Is(unicode.Sc, r) {
		n.symbol, text = text[len(text)-size:], trim(text[:len(text)-size])
	}
	return text
}

// scanWhole returns the digits that text starts with, through any groups of
// three. Before the last group, commas may also part pairs, as in India.
func scanWhole(text []byte, point byte) (whole []byte, group byte) {
	first := countDigits(text)
	whole = text[:first]
	if first == 0 || first > 3 || text[0] == '0' {
		return whole, 0
	}
	mark, _ := cutGroupMark(text[first:])
	for rest, pairs := text[first:], false; mark != 0 && mark != point; {
		next, after := cutGroupMark(rest)
		size := countDigits(after)
		pair := size == 2 && mark == ',' && first < 3 && group == 0
		if next != mark || size != 3 && !pair {
			break
		}
		rest, pairs = after[size:], pairs || pair
		if !pair {
			whole, group = text[:len(text)-len(rest)], mark
			if pairs {
				break
			}
		}
	}
	return whole, group
}

func cutGroupMark(text []byte) (mark byte, rest []byte) {
	switch r, size := utf8.DecodeRune(text); r {
	case ',', '.':
		return text[0], text[size:]
	case ' ', '\u00a0', '\u2009', '\u202f':
		return ' ', text[size:]
	case '\'', '’':
		return '\'', text[size:]
	}
	return 0, text
}

// significand appends the numeral's digits to dst, without leading zeros. Its
// value is those, times ten to the power.
func (n *numeral) significand(dst []byte) (digits []byte, power int) {
	for _, c := range n.whole {
		if isDigit(c) {
			dst = append(dst, c)
		}
	}
	dst = append(dst, n.fraction...)
	return bytes.TrimLeft(dst, "0"), n.exponent - len(n.fraction)
}

// extent returns how many digits the numeral has before its point, from the first that is not 0, and after it.
func (n *numeral) extent() (whole, scale int) {
	if n.group == 0 && len(n.whole) > 0 && n.whole[0] != '0' {
		return len(n.whole) + n.exponent, len(n.fraction) - n.exponent
	}
	var buf [64]byte
	digits, power := n.significand(buf[:0])
	return len(digits) + power, -power
}

// A uint128 is the magnitude of an exact number.
type uint128 struct{ hi, lo uint64 }

// mulAdd returns u×m + a, which the caller keeps in range.
func (u uint128) mulAdd(m, a uint64) uint128 {
	hi, lo := bits.Mul64(u.lo, m)
	lo, carry := bits.Add64(lo, a, 0)
	return uint128{u.hi*m + hi + carry, lo}
}

func (u uint128) above(limit uint128) bool {
	return u.hi > limit.hi || u.hi == limit.hi && u.lo > limit.lo
}

func (u uint128) signed(negative bool) batch.Int128 {
	if negative {
		lo, borrow := bits.Sub64(0, u.lo, 0)
		u = uint128{-u.hi - borrow, lo}
	}
	return batch.Int128{Hi: int64(u.hi), Lo: u.lo}
}
