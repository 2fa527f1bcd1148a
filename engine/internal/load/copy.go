package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/read"
	"github.com/prism/prism/engine/job"
)

// copyInStore tries to stage another table's rows within the store, where none
// passes through this process. It is only a speed-up: if any value needs
// converting, it leaves no trace and reports false.
func (c *Change) copyInStore(ctx context.Context, l *Load) (bool, error) {
	rows, fields, m := c.plainCopy(ctx, l)
	if rows == nil {
		return false, nil
	}
	adopted, err := l.adopt(ctx, rows, fields)
	if err != nil {
		return false, err
	}
	if !adopted {
		return false, l.startOver(ctx)
	}
	c.mapping, l.activity.Fields = m, m.Source
	return true, nil
}

// plainCopy returns the source as a query, and the fields that it fills, if it is a plain copy of a table's.
func (c *Change) plainCopy(ctx context.Context, l *Load) (*query.Changes, []catalog.Field, *catalog.Mapping) {
	if c.Source.Kind != catalog.TableSource || len(c.Options)+len(c.Fields) > 0 || c.DeleteWhen != "" || c.Incremental != nil {
		return nil, nil, nil
	}
	// Whatever is wrong here is for the reading to report.
	from, err := read.In(l.tx).Table(ctx, c.SQL.Table(ctx, catalog.Name{Database: c.Source.Database, Name: c.Source.Text}), job.At{})
	if err != nil || from.Restricted { // which is read through the gate, whose errors quote nothing hidden
		return nil, nil, nil
	}
	rows := &query.Select{From: from.Relation}
	var sent []catalog.SourceField
	for _, f := range from.Table.Fields {
		sent = append(sent, catalog.SourceField{Name: f.Name, Type: f.Type})
		rows.Columns = append(rows.Columns, query.Pick(query.FieldRef("", f))...)
	}
	m, err := c.pair(l.tx, l.table, sent)
	if err != nil || slices.ContainsFunc(m.Pairs, func(p catalog.Pair) bool { return p.Source < 0 }) {
		return nil, nil, nil
	}
	if _, hasEnds := c.sentEnds(l.table, m); hasEnds {
		return nil, nil, nil
	}
	if c.Duplicates != "" { // which asks for the first or the last
		rows.OrderBy = []query.Order{{Expr: query.FieldRef("", catalog.SystemFields()[0])}}
	}
	var fields []catalog.Field
	var branch query.Branch
	for _, p := range m.Pairs {
		fields, branch.Columns = append(fields, p.Target), append(branch.Columns, p.Source)
	}
	return &query.Changes{Rows: rows, RowID: -1, Branches: []query.Branch{branch}, Stored: len(c.Map) == 0}, fields, m
}
