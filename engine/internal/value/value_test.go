package value_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/value"
)

var (
	integer   = catalog.Type{Kind: catalog.Int}
	bigint    = catalog.Type{Kind: catalog.BigInt}
	unsigned  = catalog.Type{Kind: catalog.BigInt, Unsigned: true}
	double    = catalog.Type{Kind: catalog.Double}
	money     = decimal(10, 2)
	boolean   = catalog.Type{Kind: catalog.Boolean}
	date      = catalog.Type{Kind: catalog.Date}
	datetime  = catalog.Type{Kind: catalog.DateTime}
	instant   = catalog.Type{Kind: catalog.DateTime, Scale: 6}
	timestamp = catalog.Type{Kind: catalog.Timestamp}
	currency  = catalog.Type{Kind: catalog.Currency}
	text      = catalog.Type{Kind: catalog.Text}
	instance  = catalog.Type{Kind: catalog.Instance, Object: "Worker"}
	list      = catalog.Type{Kind: catalog.MultiInstance, Object: "Skill"}
)

func decimal(size, scale int) catalog.Type {
	return catalog.Type{Kind: catalog.Decimal, Size: size, Scale: scale}
}

// parse returns a cell's value as MySQL spells it.
func parse(t require.TestingT, typ catalog.Type, n value.Notation, cell string) (string, error) {
	p, err := value.NewParser(typ, n)
	require.NoError(t, err)
	b := batch.New(typ)
	if err := p.Append(&b[0], []byte(cell)); err != nil {
		require.Equal(t, batch.New(typ), b, "a refusal appends nothing")
		return "", err
	}
	require.Equal(t, 1, b.Len())
	if b[0].Nulls[0] {
		return "NULL", nil
	}
	return string(b[0].Format(nil, 0)), nil
}

// load reads a column as the engine does. A rejected cell gives its reason.
func load(t require.TestingT, typ catalog.Type, n value.Notation, cells ...string) (values []string, note string, err error) {
	for _, cell := range cells {
		if _, err := parse(t, typ, n, cell); !errors.Is(err, value.ErrUnsettled) {
			continue
		}
		survey := value.NewSurvey(typ, n)
		require.NotNil(t, survey)
		for _, cell := range cells {
			survey.Add([]byte(cell))
		}
		if n, note, err = survey.Settle("f"); err != nil {
			return nil, "", err
		}
		break
	}
	for _, cell := range cells {
		got, err := parse(t, typ, n, cell)
		if err != nil {
			reason, ok := errors.AsType[catalog.Reason](err)
			require.True(t, ok, "%q: %v", cell, err)
			got = string(reason)
		}
		values = append(values, got)
	}
	return values, note, nil
}

// checkCells loads each cell alone. A case reads "cell → want".
func checkCells(t *testing.T, typ catalog.Type, n value.Notation, cases ...string) {
	t.Helper()
	for _, c := range cases {
		cell, want, _ := strings.Cut(c, " → ")
		got, _, err := load(t, typ, n, cell)
		if assert.NoError(t, err, c) {
			assert.Equal(t, want, got[0], "%s %q", typ, cell)
		}
	}
}

func TestIntegers(t *testing.T) {
	checkCells(t, integer, value.Notation{},
		"0 → 0", "-0 → 0", " +7\u00a0 → 7", "007 → 7", "12.00 → 12", "  → NULL", "(5) → -5", "5- → -5", "−5 → -5",
		"2147483647 → 2147483647", "-2147483648 → -2147483648", "2147483648 → OUT_OF_RANGE", "-2147483649 → OUT_OF_RANGE",
		"1.5 → BAD_VALUE", "1,5 → BAD_VALUE", "1.239 → BAD_VALUE", "0x1F → BAD_VALUE", "1_000 → BAD_VALUE", "- → BAD_VALUE",
		". → BAD_VALUE", "--1 → BAD_VALUE", "(-1) → BAD_VALUE", "1 2 → BAD_VALUE", "12% → BAD_VALUE", "١ → BAD_VALUE")
	checkCells(t, bigint, value.Notation{},
		"-9223372036854775808 → -9223372036854775808", "9223372036854775808 → OUT_OF_RANGE",
		"1.23457E+11 → BAD_VALUE", "1.25E2 → 125", strings.Repeat("9", 80)+" → OUT_OF_RANGE", strings.Repeat("0", 80)+"1 → 1")
	checkCells(t, unsigned, value.Notation{},
		"18446744073709551615 → 18446744073709551615", "18446744073709551616 → OUT_OF_RANGE", "-1 → OUT_OF_RANGE")
	checkCells(t, catalog.Type{Kind: catalog.MediumInt}, value.Notation{}, "8388607 → 8388607", "8388608 → OUT_OF_RANGE")
}

