package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/prism/prism/catalog"
)

// Snapshots lists the tables that a dataset is published as.
func (t *Tx) Snapshots(dataset catalog.Name) (names []catalog.Name) {
	for _, table := range t.Tables() {
		if table.Published != nil && table.Published.Key() == dataset.Key() {
			names = append(names, table.Name)
		}
	}
	return names
}

// Publish copies a dataset's rows into the read-only table of the given name,
// which it makes or refreshes. After a failure the transaction must be rolled back.
func (t *Tx) Publish(ctx context.Context, dataset, as catalog.Name, resolver Resolver) (*catalog.Activity, error) {
	if err := t.define(ctx, as); err != nil {
		return nil, err
	}
	from := catalog.Source{Kind: catalog.DatasetSource, Text: dataset.Name, Database: dataset.Database}
	rows, err := resolver.Select(ctx, t, from, nil)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{Name: as, Published: &dataset}
	fields := slices.Clone(rows.Fields)
	for i := range fields {
		fields[i].Type = cmp.Or(fields[i].Type, catalog.Type{Kind: catalog.Text})
	}
	if err = cmp.Or(t.deny(t.rightsOn(t.holder(), dataset), catalog.MayEdit, dataset), table.AddSourceFields(fields)); err == nil {
		err = t.emptySnapshot(ctx, table)
	}
	if err != nil {
		_ = rows.Close()
		return nil, err
	}
	l := t.newLoad(table, t.newActivity(catalog.Publish, table.Name, "DATASET "+dataset.Name))
	defer l.close()
	if err := l.edit(ctx, &Edit{Operation: catalog.Insert, Fields: table.Fields, Rows: rows}); err != nil {
		return nil, err
	}
	return l.activity, l.record(ctx)
}

// emptySnapshot makes the table, or gives an earlier snapshot, which keeps its grants, its fields.
func (t *Tx) emptySnapshot(ctx context.Context, table *catalog.Table) error {
	old := t.view().Tables[table.Name.Key()]
	if old == nil {
		return t.CreateTable(ctx, table)
	}
	if old.Published == nil || old.Published.Key() != table.Published.Key() {
		return catalog.TableExists.Errorf("%s already exists, and is no snapshot of dataset %s; publish under another name", table.Name.Name, table.Published.Name)
	}
	s := t.storage(old).Clone()
	table.ID, table.Name, s.Rows = old.ID, old.Name, 0
	if err := cmp.Or(t.require(catalog.MayEdit, old), t.saveTable(table)); err != nil {
		return err
	}
	return t.rebuild(ctx, table, s)
}
