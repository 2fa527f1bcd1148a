package value_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/value"
)

// A reading is what a cell is in a file, and what it is to an INSERT.
type reading struct{ cell, inFile, inInsert string }

func checkReadings(t *testing.T, typ catalog.Type, readings ...reading) {
	t.Helper()
	read := func(n value.Notation, cell string) string {
		values, _, err := load(t, typ, n, cell)
		require.NoError(t, err)
		return values[0]
	}
	for _, r := range readings {
		assert.Equal(t, r.inFile, read(value.Notation{}, r.cell), "%s %.60q in a file", typ, r.cell)
		assert.Equal(t, r.inInsert, read(value.Insert(), r.cell), "%s %.60q in an INSERT", typ, r.cell)
		if stored, err := parse(t, typ, value.Insert(), r.cell); err == nil {
			assert.Equal(t, stored, read(value.Notation{}, stored), "%s reads what it has spelled", typ)
		}
	}
}

func same(cell, want string) reading { return reading{cell, want, want} }

const (
	badValue   = string(catalog.BadValue)
	badDate    = string(catalog.BadDate)
	outOfRange = string(catalog.OutOfRange)
	tooLong    = string(catalog.TooLong)
)

func TestTimesOfDay(t *testing.T) {
	checkReadings(t, catalog.Type{Kind: catalog.Time, Scale: 1},
		same("8:15", "08:15:00.0"), same(" 20:15:30,50 ", "20:15:30.5"), same("-0:00:01", "-00:00:01.0"), same("838:59:59", "838:59:59.0"),
		same("12:05 am", "00:05:00.0"), same("12:05PM", "12:05:00.0"), same("1:05:09 PM", "13:05:09.0"),
		same("13:05 PM", badDate), same("8:60", badDate), same("8:15+02", badDate), same("8:15.5", badDate), same("1 2", badDate),
		same("839:00", outOfRange), same("838:59:59.1", outOfRange), same("2024-01-02", badDate),
		reading{"", "NULL", badDate}, reading{"0:00:59.96", badDate, "00:01:00.0"}, reading{"8", badDate, "00:00:08.0"},
		reading{"81500", badDate, "08:15:00.0"}, reading{"-1 02", badDate, "-26:00:00.0"}, reading{"1 2:", badDate, badDate},
		reading{"2024-01-02 03:04:05", badDate, "03:04:05.0"})
}

func TestOnlyAnInsertTakesMinutesOfOneDigit(t *testing.T) {
	checkReadings(t, datetime, reading{"2031-4-6 8:5:3", badDate, "2031-04-06 08:05:03"})
}

func TestYearsAndBits(t *testing.T) {
	checkReadings(t, catalog.Type{Kind: catalog.Year},
		same("1901", "1901"), same("2155.0", "2155"), same("0000", "0000"), same("1900", outOfRange), same("2156", outOfRange), same("-1", outOfRange),
		same("MMXX", badValue), reading{"24", outOfRange, "2024"}, reading{"70", outOfRange, "1970"}, reading{"0", "0000", "2000"})
	checkReadings(t, catalog.Type{Kind: catalog.Bit, Size: 1}, same("1", "1"), same("false", "0"), same("2", outOfRange))
	checkReadings(t, catalog.Type{Kind: catalog.Bit, Size: 64},
		same("18446744073709551615", "18446744073709551615"), same("18446744073709551616", outOfRange), same("true", badValue))
}

func TestBytesAreHexadecimal(t *testing.T) {
	checkReadings(t, catalog.Type{Kind: catalog.VarBinary, Size: 2},
		same("CAfe", "cafe"), same(" 0x00FF ", "00ff"), same(`\x80`, "80"), same("", ""), same("abc", badValue), same("hi", badValue), same("010203", tooLong))
	checkReadings(t, catalog.Type{Kind: catalog.Binary, Size: 2}, same("61", "6100"))
}

func TestMembers(t *testing.T) {
	members := catalog.MembersOf("Oak", " elm", "1")
	checkReadings(t, catalog.Type{Kind: catalog.Enum, Members: members},
		same("Oak ", "Oak"), same("oak", badValue), same(" elm", " elm"), same("1", "1"), same("4", badValue),
		reading{" Oak", "Oak", badValue}, reading{"2", badValue, " elm"}, reading{"", "NULL", badValue})
	checkReadings(t, catalog.Type{Kind: catalog.Enum, Members: members, Collation: "utf8mb4_0900_ai_ci"}, same("OAK", "Oak"), same("óak", "Oak"))
	checkReadings(t, catalog.Type{Kind: catalog.Set, Members: members},
		same("1,Oak,1", "Oak,1"), same("", ""), same("Oak,ash", badValue), reading{"1, Oak", "Oak,1", badValue}, reading{"5", badValue, "Oak,1"})
}

func TestJSONIsSpelledAsMySQLSpellsIt(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	checkReadings(t, catalog.Type{Kind: catalog.JSON},
		same("{\"bb\":[ 1,{ } ,[]],\n\"c\" :null,\"ab\":\"\\u00e9\\/\\t\\u0001\\ud83d\\ude00\"}", `{"c": null, "ab": "é/\t\u0001😀", "bb": [1, {}, []]}`),
		same("[1.50,1E2,-0,-0.0,1e15,1e-7,1e-16,0.10000000000000001]", "[1.5, 100.0, 0, -0.0, 1e15, 0.0000001, 1e-16, 0.1]"),
		same("18446744073709551615", "18446744073709551615"), same("true", "true"), same(`""`, `""`), same(nested(100), nested(100)),
		same(nested(101), badValue), same("1e999", badValue), same(`"\ud800"`, badValue), same("{a:1}", badValue), same("1 2", badValue), same("text", badValue),
		same(`"`+strings.Repeat("x", catalog.MaxRowLength)+`"`, tooLong),
		reading{`{"a":1,"a":2}`, badValue, `{"a": 2}`}, reading{"", "NULL", badValue},
		reading{"123456789012345678901", badValue, "1.2345678901234568e20"}, reading{"1e-400", badValue, "0.0"})
}
