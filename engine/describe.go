package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/validate"
)

// Check reports what is wrong with a change, as far as can be told before its
// files are there.
func (t *Tx) Check(ctx context.Context, r Request) error {
	if _, err := t.complete(ctx, &r); err != nil {
		return err
	}
	table, err := t.checkChange(ctx, &r.Change)
	switch {
	case err != nil:
		return err
	case r.Change.Operation == catalog.Merge:
		edit, err := r.Resolver.Merge(ctx, t, r.Change.Source.Database, r.Change.Source.Text)
		if err != nil {
			return err
		}
		return edit.Rows.Close()
	case r.Change.Source.IsFiles():
		_, err := r.Change.Bind(table, r.Change.ExpectedFields(table))
		return err
	}
	_, err = t.explain(ctx, &r, table)
	return err
}

// Explain returns how a change's source fields would meet its table's. Where
// the files come only with a run, it assumes a header of the table's own names.
func (t *Tx) Explain(ctx context.Context, r Request) (*catalog.Table, *catalog.Mapping, error) {
	if _, err := t.complete(ctx, &r); err != nil {
		return nil, nil, err
	}
	if r.Change.Operation == catalog.Merge {
		return nil, nil, errors.New("a MERGE has no mapping to review; SHOW CREATE DATA CHANGE TASK shows it")
	}
	table, err := t.checkChange(ctx, &r.Change)
	if err != nil {
		return nil, nil, err
	}
	m, err := t.explain(ctx, &r, table)
	return table, m, err
}

func (t *Tx) explain(ctx context.Context, r *Request, table *catalog.Table) (*catalog.Mapping, error) {
	c := &r.Change
	switch {
	case c.Source.Kind == catalog.Upload, c.Source.Kind == catalog.LocalFile:
		return c.Bind(table, c.ExpectedFields(table))
	case !c.Source.IsFiles():
		stream, err := r.Resolver.Select(ctx, t, c.Source, nil)
		if err != nil {
			return nil, err
		}
		defer stream.Close() //nolint:errcheck // no row is read
		return bind(ctx, r, table, stream.Fields, &validate.Plan{})
	}
	in := &input{Request: r, tx: t}
	defer in.close()
	rows, err := in.open(ctx, c.Knows(table), nil)
	if err != nil {
		return nil, err
	}
	return bind(ctx, r, table, rows.Fields, &validate.Plan{})
}

// Describe reads the whole source of a change that needs no target. It returns
// the source's fields, each with a type, and the first value of each.
func (t *Tx) Describe(ctx context.Context, r Request) (fields []catalog.SourceField, samples []*string, err error) {
	in := &input{Request: &r, tx: t}
	defer in.close()
	if err := in.receive(ctx); err != nil {
		return nil, nil, err
	}
	return in.describe(ctx)
}

func (in *input) describe(ctx context.Context) ([]catalog.SourceField, []*string, error) {
	rows, err := in.open(ctx, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	m := &catalog.Mapping{Source: slices.Clone(rows.Fields)}
	if err := m.Override(in.Change.Fields); err != nil {
		return nil, nil, err
	}
	samples, err := validate.Infer(ctx, rows, m.Source, in.notation())
	if err != nil {
		return nil, nil, fmt.Errorf("cannot tell the source's types: %w", err)
	}
	return m.Source, samples, nil
}
