package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/validate"
)

// Check reports what is wrong with a change, as far as can be told before its
// files are there. It does not reach the connection that is a change's source.
func (t *Tx) Check(ctx context.Context, r Request) error {
	_, _, err := t.review(ctx, r)
	return err
}

// review is Check, and also returns what running the change takes.
func (t *Tx) review(ctx context.Context, r Request) (needs catalog.Rights, reads []catalog.Name, err error) {
	if _, err := t.complete(ctx, &r); err != nil {
		return 0, nil, err
	}
	c, recording := &r.Change, t.As(t.actor)
	needs, recording.reads = c.Needs(), &reads
	table, err := t.checkChange(ctx, c)
	switch {
	case err != nil:
	case c.Operation == catalog.Merge:
		var edit *Edit
		if edit, err = r.Resolver.Merge(ctx, recording, c.Source.Database, c.Source.Text); err == nil {
			needs, err = edit.Needs, cmp.Or(edit.Rows.Close(), t.require(edit.Needs, table))
		}
	case c.Source.IsFiles(), c.Source.Kind == catalog.ConnectionSource:
		_, err = c.Bind(table, c.ExpectedFields(table))
	default:
		_, err = recording.explain(ctx, &r, table)
	}
	for _, name := range reads {
		err = cmp.Or(t.CheckRead(name), err)
	}
	return needs, reads, err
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
	return table, m, cmp.Or(err, t.Check(ctx, r))
}

func (t *Tx) explain(ctx context.Context, r *Request, table *catalog.Table) (*catalog.Mapping, error) {
	c := &r.Change
	switch {
	case c.Source.Kind == catalog.Upload, c.Source.Kind == catalog.LocalFile:
		return c.Bind(table, c.ExpectedFields(table))
	case !c.Source.IsFiles() && c.Source.Kind != catalog.ConnectionSource:
		stream, err := r.Resolver.Select(ctx, t, c.Source, nil)
		if err != nil {
			return nil, err
		}
		defer stream.Close() //nolint:errcheck // no row is read
		return t.bind(ctx, r, table, stream.Fields, &validate.Plan{})
	}
	in := &input{Request: r, tx: t, fieldsOnly: true}
	defer in.close()
	rows, err := in.open(ctx, c.Knows(table), nil)
	if err != nil {
		return nil, err
	}
	return t.bind(ctx, r, table, rows.Fields, &validate.Plan{})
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
