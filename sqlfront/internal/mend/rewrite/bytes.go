package rewrite

import (
	"encoding/hex"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Bytes come from fields, and from BINARY, UNHEX, CHAR and their kin.
// go-mysql-server counts characters in them and computes with them as with 0x1F,
// where MySQL does neither. They go only to the functions that are known to be right.

var (
	// ofEncoding look at the bytes that encode a text.
	ofEncoding = strings.Fields("length bit_length hex md5 sha sha1 sha2 to_base64 compress")
	// ofAnyValue pass bytes on, compare them or decode them.
	ofAnyValue = strings.Fields(`coalesce ifnull if nullif isnull count countdistinct min max anyvalue group_concat
		lag lead first_value last_value nth_value charset collation coercibility
		concat concat_ws replace lower upper char_length instr locate strcmp field find_in_set ascii ord
		regexp_like regexp_instr regexp_replace regexp_substr unhex from_base64 uncompress uncompressed_length
		bin_to_uuid inet6_ntoa is_ipv4_compat is_ipv4_mapped`)
	// ofStrings give bytes if any of their arguments is.
	ofStrings = strings.Fields("concat concat_ws replace coalesce ifnull if")
	// ofNumbers read a hexadecimal constant as one.
	ofNumbers = strings.Fields("% abs power bit_count bin char")
	// leadingTexts counts the first arguments that are text, among which CHAR(10) is text too.
	leadingTexts = map[string]int{
		"concat": maxArguments, "concat_ws": maxArguments, "replace": 3, "trim": 2, "substring_index": 2, "locate": 2, "instr": 2,
	}
)

const maxArguments = 1 << 16

// bytesReadied readies the bytes among an expression's arguments, or refuses them.
func (m *mender) bytesReadied(expr sql.Expression, args []sql.Expression) []sql.Expression {
	args, name := m.declaredReadied(expr, args), ""
	switch e := expr.(type) {
	case expression.ArithmeticOp, *expression.BitOp, *expression.UnaryMinus:
		return m.withoutBytes("arithmetic", each(args, m.hexadecimal))
	case *function.Trim:
		name = "trim"
	case *expression.Interval, *function.DateAdd, *function.DateSub, *function.Substring, *function.TimestampDiff, *function.Extract:
		return m.withoutBytes("a function of dates or characters", args)
	case sql.FunctionExpression:
		name = strings.ToLower(e.FunctionName())
	default:
		return args
	}
	own := args
	if call, ok := expr.(sql.WindowAdaptableExpression); ok {
		own = args[:len(args)-len(call.Window().ToExpressions())]
	}
	m.besideText(own[:min(leadingTexts[name], len(own))])
	switch {
	case slices.Contains(ofEncoding, name):
		own[0] = m.encoded(own[0])
	case name == "regexp_substr", name == "regexp_replace":
		copy(own, each(own, m.decoded))
	case name == "crc32":
		m.withoutBytes("CRC32", each(own, m.encoded))
	case slices.Contains(ofNumbers, name):
		copy(own, m.withoutBytes(strings.ToUpper(name), each(own, m.hexadecimal)))
	case !slices.Contains(ofAnyValue, name) && !strings.HasPrefix(name, "st_"):
		m.withoutBytes(strings.ToUpper(name), own)
	}
	return args
}

// stillBytes mends what makes a string of others, if some are bytes that are no constant. go-mysql-server
// would take those for UTF-8, and give text. So each byte becomes a character, and is made a byte again.
func (m *mender) stillBytes(e sql.Expression) sql.Expression {
	places, args := stringsOf(e), slices.Clone(e.Children())
	varyingBytes := func(place int) bool {
		_, isConstant := args[place].(*expression.Literal)
		return !isConstant && m.isBytes(args[place])
	}
	if !slices.ContainsFunc(places, varyingBytes) {
		return e
	}
	for _, place := range places {
		args[place] = m.fold(functions.Typed(m.ctx, args[place]).Bytewise().Expr)
	}
	return functions.Typed(m.ctx, m.withChildren(e, args)).FromBytewise().Expr
}

// stringsOf lists the places of the children that an expression joins or chooses from.
func stringsOf(expr sql.Expression) (places []int) {
	count := len(expr.Children())
	switch e := expr.(type) {
	case *expression.Case:
		if e.Else != nil {
			count--
			places = append(places, count)
		}
		for i := range e.Branches {
			places = append(places, count-1-2*i)
		}
	case sql.FunctionExpression:
		name := e.FunctionName()
		for place := 0; place < count && slices.Contains(ofStrings, name); place++ {
			if name != "if" || place > 0 {
				places = append(places, place)
			}
		}
	}
	return places
}

// asSent gives a constant the bytes that a client in a character set such as latin1 has sent for it.
func (m *mender) asSent(e sql.Expression) sql.Expression {
	constant, isConstant := e.(*expression.Literal)
	if !isConstant || m.isBytes(e) || m.ctx.GetCharacterSet().MaxLength() > 1 {
		return e
	}
	text, isText := constant.Val.(string)
	if !isText {
		return e
	}
	return expression.NewLiteral(m.ctx.GetCharacterSet().Encoder().EncodeReplaceUnknown([]byte(text)), types.LongBlob)
}

func (m *mender) isBytes(e sql.Expression) bool { return functions.TypeOf(m.ctx, e).IsBytes() }

func (m *mender) withoutBytes(user string, args []sql.Expression) []sql.Expression {
	if slices.ContainsFunc(args, m.isBytes) {
		m.failed(catalog.Unsupported.Errorf("%s does not take bytes, as from a BLOB, BINARY, UNHEX, CHAR or 0x1F; make text of them with CONVERT(… USING utf8mb4)", user))
	}
	return args
}

// besideText makes text, in place, of the constant bytes in ASCII that meet a text.
func (m *mender) besideText(args []sql.Expression) {
	if !slices.ContainsFunc(m.typed(args), func(o functions.Operand) bool { return o.Type.IsText() }) {
		return
	}
	for i, arg := range args {
		constant, ok := arg.(*expression.Literal)
		if !ok {
			continue
		}
		if bytes, ok := constant.Val.([]byte); ok && !slices.ContainsFunc(bytes, func(b byte) bool { return b >= utf8.RuneSelf }) {
			args[i] = expression.NewLiteral(string(bytes), types.LongText)
		}
	}
}

// encoded gives the bytes of a text in another character set, which is held as UTF-8 too.
func (m *mender) encoded(e sql.Expression) sql.Expression {
	text, ok := functions.TypeOf(m.ctx, e).Declared.(sql.StringType)
	if !ok || m.isBytes(e) || isUTF8(text.CharacterSet().Name()) {
		return e
	}
	return expression.NewConvert(e, expression.ConvertToBinary)
}

func isUTF8(characterSet string) bool {
	return strings.HasPrefix(strings.ToLower(characterSet), "utf8")
}

// decoded reads bytes as the text that they spell, on their way to a number or a time.
func (m *mender) decoded(e sql.Expression) sql.Expression {
	return m.fold(functions.Typed(m.ctx, e).Decoded().Expr)
}

// besideNumbers readies the bytes that are compared: with a number, with a time, or with other strings.
func (m *mender) besideNumbers(exprs []sql.Expression) []sql.Expression {
	exprs = m.declaredCompared(exprs)
	operands := m.typed(exprs)
	switch {
	case slices.ContainsFunc(operands, func(o functions.Operand) bool { return o.Type.IsNumber() }):
		return each(each(exprs, m.hexadecimal), m.decoded)
	case slices.ContainsFunc(operands, func(o functions.Operand) bool { return o.Type.IsTime() || o.Type.IsClock() }):
		return each(exprs, m.decoded)
	case slices.ContainsFunc(exprs, m.isBytes) && !slices.ContainsFunc(operands, isNoString):
		if slices.ContainsFunc(exprs, func(e sql.Expression) bool { return isReference(e) && m.isBytes(e) }) {
			exprs = each(exprs, m.asSent)
		}
		return each(exprs, func(e sql.Expression) sql.Expression {
			return m.fold(functions.Typed(m.ctx, m.encoded(e)).BytesKey().Expr)
		})
	}
	return exprs
}

func isNoString(o functions.Operand) bool {
	return o.Type.IsCurrency() || !o.Type.IsText() && !o.Type.IsBytes() && o.Type.Kind != functions.Null
}

// hexadecimal makes a number of a constant such as 0x1F.
func (m *mender) hexadecimal(e sql.Expression) sql.Expression {
	constant, ok := e.(*expression.Literal)
	if !ok || !constant.Typ.Equals(types.LongBlob) {
		return e
	}
	digits, ok := constant.Val.([]byte)
	if !ok || len(digits) > 8 {
		return e
	}
	return expression.NewLiteral(new(big.Int).SetBytes(digits).Uint64(), types.Uint64)
}

// spellBits makes x'05' of b'101'. The binder takes that for a number wherever it stands.
func spellBits(v *ast.SQLVal) {
	if v.Type != ast.BitVal {
		return
	}
	if raw, ok := syntax.DigitsAsBytes(string(v.Val), 1); ok {
		v.Type, v.Val = ast.HexVal, hex.AppendEncode(nil, raw)
	}
}
