package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
)

// header returns the fields of a file.
func header(line string) (fields []catalog.SourceField) {
	for name := range strings.SplitSeq(line, ",") {
		fields = append(fields, catalog.SourceField{Name: name})
	}
	return fields
}

func describe(m *catalog.Mapping) string {
	var pairs []string
	for _, p := range m.Pairs {
		from := p.Expr
		if p.Source >= 0 {
			from = m.Source[p.Source].Name
		}
		pairs = append(pairs, fmt.Sprintf("%s=%s (%s)", p.Target.Name, from, p.How))
	}
	return strings.Join(pairs, ", ") + fmt.Sprintf("; unused %q", m.Unused)
}

func TestBind(t *testing.T) {
	for _, c := range []struct {
		change       catalog.Change
		header, want string
	}{
		{
			catalog.Change{Operation: catalog.Insert}, "Pay ($),FULL NAME,Worker ID,zip",
			`worker_id=Worker ID (API name), name=FULL NAME (display name), pay=Pay ($) (derived API name); unused ["zip"]`,
		},
		{
			catalog.Change{Operation: catalog.Update}, "workerid,name,Full name",
			`worker_id=workerid (API name), name=name (API name); unused ["Full name"]`,
		},
		{
			catalog.Change{Operation: catalog.Upsert, Map: []catalog.Assignment{{Target: "name", Field: "prenom"}, {Target: "pay", Expr: "1 + 1"}}},
			"worker_id,name,Prénom",
			`worker_id=worker_id (API name), name=Prénom (MAP), pay=1 + 1 (MAP); unused ["name"]`,
		},
		{
			catalog.Change{Operation: catalog.Delete, Key: []string{"wpa_loadid"}}, "WPA_LoadID,pay",
			`WPA_LoadID=WPA_LoadID (API name); unused ["pay"]`,
		},
	} {
		m, err := c.change.Bind(workers(t), header(c.header))
		require.NoError(t, err, c.header)
		assert.Equal(t, c.want, describe(m))
	}
}

func TestBindPairsOneKindOfType(t *testing.T) {
	change := catalog.Change{Operation: catalog.Insert}
	source := []catalog.SourceField{{Name: "worker_id", Type: catalog.Type{Kind: catalog.Double}}, {Name: "name"}, {Name: "pay", Type: text}}
	m, err := change.Bind(workers(t), source)
	require.NoError(t, err)
	assert.Equal(t, []string{"pay"}, m.Unused)

	change.Map = []catalog.Assignment{{Target: "pay", Field: "pay"}}
	_, err = change.Bind(workers(t), source)
	require.ErrorContains(t, err, "incompatible types")

	change.Fields = []catalog.SourceField{{Name: "PAY", Type: integer}}
	m, err = change.Bind(workers(t), source)
	require.NoError(t, err)
	assert.Empty(t, m.Unused)
}

func TestBindRefusals(t *testing.T) {
	assign := func(target, field string) []catalog.Assignment {
		return []catalog.Assignment{{Target: target, Field: field}}
	}
	for _, c := range []struct {
		change       catalog.Change
		header, want string
	}{
		{catalog.Change{Operation: catalog.Upsert}, "name", "the key worker_id is not mapped"},
		{catalog.Change{Operation: catalog.Insert}, "worker_id", "required field name is not mapped"},
		{catalog.Change{Operation: catalog.Update}, "worker_id", "nothing to update"},
		{catalog.Change{Operation: catalog.Insert}, "worker_id,name,Worker ID", "both match worker_id"},
		{catalog.Change{Operation: catalog.Upsert, Key: []string{"WPA_RowID"}}, "WPA_RowID", "is for UPDATE and DELETE"},
		{catalog.Change{Operation: catalog.Update, Key: []string{"pay"}}, "pay", "the key is the table's external ID"},
		{catalog.Change{Operation: catalog.Update, Key: []string{"WPA_LoadID"}}, "WPA_LoadID,worker_id", "the same external ID"},
		{catalog.Change{Operation: catalog.Insert, Map: assign("pay", "wage")}, "worker_id,name", "no source field wage"},
		{catalog.Change{Operation: catalog.Insert, Map: assign("WPA_RowID", "name")}, "worker_id,name", "read-only"},
		{catalog.Change{Operation: catalog.Insert, Map: assign("worker_id", "name"), MapOnly: true}, "name", "required field name"},
	} {
		_, err := c.change.Bind(workers(t), header(c.header))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestKeyedOperationsNeedAnExternalID(t *testing.T) {
	table := workers(t)
	table.ExternalID = nil
	for _, operation := range []catalog.Operation{catalog.Update, catalog.Upsert, catalog.Delete} {
		change := catalog.Change{Operation: operation}
		assert.ErrorContains(t, change.Check(table), "external ID")
	}
}

func TestKnows(t *testing.T) {
	change := catalog.Change{Map: []catalog.Assignment{{Target: "pay", Field: "wage"}, {Target: "name", Expr: "'x'"}}}
	knows := change.Knows(workers(t))
	for name, want := range map[string]bool{"Worker ID": true, "full_name": true, "Wage ($)": true, "Report": false, "": false} {
		assert.Equal(t, want, knows(name), name)
	}
}

func TestLimit(t *testing.T) {
	assert.False(t, catalog.Limit{Value: 2}.Passed(2, 3))
	assert.True(t, catalog.Limit{Value: 0}.Passed(1, 1000))
	assert.False(t, catalog.Limit{Value: 10, Percent: true}.Passed(1, 10))
	assert.True(t, catalog.Limit{Value: 10, Percent: true}.Passed(1, 9))
}
