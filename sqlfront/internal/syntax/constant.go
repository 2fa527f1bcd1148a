package syntax

import (
	"encoding/hex"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
)

// A fieldConstant is a constant in a definition. It gives its spelling as a value of its field's type.
type fieldConstant func(catalog.Type) string

// bytesConstant matches 0x1F and 0b101, and likewise x'1F' and b'101' once a zero stands for their quotes.
var bytesConstant = regexp.MustCompile(`^0(?:x([[:xdigit:]]*)|b([01]*))$`)

// fieldConstant reads a string, a number, TRUE, FALSE or bytes, if one comes next.
func (p *parser) fieldConstant() (fieldConstant, bool) {
	saved := *p
	if p.sees("N") || p.token.Kind == Word && strings.HasPrefix(p.token.Text, "_") { // a character set
		p.next()
	}
	if raw, ok := p.bytesConstant(); ok {
		return func(t catalog.Type) string {
			if t.IsNumber() || t.Kind == catalog.Boolean || t.Kind == catalog.Year {
				return new(big.Int).SetBytes(raw).String()
			}
			return string(t.FromString(raw))
		}, true
	}
	number := func(digits string) fieldConstant {
		return func(t catalog.Type) string { return string(t.FromNumber([]byte(digits))) }
	}
	switch {
	case p.token.Kind == String:
		raw := []byte(p.string())
		return func(t catalog.Type) string { return string(t.FromString(raw)) }, true
	case p.accept("TRUE"):
		return number("1"), true
	case p.accept("FALSE"):
		return number("0"), true
	case p.token.Kind == Number, p.sees("-", "+", "."), p.seesScientific():
		return number(p.constant()), true
	}
	*p = saved
	return nil, false
}

func (p *parser) bytesConstant() (raw []byte, ok bool) {
	ahead := *p
	first := ahead.next()
	spelled := first.Text
	if (first.Is("x") || first.Is("b")) && ahead.token.Kind == String && ahead.token.Start == first.End {
		spelled = "0" + strings.ToLower(spelled) + ahead.next().Value()
	}
	m := bytesConstant.FindStringSubmatch(spelled)
	if m == nil {
		return nil, false
	}
	*p = ahead
	if m[2] != "" {
		return DigitsAsBytes(m[2], 1)
	}
	return DigitsAsBytes(m[1], 4)
}

// DigitsAsBytes reads the digits of a constant such as 0x1F or b'101', each of which has so many bits.
func DigitsAsBytes(digits string, bits int) (raw []byte, ok bool) {
	if bits == 4 {
		raw, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
		return raw, err == nil
	}
	n, ok := new(big.Int).SetString("0"+digits, 2)
	if !ok {
		return nil, false
	}
	return n.FillBytes(make([]byte, (len(digits)+7)/8)), true
}

// FormatConstant spells a value of a type as a constant of SQL.
func FormatConstant(t catalog.Type, text string) string {
	switch {
	case t.Kind == catalog.Bit:
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			text = strconv.FormatUint(n, 2)
		}
		return "b" + QuoteText(text)
	case t.IsBytes() && text != "":
		if _, err := hex.DecodeString(text); err == nil {
			return "0x" + strings.ToUpper(text)
		}
		return "x" + QuoteText(text) // which is refused, where a string would be taken for the bytes themselves
	}
	return QuoteText(text)
}
