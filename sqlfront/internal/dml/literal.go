package dml

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// spellLiteral returns the text of a literal that is given for a field of type t.
// Planning a value takes a hundred times as long, and a dump has millions.
func spellLiteral(e ast.Expr, t catalog.Type) (text []byte, ok bool) {
	switch e := e.(type) {
	case ast.BoolVal:
		if e {
			return t.FromNumber([]byte("1")), true
		}
		return t.FromNumber([]byte("0")), true
	case *ast.ParenExpr:
		return spellLiteral(e.Expr, t)
	case *ast.UnaryExpr:
		return spellPrefixed(e, t)
	case *ast.SQLVal:
		switch e.Type {
		case ast.StrVal:
			return t.FromString(e.Val), true
		case ast.IntVal, ast.FloatVal:
			return spellNumber(e.Val, t)
		case ast.HexNum, ast.HexVal, ast.BitVal:
			return spellBytes(e, t)
		default:
		}
	}
	return nil, false
}

// spellPrefixed reads a number with a sign, or a string with a character set that needs no converting.
func spellPrefixed(e *ast.UnaryExpr, t catalog.Type) (text []byte, ok bool) {
	v, ok := e.Expr.(*ast.SQLVal)
	if !ok {
		return nil, false
	}
	switch strings.ToLower(strings.TrimSpace(e.Operator)) {
	case "+":
		return spellLiteral(v, t)
	case "-":
		if (v.Type == ast.IntVal || v.Type == ast.FloatVal) && v.Val[0] != '-' {
			return spellNumber(append([]byte{'-'}, v.Val...), t)
		}
	case "_binary", "_utf8mb4", "_utf8mb3", "_utf8":
		if v.Type != ast.IntVal && v.Type != ast.FloatVal {
			text, ok = spellLiteral(v, catalog.Type{Kind: catalog.Text})
			return t.FromString(text), ok
		}
	}
	return nil, false
}

// spellNumber spells what a number means to a field.
func spellNumber(number []byte, t catalog.Type) (text []byte, ok bool) {
	text, ok = spellDigits(number, t)
	return t.FromNumber(text), ok
}

// spellDigits writes a number as its value is written: 1.5 for 15e-1, and 0.5 for .5.
func spellDigits(number []byte, t catalog.Type) (text []byte, ok bool) {
	if bytes.ContainsAny(number, "eE") {
		f, err := strconv.ParseFloat(string(number), 64)
		return []byte(functions.SpellDouble(doubleFor(t, f))), err == nil
	}
	digits, negative := bytes.CutPrefix(bytes.TrimSuffix(number, []byte(".")), []byte("-"))
	if digits[0] != '0' && digits[0] != '.' {
		return bytes.TrimSuffix(number, []byte(".")), true
	}
	if negative && bytes.ContainsAny(digits, "123456789") {
		text = append(text, '-')
	}
	digits = bytes.TrimLeft(digits, "0")
	if len(digits) == 0 || digits[0] == '.' {
		text = append(text, '0')
	}
	return append(text, digits...), true
}

// doubleFor rounds a DOUBLE for a field of whole numbers. MySQL takes a half to the
// even one, and that of a DECIMAL, as the validator does, away from zero.
func doubleFor(t catalog.Type, f float64) float64 {
	if t.Bits() == 0 {
		return f
	}
	return math.RoundToEven(f)
}

// spellBytes reads 0x31 or b'110001', which is 49 to a field of numbers, and "1" to any other.
func spellBytes(v *ast.SQLVal, t catalog.Type) (text []byte, ok bool) {
	digits, bits := string(v.Val), 4
	switch v.Type {
	case ast.HexNum:
		digits = digits[len("0x"):]
	case ast.BitVal:
		bits = 1
	default:
	}
	raw, ok := syntax.DigitsAsBytes(digits, bits)
	if !t.IsNumber() && t.Kind != catalog.Boolean && t.Kind != catalog.Year {
		return t.FromString(raw), ok
	}
	n := new(big.Int).SetBytes(raw)
	if !ok || !n.IsUint64() {
		return nil, false
	}
	return t.FromNumber(n.Append(nil, 10)), true
}

// asSent gives a field of bytes those that the client sent for a string, which has since been converted to UTF-8.
func (c clock) asSent(f catalog.Field, e ast.Expr) ast.Expr {
	v, ok := e.(*ast.SQLVal)
	if !ok || v.Type != ast.StrVal || !f.Type.IsBytes() || c.ctx.GetCharacterSet().MaxLength() > 1 {
		return e
	}
	return ast.NewHexVal(f.Type.FromString(sqltype.InCharacterSet(v.Val, c.ctx.GetCharacterSet())))
}

// constantOf is a constant that gives a field of type t a value, which is spelled as it is stored.
func constantOf(t catalog.Type, text string) ast.Expr {
	switch {
	case t.IsBytes():
		return ast.NewHexVal([]byte(text))
	case t.Kind == catalog.Bit:
		return ast.NewIntVal([]byte(text))
	}
	return ast.NewStrVal([]byte(text))
}
