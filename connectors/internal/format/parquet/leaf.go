package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/prism/prism/catalog"
)

// A leaf is a column of the file.
type leaf struct {
	// typ is the zero type only for numbers that no type holds, and for nothing but NULLs.
	typ catalog.Type
	// isBytes is set where the values are given as they are, and the schema does not say whether they are text.
	isBytes bool
	open    func(file.ColumnChunkReader) column
}

var textType = catalog.Type{Kind: catalog.Text}

// describe spells plain bytes as hexadecimal if they are binary.
func describe(c *schema.Column, binary bool) (l leaf) {
	logical := c.LogicalType()
	switch c.PhysicalType() {
	case parquet.Types.Boolean:
		l.typ.Kind, l.open = catalog.Boolean, opener(strconv.AppendBool)
	case parquet.Types.Float:
		l.typ.Kind, l.open = catalog.Double, opener(appendFloat32)
	case parquet.Types.Double:
		l.typ.Kind, l.open = catalog.Double, opener(func(dst []byte, v float64) []byte { return strconv.AppendFloat(dst, v, 'g', -1, 64) })
	case parquet.Types.Int32:
		t, spell := describeInteger(logical)
		l.typ, l.open = t, opener(func(dst []byte, v int32) []byte {
			if isUnsigned(logical) {
				return spell(dst, int64(uint32(v)))
			}
			return spell(dst, int64(v))
		})
	case parquet.Types.Int64:
		t, spell := describeInteger(logical)
		l.typ, l.open = t, opener(spell)
	case parquet.Types.Int96:
		l.typ, l.open = catalog.Type{Kind: catalog.DateTime, Scale: 6}, opener(appendInt96)
	default:
		t, spell := describeBytes(logical)
		l.typ, l.isBytes = t, spell == nil && !binary
		if binary {
			spell = hex.AppendEncode
		} else if l.isBytes {
			spell = appendText
		}
		l.open = opener(func(dst []byte, v parquet.FixedLenByteArray) []byte { return spell(dst, v) })
		if c.PhysicalType() == parquet.Types.ByteArray {
			l.open = opener(func(dst []byte, v parquet.ByteArray) []byte { return spell(dst, v) })
		}
	}
	if l.typ.Size > catalog.MaxPrecision || l.typ.Scale > 30 {
		l.typ = catalog.Type{}
	}
	return l
}

// holdsBinary reports whether any value of a column is other than text.
func holdsBinary(c column) bool {
	var value []byte
	for {
		if _, ok, _ := c.peek(); !ok {
			return false
		}
		value = c.take(value[:0])
		if !utf8.Valid(value) || slices.Contains(value, 0) {
			return true
		}
	}
}

func isUnsigned(logical schema.LogicalType) bool {
	t, ok := logical.(schema.IntLogicalType)
	return ok && !t.IsSigned()
}

const dateTimeLayout = time.DateTime + ".999999999"

func describeInteger(logical schema.LogicalType) (catalog.Type, func([]byte, int64) []byte) {
	switch t := logical.(type) {
	case schema.DecimalLogicalType:
		return decimalType(t), func(dst []byte, v int64) []byte { return appendDecimal(dst, strconv.FormatInt(v, 10), t) }
	case schema.DateLogicalType:
		return catalog.Type{Kind: catalog.Date}, func(dst []byte, v int64) []byte {
			return time.Unix(v*24*60*60, 0).UTC().AppendFormat(dst, time.DateOnly)
		}
	case schema.TimestampLogicalType:
		return catalog.Type{Kind: catalog.DateTime, Scale: 6}, func(dst []byte, v int64) []byte {
			return instant(v, t.TimeUnit()).AppendFormat(dst, dateTimeLayout)
		}
	case schema.TimeLogicalType:
		return textType, func(dst []byte, v int64) []byte {
			return instant(v, t.TimeUnit()).AppendFormat(dst, time.TimeOnly+".999999999")
		}
	case schema.NullLogicalType:
		return catalog.Type{}, appendInt
	case schema.IntLogicalType:
		if !t.IsSigned() && t.BitWidth() == 64 {
			return catalog.Type{Kind: catalog.BigInt, Unsigned: true}, func(dst []byte, v int64) []byte { return strconv.AppendUint(dst, uint64(v), 10) }
		}
	}
	return catalog.Type{Kind: catalog.BigInt}, appendInt
}

// describeBytes has no spelling for plain bytes.
func describeBytes(logical schema.LogicalType) (catalog.Type, func(dst, v []byte) []byte) {
	switch t := logical.(type) {
	case schema.DecimalLogicalType:
		return decimalType(t), func(dst, v []byte) []byte {
			n := new(big.Int).SetBytes(v)
			if len(v) > 0 && v[0] >= 0x80 { // two's complement
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v))))
			}
			return appendDecimal(dst, n.String(), t)
		}
	case schema.Float16LogicalType:
		return catalog.Type{Kind: catalog.Double}, func(dst, v []byte) []byte { return appendFloat32(dst, float16.FromLEBytes(v).Float32()) }
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		return textType, appendText
	case schema.UUIDLogicalType:
		return textType, func(dst, v []byte) []byte {
			return fmt.Appendf(dst, "%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
		}
	}
	return textType, nil
}

func appendText(dst, v []byte) []byte { return append(dst, v...) }

func decimalType(t schema.DecimalLogicalType) catalog.Type {
	return catalog.Type{Kind: catalog.Decimal, Size: int(t.Precision()), Scale: int(t.Scale())}
}

func appendDecimal(dst []byte, unscaled string, t schema.DecimalLogicalType) []byte {
	scale := int(t.Scale())
	switch {
	case scale == 0:
		return append(dst, unscaled...)
	case scale > 2*catalog.MaxPrecision:
		return fmt.Appendf(dst, "%se-%d", unscaled, scale)
	}
	digits, negative := strings.CutPrefix(unscaled, "-")
	if negative {
		dst = append(dst, '-')
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	point := len(digits) - scale
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}

func appendInt(dst []byte, v int64) []byte { return strconv.AppendInt(dst, v, 10) }

func appendFloat32(dst []byte, v float32) []byte {
	return strconv.AppendFloat(dst, float64(v), 'g', -1, 32)
}

// appendInt96 spells the timestamps of Hive and Spark: nanoseconds into a Julian day.
func appendInt96(dst []byte, v parquet.Int96) []byte {
	const julian1970 = 2_440_588
	nanos, days := int64(binary.LittleEndian.Uint64(v[:8])), int64(binary.LittleEndian.Uint32(v[8:]))
	return time.Unix((days-julian1970)*24*60*60, nanos).UTC().AppendFormat(dst, dateTimeLayout)
}

func instant(v int64, unit schema.TimeUnitType) time.Time {
	switch unit {
	case schema.TimeUnitMillis:
		return time.UnixMilli(v).UTC()
	case schema.TimeUnitMicros:
		return time.UnixMicro(v).UTC()
	default:
		return time.Unix(0, v).UTC()
	}
}