func TestDecimalsAndDoubles(t *testing.T) {
	checkCells(t, decimal(5, 2), value.Notation{},
		"1.2300 → 1.23", ".5 → 0.50", "5. → 5.00", "-0.01 → -0.01", "999.99 → 999.99", "1e-2 → 0.01", "1.5E+2 → 150.00",
		"1.239 → BAD_VALUE", "1e-30 → BAD_VALUE", "1000 → OUT_OF_RANGE", "1e999 → OUT_OF_RANGE", "1e → BAD_VALUE")
	checkCells(t, decimal(5, 2), value.Notation{Round: true},
		"1.235 → 1.24", "-1.235 → -1.24", "1.2349 → 1.23", "0.005 → 0.01", "0.0005 → 0.00", "999.995 → OUT_OF_RANGE")
	nines := strings.Repeat("9", 38)
	checkCells(t, decimal(38, 0), value.Notation{}, "-"+nines+" → -"+nines, "1"+nines+" → OUT_OF_RANGE")
	checkCells(t, double, value.Notation{},
		"0.1 → 0.1", "-1.5e300 → -1.5e+300", "1e400 → OUT_OF_RANGE", "1e-400 → OUT_OF_RANGE",
		"NaN → BAD_VALUE", "Inf → BAD_VALUE", "0x1p2 → BAD_VALUE")
}

func TestBooleans(t *testing.T) {
	checkCells(t, boolean, value.Notation{},
		"TRUE → 1", "t → 1", "Yes → 1", "y → 1", "1 → 1", "False → 0", "F → 0", "no → 0", "N → 0", "0 → 0",
		"2 → BAD_VALUE", "on → BAD_VALUE", "falsey → BAD_VALUE")
}

func TestCurrency(t *testing.T) {
	checkCells(t, currency, value.Notation{},
		"1234.50 USD → 1234.50 USD", "USD 1,234.5 → 1234.50 USD", "(12.00) EUR → -12.00 EUR", "(EUR 12) → -12.00 EUR",
		"-usd 5 → -5.00 USD", "1.234,5 EUR → 1234.50 EUR", "0.123450JPY → 0.12345 JPY", "-0 VES → 0.00 VES", "1 ZWG → 1.00 ZWG",
		"99999999999999.999999 USD → 99999999999999.999999 USD", "100000000000000 USD → OUT_OF_RANGE",
		"12 → BAD_VALUE", "USD → BAD_VALUE", "$12 → BAD_VALUE", "12 ABC → BAD_VALUE", "€12 USD → BAD_VALUE",
		"0.1234567 USD → BAD_VALUE", "-USD -5 → BAD_VALUE")
}

func TestTextAndIDs(t *testing.T) {
	checkCells(t, catalog.Type{Kind: catalog.VarChar, Size: 3}, value.Notation{}, " a  →  a ", " → ", "東京都 → 東京都", "long → TOO_LONG")
	full := strings.Repeat("é", catalog.MaxTextLength)
	checkCells(t, text, value.Notation{}, full+" → "+full, full+"e → TOO_LONG")
	long := strings.Repeat("x", catalog.MaxIDLength+1)
	checkCells(t, instance, value.Notation{}, " W1  → W1", "  → NULL", long+" → TOO_LONG")
	checkCells(t, list, value.Notation{},
		`go, sql, → ["go", "sql"]`, `a"\<b → ["a\"\\<b"]`, `["a,b",7] → ["a,b", "7"]`, "[] → []",
		"[a → BAD_VALUE", "[null] → BAD_VALUE", "a,"+long+" → TOO_LONG", strings.Repeat("a,", 8000)+" → TOO_LONG")
	checkCells(t, list, value.Notation{List: "|"}, `a,b|c → ["a,b", "c"]`)
}

