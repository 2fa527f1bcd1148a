package sqltype

import (
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// AppendText spells a value of type t that is not NULL as MySQL does, in UTF-8
// whatever the session's character set.
func AppendText(ctx *sql.Context, dst []byte, t sql.Type, value any) ([]byte, error) {
	switch v := value.(type) {
	case string:
		return append(dst, v...), nil
	case []byte:
		return append(dst, v...), nil
	case int64:
		return strconv.AppendInt(dst, v, 10), nil
	case time.Time:
		if d, ok := t.(sql.DatetimeType); ok && v.Year() > 0 {
			dst = batch.AppendDate(dst, v.UTC())
			if t.Type() == sqltypes.Date {
				return dst, nil
			}
			return batch.AppendClock(append(dst, ' '), v.UTC(), d.Precision()), nil
		}
	case *apd.Decimal:
		if d, ok := t.(sql.DecimalType); !ok || int32(d.Scale()) == -v.Exponent {
			return v.Append(dst, 'f'), nil
		}
	}
	spelled, err := t.SQL(ctx, nil, functions.Spellable(value))
	return append(dst, functions.Respell(spelled).Raw()...), err
}

// AppendValue spells a value of type t that is not NULL as batch.Vector's Format would, for the type that Nearest gives.
func AppendValue(ctx *sql.Context, dst []byte, t sql.Type, value any) ([]byte, error) {
	if t.Type() != sqltypes.Bit && !isBytes(t) {
		return AppendText(ctx, dst, t, value)
	}
	raw, err := AppendText(ctx, nil, t, value)
	return append(dst, Nearest(t).FromString(raw)...), err
}

// InCharacterSet gives the bytes that a text has in a character set. All text is held as UTF-8.
func InCharacterSet(text []byte, set sql.CharacterSetID) []byte {
	if encoder := set.Encoder(); encoder != nil && set.MaxLength() == 1 {
		return encoder.EncodeReplaceUnknown(text)
	}
	return text
}

// Respells reports whether AppendFor may spell a value of type t for a field otherwise than AppendText does.
func Respells(field catalog.Type, t sql.Type) bool {
	return field.Respells() || functions.DeclaredField(t).Kind != ""
}

// AppendFor spells a value of type t that is not NULL as an SQL change means it for a field.
func AppendFor(ctx *sql.Context, dst []byte, field catalog.Type, t sql.Type, value any) ([]byte, error) {
	if !Respells(field, t) {
		return AppendText(ctx, dst, t, value)
	}
	text, err := AppendText(ctx, nil, t, value)
	from := functions.Describe(t)
	stringType, isString := t.(sql.StringType)
	switch source := from.Field(); {
	case source.Kind == catalog.Bit && !field.IsBytes():
		text = field.FromNumber(source.FromString(text))
	case from.HasMembers() && (field.IsNumber() || field.Kind == catalog.Bit):
		text = strconv.AppendUint(nil, source.NumberOf(string(text)), 10)
	case from.IsNumber() && source.Kind != catalog.Bit:
		text = field.FromNumber(text)
	case isString && field.IsBytes():
		text = field.FromString(InCharacterSet(text, stringType.CharacterSet()))
	default:
		text = field.FromString(text)
	}
	return append(dst, text...), err
}
