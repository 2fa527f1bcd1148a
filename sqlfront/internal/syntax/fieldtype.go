package syntax

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
)

// A synonym is another name for a kind.
type synonym struct {
	words string
	kind  catalog.Kind
}

// synonyms has each name before any that it starts with.
var synonyms = []synonym{
	{"CHARACTER VARYING", catalog.VarChar}, {"CHAR VARYING", catalog.VarChar}, {"NCHAR VARYING", catalog.VarChar},
	{"NCHAR VARCHAR", catalog.VarChar}, {"NVARCHAR", catalog.VarChar}, {"VARCHARACTER", catalog.VarChar},
	{"CHARACTER", catalog.Char}, {"NCHAR", catalog.Char}, {"TINYTEXT", catalog.Text},
	{"LONG VARBINARY", catalog.MediumBlob}, {"LONG VARCHAR", catalog.MediumText}, {"LONG", catalog.MediumText},
	{"INT1", catalog.TinyInt}, {"INT2", catalog.SmallInt}, {"INT3", catalog.MediumInt}, {"MIDDLEINT", catalog.MediumInt},
	{"INT4", catalog.Int}, {"INTEGER", catalog.Int}, {"INT8", catalog.BigInt},
	{"DOUBLE PRECISION", catalog.Double}, {"FLOAT", catalog.Double}, {"FLOAT4", catalog.Double}, {"FLOAT8", catalog.Double}, {"REAL", catalog.Double},
	{"NUMERIC", catalog.Decimal}, {"DEC", catalog.Decimal}, {"FIXED", catalog.Decimal}, {"BOOL", catalog.Boolean},
}

var spatialTypes = strings.Fields("GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION GEOMCOLLECTION")

// bytesLike has the kind that CHARACTER SET binary makes of each kind of text.
var bytesLike = map[catalog.Kind]catalog.Kind{
	catalog.Char: catalog.Binary, catalog.VarChar: catalog.VarBinary,
	catalog.Text: catalog.Blob, catalog.MediumText: catalog.MediumBlob, catalog.LongText: catalog.LongBlob,
}

func (p *parser) kind() catalog.Kind {
	p.accept("NATIONAL")
	if i := slices.IndexFunc(synonyms, func(s synonym) bool { return p.accept(s.words) }); i >= 0 {
		return synonyms[i].kind
	}
	switch kind := catalog.Kind(strings.ToUpper(p.token.Text)); {
	case p.token.Kind == Word && kind.Exists():
		p.next()
		return kind
	case p.sees(spatialTypes...):
		p.refuse(catalog.Unsupported.Errorf("Prism has no spatial types such as %s; keep a shape as TEXT, as JSON, or as its bytes in a BLOB", kind))
	case p.sees("VECTOR"):
		p.refuse(catalog.Unsupported.Errorf("Prism has no type VECTOR; keep one as JSON, or as its bytes in a BLOB"))
	default:
		p.fail("a type: TEXT, VARCHAR(n), CHAR(n), TINYINT to BIGINT, DOUBLE, NUMERIC(p,s), BOOLEAN, DATE, DATETIME, TIMESTAMP, TIME, YEAR, " +
			"ENUM(…), SET(…), JSON, BIT(n), VARBINARY(n), BLOB, CURRENCY, INSTANCE OF x or MULTI_INSTANCE OF x")
	}
	return ""
}

func (p *parser) fieldType() catalog.Type {
	t := catalog.Type{Kind: p.kind()}
	var sizes []int
	switch shape := t.Kind.Shape(); {
	case shape == catalog.WithObject:
		p.expect("OF")
		t.Object = p.identifier()
	case shape == catalog.WithMembers:
		t.Members = catalog.MembersOf(enclosed(p, p.label)...)
	case p.sees("("):
		sizes = enclosed(p, p.size)
	}
	t = p.sized(t, sizes)
	if t.IsNumber() {
		return p.signed(t, sizes)
	}
	if kind, isText := bytesLike[t.Kind]; isText && p.either("CHARACTER SET binary", "CHARSET binary", "BYTE") != "" {
		t.Kind = kind
	}
	return t
}

func (p *parser) label() string {
	label := p.string()
	if !utf8.ValidString(label) {
		p.refuse(catalog.Invalid.Errorf("the member %.60q is not UTF-8 text", label))
	}
	return label
}

// sized gives a type the numbers that were written after its name.
func (p *parser) sized(t catalog.Type, sizes []int) catalog.Type {
	const doubleBits = 53
	switch shape, n := t.Kind.Shape(), len(sizes); {
	case shape == catalog.WithDigits && n <= 2:
		sizes = append(sizes, []int{10, 0}[n:]...)
		t.Size, t.Scale = sizes[0], sizes[1]
	case n == 0 && (t.Kind == catalog.VarChar || t.Kind == catalog.VarBinary):
		p.fail("a length, as in " + string(t.Kind) + "(100)")
	case shape == catalog.WithLength && n <= 1:
		t.Size = append(sizes, 1)[0]
	case shape == catalog.WithSeconds && n == 1:
		t.Scale = sizes[0]
	case t.Kind == catalog.Double && n == 2: // which MySQL rounds, limits and shows as it does a decimal
		return catalog.Type{Kind: catalog.Decimal, Size: min(sizes[0], catalog.MaxPrecision), Scale: sizes[1], Float: true}
	case t.Kind == catalog.Text && n == 1 && sizes[0] > catalog.MaxTextLength:
		t.Kind = catalog.MediumText
	case n == 0,
		n == 1 && (t.Kind == catalog.Text || t.Kind == catalog.Blob),
		n == 1 && shape == catalog.WithWidth && sizes[0] <= math.MaxUint8,
		n == 1 && t.Kind == catalog.Double && sizes[0] <= doubleBits,
		n == 1 && t.Kind == catalog.Year && sizes[0] == len("2006"):
	default:
		p.refuse(catalog.Syntax.Errorf("%s takes no such size", t.Kind))
	}
	return t
}

// signed reads the words that may follow the type of a number. An integer's size counts only before ZEROFILL, and in TINYINT(1).
func (p *parser) signed(t catalog.Type, sizes []int) catalog.Type {
	for {
		word := p.either("SIGNED", "UNSIGNED", "ZEROFILL")
		if word == "" {
			t.Flag = t.Kind == catalog.TinyInt && !t.Unsigned && slices.Equal(sizes, []int{1})
			return t
		}
		t.Unsigned = t.Unsigned || word != "SIGNED"
		if word == "ZEROFILL" && t.Bits() > 0 {
			longest := strconv.FormatUint(math.MaxUint64>>(64-t.Bits()), 10)
			t.Zerofill = uint8(append(sizes, len(longest))[0])
		}
	}
}