func TestInsertIsStrictMySQL(t *testing.T) {
	checkCells(t, integer, value.Insert(), "1.5 → 2", "-2.5 → -3", "1e3 → 1000", "1,000 → BAD_VALUE", "(1) → BAD_VALUE", " → BAD_VALUE")
	checkCells(t, boolean, value.Insert(), "true → 1", "2 → BAD_VALUE", " → BAD_VALUE")
	checkCells(t, date, value.Insert(),
		"20240105 → 2024-01-05", "2024-1-5 → 2024-01-05", "2024/01/05 → 2024-01-05", "1969-01-05 13:00:00 → 1969-01-05",
		"1999-12-31 23:59:59.5 → 2000-01-01", "25/06/2024 → BAD_DATE", "5 Jan 2024 → BAD_DATE", "0000-00-00 → BAD_DATE", " → BAD_DATE")
	checkCells(t, datetime, value.Insert(), "20240105131415 → 2024-01-05 13:14:15", "2024-01-05 1:02:03.5 → 2024-01-05 01:02:04")
	checkCells(t, currency, value.Insert(), " → BAD_VALUE")
}

func TestErrorsSayWhatWasExpected(t *testing.T) {
	for _, c := range []struct {
		typ        catalog.Type
		cell, want string
	}{
		{integer, "1.5", `"1.5" is not a whole number (INT)`},
		{integer, "3000000000", `"3000000000" is not from -2147483648 to 2147483647 (INT)`},
		{money, "1,5", `"1,5" is not a number as this column spells them, like 1234.5 (DECIMAL(10,2))`},
		{date, "2023-02-30", `"2023-02-30" is not a real date or time (DATE)`},
		{integer, strings.Repeat("é", 100), fmt.Sprintf("%q… is not a number (INT)", strings.Repeat("é", 60))},
	} {
		_, err := parse(t, c.typ, value.Canonical(), c.cell)
		assert.EqualError(t, err, c.want)
	}
}

var cleanCells = []struct {
	typ  catalog.Type
	cell string
}{
	{bigint, "1234567"}, {money, "-1234.50"}, {decimal(38, 6), "12345678901234567890.5"}, {double, "1234.5678"}, {boolean, "false"},
	{date, "2024-02-29"}, {datetime, "2024-02-29 13:14:15"}, {instant, "2024-02-29T13:14:15.123456+02:00"}, {text, "a few words"},
}

func TestCleanCellsDoNotAllocate(t *testing.T) {
	for _, c := range cleanCells {
		p, err := value.NewParser(c.typ, value.Notation{})
		require.NoError(t, err)
		v, cell := &batch.Vector{Type: c.typ}, []byte(c.cell)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			v.Reset()
			err = p.Append(v, cell)
		}), c.cell)
		require.NoError(t, err)
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, c := range cleanCells {
		b.Run(c.typ.String(), func(b *testing.B) {
			p, err := value.NewParser(c.typ, value.Notation{})
			require.NoError(b, err)
			v, cell := &batch.Vector{Type: c.typ}, []byte(c.cell)
			for b.Loop() {
				if len(v.Nulls) == 4096 {
					v.Reset()
				}
				err = p.Append(v, cell)
			}
			require.NoError(b, err)
		})
	}
}

func TestTextBelowVerbatimIsItsOwnValue(t *testing.T) {
	short := catalog.Type{Kind: catalog.VarChar, Size: 3}
	for typ, want := range map[catalog.Type]int{short: 4, {Kind: catalog.Char, Size: 3}: 0, {Kind: catalog.JSON}: 0, instance: 0, integer: 0} {
		p, err := value.NewParser(typ, value.Notation{})
		require.NoError(t, err)
		assert.Equal(t, want, p.Verbatim(), typ)
		assert.Zero(t, p.With(value.BlankIsNull).Verbatim(), typ)
	}
	for _, cell := range []string{"", " ", " a ", "é "} {
		got, err := parse(t, short, value.Notation{}, cell)
		require.NoError(t, err)
		assert.Equal(t, cell, got)
	}
}
