package catalog

// A Kind is a field type without its sizes, spelled as in SQL.
type Kind string

// The kinds of field.
const (
	Text          Kind = "TEXT"
	MediumText    Kind = "MEDIUMTEXT"
	LongText      Kind = "LONGTEXT"
	VarChar       Kind = "VARCHAR"
	Char          Kind = "CHAR"
	Enum          Kind = "ENUM"
	Set           Kind = "SET"
	TinyInt       Kind = "TINYINT"
	SmallInt      Kind = "SMALLINT"
	MediumInt     Kind = "MEDIUMINT"
	Int           Kind = "INT"
	BigInt        Kind = "BIGINT"
	Double        Kind = "DOUBLE"
	Decimal       Kind = "DECIMAL"
	Boolean       Kind = "BOOLEAN"
	Bit           Kind = "BIT"
	Date          Kind = "DATE"
	DateTime      Kind = "DATETIME"
	Timestamp     Kind = "TIMESTAMP"
	Time          Kind = "TIME"
	Year          Kind = "YEAR"
	Binary        Kind = "BINARY"
	VarBinary     Kind = "VARBINARY"
	TinyBlob      Kind = "TINYBLOB"
	Blob          Kind = "BLOB"
	MediumBlob    Kind = "MEDIUMBLOB"
	LongBlob      Kind = "LONGBLOB"
	JSON          Kind = "JSON"
	Currency      Kind = "CURRENCY"
	Instance      Kind = "INSTANCE"
	MultiInstance Kind = "MULTI_INSTANCE"
)

// A family is the kinds whose values stand for each other.
type family uint8

const (
	alone family = iota // a kind that is like no other
	texts
	numbers
	times
	octets
)

// A Shape says what follows the name of a kind in SQL.
type Shape uint8

// The shapes.
const (
	Bare        Shape = iota
	WithLength        // (Size)
	WithDigits        // (Size,Scale)
	WithSeconds       // (Scale), which may be left out
	WithWidth         // (Zerofill), which counts only before that word
	WithMembers       // ('a','b')
	WithObject        // OF x
)

// A Form is one of the few ways in which stores and batches hold values. They
// need to know nothing else about a kind.
type Form uint8

// The forms.
const (
	AsText Form = iota
	AsInteger
	AsDecimal
	AsDouble
	AsBoolean
	AsDays    // since 1970
	AsInstant // in microseconds since 1970
)

// facts is all that the catalog knows of a kind.
type facts struct {
	family family
	shape  Shape
	form   Form
	bits   uint8 // of an integer
	least  uint8 // the smallest Size
	most   int32 // the greatest Size, or the greatest length of a value if the kind has no Size
}

// facts declares each kind. A new one also needs a reader in the engine's package
// value, and a type of MySQL's in sqltype. It is a switch, and no map, since loads ask for each NULL.
func (k Kind) facts() facts {
	switch k {
	case Text:
		return facts{family: texts, most: MaxTextLength}
	case MediumText, LongText:
		return facts{family: texts, most: MaxRowLength}
	case VarChar:
		return facts{family: texts, shape: WithLength, most: MaxTextLength}
	case Char:
		return facts{family: texts, shape: WithLength, most: 255}
	case Enum, Set:
		return facts{family: texts, shape: WithMembers}
	case TinyInt:
		return facts{family: numbers, shape: WithWidth, form: AsInteger, bits: 8}
	case SmallInt:
		return facts{family: numbers, shape: WithWidth, form: AsInteger, bits: 16}
	case MediumInt:
		return facts{family: numbers, shape: WithWidth, form: AsInteger, bits: 24}
	case Int:
		return facts{family: numbers, shape: WithWidth, form: AsInteger, bits: 32}
	case BigInt:
		return facts{family: numbers, shape: WithWidth, form: AsInteger, bits: 64}
	case Double:
		return facts{family: numbers, form: AsDouble}
	case Decimal:
		return facts{family: numbers, shape: WithDigits, form: AsDecimal, least: 1, most: MaxPrecision}
	case Boolean:
		return facts{form: AsBoolean}
	case Bit:
		return facts{shape: WithLength, form: AsInteger, least: 1, most: 64}
	case Date:
		return facts{family: times, form: AsDays}
	case DateTime, Timestamp:
		return facts{family: times, shape: WithSeconds, form: AsInstant}
	case Time: // in microseconds
		return facts{shape: WithSeconds, form: AsInteger}
	case Year:
		return facts{form: AsInteger}
	case Binary: // Bytes are held as hexadecimal text, which compares and sorts as they do.
		return facts{family: octets, shape: WithLength, most: 255}
	case VarBinary:
		return facts{family: octets, shape: WithLength, most: 65_535}
	case TinyBlob:
		return facts{family: octets, most: 255}
	case Blob, MediumBlob, LongBlob:
		return facts{family: octets, most: MaxRowLength}
	case JSON: // as MySQL spells it
		return facts{most: MaxRowLength}
	case Currency: // as 12.50 USD
		return facts{most: 32}
	case Instance:
		return facts{shape: WithObject, most: MaxIDLength}
	case MultiInstance: // as a JSON array
		return facts{shape: WithObject, most: MaxTextLength}
	}
	return facts{}
}

// Exists reports whether k is one of the kinds.
func (k Kind) Exists() bool { return k.facts() != facts{} }

// Shape says what follows the kind's name in SQL.
func (k Kind) Shape() Shape { return k.facts().shape }

// Form says how the kind's values are held.
func (k Kind) Form() Form { return k.facts().form }
