package catalog_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
)

var (
	integer = catalog.Type{Kind: catalog.Int}
	text    = catalog.Type{Kind: catalog.Text}
)

// workers returns a table with the external ID worker_id.
func workers(t *testing.T) *catalog.Table {
	t.Helper()
	table := &catalog.Table{Name: catalog.Name{Database: "prism", Name: "workers"}}
	for _, f := range []catalog.Field{
		{Name: "worker_id", Type: integer},
		{Name: "name", Type: text, DisplayName: "Full name", Required: true},
		{Name: "pay", Type: catalog.Type{Kind: catalog.Decimal, Size: 10, Scale: 2}},
	} {
		require.NoError(t, table.AddField(f))
	}
	require.NoError(t, table.SetExternalID("WORKER_ID"))
	require.NoError(t, table.Check())
	return table
}

func names(fields []catalog.Field) (all []string) {
	for _, f := range fields {
		all = append(all, f.Name)
	}
	return all
}

func TestCheckName(t *testing.T) {
	for _, name := range []string{"a", "Worker_ID2", "WPA", strings.Repeat("a", 255)} {
		assert.NoError(t, catalog.CheckName("field", name))
	}
	for name, want := range map[string]string{
		"":                       "is empty",
		"1a":                     "must start with a letter",
		"_a":                     "must start with a letter",
		"a b":                    "DISPLAY NAME",
		"café":                   "only letters",
		"a_":                     "must not end with an underscore",
		"wpa_x":                  "WPA_",
		strings.Repeat("a", 256): "longer than 255",
	} {
		err := catalog.CheckName("field", name)
		require.ErrorIs(t, err, catalog.BadName, name)
		assert.ErrorContains(t, err, want)
	}
}

func TestTypeString(t *testing.T) {
	for want, typ := range map[string]catalog.Type{
		"VARCHAR(20)":        {Kind: catalog.VarChar, Size: 20},
		"DECIMAL(5,0)":       {Kind: catalog.Decimal, Size: 5},
		"DATETIME(3)":        {Kind: catalog.DateTime, Scale: 3},
		"INT UNSIGNED":       {Kind: catalog.Int, Unsigned: true},
		"INSTANCE OF Worker": {Kind: catalog.Instance, Object: "Worker"},
	} {
		assert.Equal(t, want, typ.String())
	}
}

func TestFieldRules(t *testing.T) {
	for want, f := range map[string]catalog.Field{
		"length must be from 0 to 32000":    {Type: catalog.Type{Kind: catalog.VarChar, Size: 32_001}},
		"VARCHAR holds more":                {Type: catalog.Type{Kind: catalog.Char, Size: 256}},
		"precision must be from 1 to 38":    {Type: catalog.Type{Kind: catalog.Decimal, Size: 39}},
		"scale must not pass the precision": {Type: catalog.Type{Kind: catalog.Decimal, Size: 2, Scale: 3}},
		"at most 6 digits":                  {Type: catalog.Type{Kind: catalog.DateTime, Scale: 7}},
		"business object name":              {Type: catalog.Type{Kind: catalog.Instance}},
		"FORMAT is for DATE":                {Type: text, Format: "yyyy"},
		"cannot be the current time":        {Type: text, Default: &catalog.Default{Now: true}},
		"display names are unique":          {Type: text, DisplayName: "FULL NAME"},
		"must be one line":                  {Type: text, DisplayName: "a\nb"},
	} {
		table := workers(t)
		f.Name = "extra"
		require.NoError(t, table.AddField(f))
		assert.ErrorContains(t, table.Check(), want)
	}
}

func TestExternalID(t *testing.T) {
	table := workers(t)
	assert.Equal(t, []string{"worker_id"}, names(table.Key()))
	require.ErrorContains(t, table.SetExternalID("name"), "already has the external ID")
	require.NoError(t, table.EditField("worker_id", func(f *catalog.Field) {
		f.Required, f.Default = false, &catalog.Default{Text: "1"}
	}))
	assert.True(t, table.Key()[0].Required)
	require.NoError(t, table.Check())
}

func TestChangingFields(t *testing.T) {
	old := workers(t)
	table := old.Clone()
	require.ErrorIs(t, table.AddField(catalog.Field{Name: "PAY"}), catalog.FieldExists)
	require.ErrorIs(t, table.DropField("wpa_rowid"), catalog.ReadOnly)
	require.ErrorIs(t, table.DropField("absent"), catalog.NoField)

	require.NoError(t, table.DropField("pay"))
	require.NoError(t, table.AddField(catalog.Field{Name: "pay", Type: text}))
	require.NoError(t, table.MoveField("pay", "worker_id"))
	assert.Equal(t, []string{"worker_id", "pay", "name"}, names(table.Fields))
	assert.Equal(t, "f4", table.Fields[1].Column(), "a dropped field's values never come back")
	require.NoError(t, table.CheckKeepsRows(old))
	assert.Equal(t, workers(t), old, "a clone shares nothing that changes")

	require.NoError(t, table.EditField("worker_id", func(f *catalog.Field) { f.Name = "Badge No." }))
	require.NoError(t, table.SettleAPINames(old))
	assert.Equal(t, []string{"Badge No."}, table.ExternalID)
	assert.Equal(t, "worker_id", table.Key()[0].API())
}

func TestChangesThatNeedAnEmptyTable(t *testing.T) {
	for want, change := range map[string]func(*catalog.Table) error{
		"the type of pay": func(t *catalog.Table) error { return t.EditField("pay", func(f *catalog.Field) { f.Type = text }) },
		"the external ID": func(t *catalog.Table) error { return t.DropField("worker_id") },
		"needs a DEFAULT": func(t *catalog.Table) error { return t.AddField(catalog.Field{Name: "x", Type: text, Required: true}) },
	} {
		table := workers(t)
		require.NoError(t, change(table))
		assert.ErrorContains(t, table.CheckKeepsRows(workers(t)), want)
	}
}
