package value

import (
	"bytes"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// An amount is a DECIMAL(20,6).
const (
	currencyDigits = 20
	currencyScale  = 6
	currencyUnit   = 1_000_000
)

// newerCodes are the ISO 4217 codes that x/text's tables lack.
var newerCodes = []string{"MRU", "SLE", "UYW", "VED", "VES", "XAD", "XCG", "ZWG"}

// appendCurrency adds text as "1234.50 USD", so that equal values are equal bytes.
func (r *numberReader) appendCurrency(v *batch.Vector, text []byte) error {
	amount, code := cutCurrency(text)
	if code == "" {
		return refusal{catalog.BadValue, "is not an amount with an ISO currency code, like 1234.50 USD"}.of(text, r.typ)
	}
	n, plain := r.readPlain(amount)
	if !plain {
		var err error
		if n, err = r.read(amount, text); err != nil {
			return err
		}
	}
	out := make([]byte, 0, 32)
	if n.negative && n.magnitude != (uint128{}) {
		out = append(out, '-')
	}
	whole, fraction := bits.Div64(n.magnitude.hi, n.magnitude.lo, currencyUnit)
	out = strconv.AppendUint(out, whole, 10)
	point := len(out)
	out = strconv.AppendUint(out, currencyUnit+fraction, 10) // the leading 1 pads it, and yields to the point
	out[point] = '.'
	out = out[:max(len(bytes.TrimRight(out, "0")), point+len(".00"))]
	v.AppendText(append(append(out, ' '), code...))
	return nil
}

// cutCurrency parts an amount from the code before or after it. The code is
// empty if there is none.
func cutCurrency(text []byte) (amount []byte, code string) {
	const size = len("USD")
	if len(text) <= size {
		return nil, ""
	}
	last := len(text) - 1
	if code = currencyCode(text[len(text)-size:]); code != "" {
		return trim(text[:len(text)-size]), code
	}
	if code = currencyCode(text[:size]); code != "" {
		return trim(text[size:]), code
	}
	// The sign may stand outside the code, as in -USD 5 and (5 USD).
	switch {
	case text[0] == '(' && text[last] == ')':
		text = text[1:last]
	case text[0] == '-':
		text = text[1:]
	default:
		return nil, ""
	}
	if len(text) == 0 || text[0] == '-' || text[0] == '(' {
		return nil, ""
	}
	amount, code = cutCurrency(text)
	return append([]byte("-"), amount...), code
}

func currencyCode(text []byte) string {
	if slices.ContainsFunc(text, func(c byte) bool { return !isLetter(c) }) {
		return ""
	}
	code := strings.ToUpper(string(text))
	if _, err := currency.ParseISO(code); err != nil && !slices.Contains(newerCodes, code) {
		return ""
	}
	return code
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
