package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// A base dataset keeps its files, and beside them a table of what its schema
// reads in them. The table is made again whenever the schema changes, so a
// query costs no more than on any other. After a method in this file fails,
// the transaction must be rolled back.

// CreateDataset makes a base dataset from the source, options and fields of
// r.Change, and imports the source unless that is an UPLOAD.
func (t *Tx) CreateDataset(ctx context.Context, name catalog.Name, displayName string, r Request) (*catalog.Activity, error) {
	in := &input{Request: &r, tx: t}
	defer in.close()
	c := &r.Change
	if err := cmp.Or(t.requireDomain(catalog.CreateDatasets), catalog.CheckName("dataset", name.Name)); err != nil {
		return nil, err
	}
	if err := cmp.Or(in.receive(ctx), t.claim(ctx, &name)); err != nil {
		return nil, err
	}
	fields := c.Fields
	var err error
	if c.Source.Kind != catalog.Upload {
		fields, _, err = in.describe(ctx)
	} else if _, err = parseOptions(c); err == nil && len(fields) == 0 {
		err = errors.New("SOURCE UPLOAD has no file to find the fields in; list them with FIELDS (name type, …), or give a LOCAL FILE")
	}
	table := &catalog.Table{Name: name, DisplayName: displayName, Dataset: &catalog.Dataset{Source: c.Source, Options: c.Options, Headers: map[int]string{}}}
	if err = cmp.Or(err, table.AddSourceFields(fields)); err != nil {
		return nil, err
	}
	for i, f := range table.Fields {
		table.Dataset.Headers[f.ID] = fields[i].Name
	}
	if err := t.CreateTable(ctx, table); err != nil || c.Source.Kind == catalog.Upload {
		return nil, err
	}
	return t.importFiles(ctx, table, in, false)
}

func (t *Tx) dataset(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	if err := t.Lock(ctx, name); err != nil {
		return nil, err
	}
	if view := t.View(name); view != nil && view.IsDataset {
		return nil, fmt.Errorf("%s is a derived dataset, which has no files; change it with ALTER DATASET %[1]s AS SELECT …", name.Name)
	}
	if table := t.view().Tables[name.Key()]; t.HasTable(name) && table.Dataset != nil {
		return table, t.require(needs, table)
	}
	return nil, catalog.NoTable.Errorf("there is no dataset %s; SHOW DATASETS lists them", name)
}

// Import adds to a base dataset's files, or replaces them, from r.With or else its own source.
func (t *Tx) Import(ctx context.Context, name catalog.Name, r Request, replace bool) (*catalog.Activity, error) {
	needs := catalog.MayInsert
	if replace {
		needs |= catalog.MayTruncate
	}
	table, err := t.dataset(ctx, name, needs)
	if err != nil {
		return nil, err
	}
	own := table.Dataset.Source
	uploaded := own.Kind == catalog.Upload || own.Kind == catalog.LocalFile || own.Kind == catalog.Container
	r.Change = catalog.Change{Source: own, Options: table.Dataset.Options, Fields: table.SourceFields()}
	switch {
	case uploaded && r.With == nil:
		return nil, fmt.Errorf("dataset %s takes uploaded files; add WITH LOCAL FILE '…' or WITH FILE CONTAINER name", name.Name)
	case uploaded:
		r.Change.Source = *r.With
	case r.With != nil:
		return nil, fmt.Errorf("dataset %s takes data only from the kind of source that it was created with, which is %s", name.Name, own.Kind)
	}
	in := &input{Request: &r, tx: t}
	defer in.close()
	if err := in.receive(ctx); err != nil {
		return nil, err
	}
	return t.importFiles(ctx, table, in, replace)
}

func (t *Tx) importFiles(ctx context.Context, table *catalog.Table, in *input, replace bool) (*catalog.Activity, error) {
	key := datasetShelf(table)
	if replace {
		if err := t.clearShelf(key); err != nil {
			return nil, err
		}
	}
	added, err := in.keep(ctx)
	if err != nil {
		return nil, err
	}
	shelf := state.Shelf{Files: added}
	if old := t.view().Shelves[key]; old != nil {
		shelf.Files = slices.Concat(old.Files, added)
	}
	if err := state.Shelves.Put(t.state, key, &shelf); err != nil {
		return nil, err
	}
	a := t.newActivity(catalog.Import, table.Name, describeSource(&in.Change))
	if err := t.readFiles(ctx, table, a, added, replace); err != nil {
		return nil, err
	}
	return a, in.consume(ctx, a.ID)
}

// AlterDataset lets edit change a copy of a base dataset's definition, and
// reads the files again if that gives them another meaning.
func (t *Tx) AlterDataset(ctx context.Context, name catalog.Name, edit func(*catalog.Table) error) error {
	if err := t.define(ctx, name); err != nil {
		return err
	}
	old, err := t.dataset(ctx, name, catalog.MayEdit)
	if err != nil {
		return err
	}
	table, d := old.Clone(), *old.Dataset
	table.Dataset, d.Headers = &d, maps.Clone(d.Headers)
	if err := edit(table); err != nil {
		return err
	}
	if !slices.Equal(d.Options, old.Dataset.Options) {
		c := &catalog.Change{Source: d.Source, Options: d.Options}
		if _, err = t.locate(c); err == nil {
			_, err = parseOptions(c)
		}
	}
	if err = cmp.Or(err, t.saveTable(table)); err != nil {
		return err
	}
	if slices.Equal(d.Options, old.Dataset.Options) && slices.Equal(table.SourceFields(), old.SourceFields()) {
		return nil
	}
	s := t.storage(old).Clone()
	s.Rows = 0
	if err := t.rebuild(ctx, table, s); err != nil {
		return err
	}
	var files []state.File
	if shelf := t.view().Shelves[datasetShelf(table)]; shelf != nil {
		files = shelf.Files
	}
	return t.readFiles(ctx, table, t.newActivity(catalog.Import, table.Name, "ALTER DATASET"), files, false)
}

// TruncateDataset removes a base dataset's files.
func (t *Tx) TruncateDataset(ctx context.Context, name catalog.Name) (*catalog.Activity, error) {
	table, err := t.dataset(ctx, name, catalog.MayTruncate)
	if err != nil {
		return nil, err
	}
	a := t.newActivity(catalog.Truncate, table.Name, "SQL")
	return a, cmp.Or(t.clearShelf(datasetShelf(table)), t.readFiles(ctx, table, a, nil, true))
}
