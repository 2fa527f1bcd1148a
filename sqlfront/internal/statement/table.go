package statement

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/dml"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) createTable(s syntax.CreateTable) (result, error) {
	zone, err := functions.Zone(x.ctx)
	if err != nil {
		return result{}, err
	}
	s.Edits = x.withDefaults(s.Edits, zone)
	var copied int64
	err = x.within(s.Temporary, func() error {
		table := &catalog.Table{Name: s.Name, RetainDays: catalog.DefaultRetainDays, Inferred: s.From != nil}
		table.Collation = x.Tx.Catalog().DatabaseCollation(s.Name.Database)
		if s.Temporary {
			table.Name, table.Session, table.RetainDays = x.Temporary(s.Name), x.ID(), 0
		}
		_, err := x.Tx.Catalog().Database(s.Name.Database)
		if exists := x.Tx.Catalog().HasTable(table.Name) || x.Tx.Catalog().View(table.Name) != nil; err != nil || exists && s.IfNotExists {
			return err
		} else if exists { // said before a file is sent for nothing
			return catalog.TableExists.Errorf("Table '%s' already exists", s.Name.Name)
		}
		if s.Select != "" {
			copied, err = x.createTableAs(table, s)
			return err
		}
		if err := x.borrowFields(table, s); err != nil {
			return err
		}
		if err := syntax.All(s.Edits)(table); err != nil {
			return err
		}
		return unless(s.IfNotExists, catalog.TableExists, x.Tx.Define().CreateTable(x.ctx, table))
	})
	return ok(types.OkResult{RowsAffected: uint64(copied)}), err
}

// within runs DDL, which commits the open transaction unless it is for a
// temporary table and that transaction has changes.
func (x *execution) within(temporary bool, work func() error) error {
	if !temporary {
		return x.Alone(x.ctx, work)
	}
	if err := x.CheckNoSnapshot(); err != nil {
		return err
	}
	joined := x.Tx.Changed()
	err := work()
	if !joined && err == nil {
		return x.Tx.Commit(x.ctx)
	} else if !joined {
		x.Tx.Rollback()
	}
	return err
}

func (x *execution) borrowFields(table *catalog.Table, s syntax.CreateTable) error {
	if s.From != nil {
		fields, _, err := x.infer(*s.From)
		if err != nil {
			return err
		}
		return table.AddSourceFields(fields)
	}
	if s.Like == nil {
		return nil
	}
	like, err := x.Tx.Catalog().Table(x.ctx, x.Resolve(*s.Like))
	if err == nil {
		like = like.Clone()
		table.Fields, table.ExternalID, table.LastFieldID = like.Fields, like.ExternalID, like.LastFieldID
		table.SequenceBy, table.Effective, table.Collation = like.SequenceBy, like.Effective, like.Collation
		table.CopyRules(like)
	}
	return err
}

func (x *execution) createTableAs(table *catalog.Table, s syntax.CreateTable) (int64, error) {
	// The locks come first, since taking one may move the transaction on.
	if err := x.Tx.Define().Reserve(x.ctx, table); err != nil {
		return 0, err
	}
	l, err := dml.New(x.planner, x.fork(), nil)
	if err != nil {
		return 0, err
	}
	rows, err := l.Select(functions.Strictly(l.Ctx), s.Select)
	if err != nil {
		return 0, err
	}
	fields, err := addResultFields(table, rows, s.Edits)
	if err == nil {
		err = x.Tx.Define().CreateTable(x.ctx, table)
	}
	if err != nil {
		return 0, err
	}
	for i := range fields {
		fields[i], _ = table.Field(fields[i].Name)
	}
	edit, err := l.Copy(table, fields, rows)
	if err != nil {
		return 0, err
	}
	a, err := x.Tx.Load().Edit(x.ctx, edit)
	if err != nil {
		return 0, err
	}
	x.Last = a.ID
	return a.Counts.Inserted, nil
}

// addResultFields gives a table the fields that edits define and then those
// of a query that it still lacks. It returns the field of each column.
func addResultFields(table *catalog.Table, rows *planner.Rows, edits []syntax.Edit) (fields []catalog.Field, err error) {
	var keys []syntax.Edit // which name a column of the query
	for _, edit := range edits {
		if trial := table.Clone(); errors.Is(edit(trial), catalog.NoField) {
			keys = append(keys, edit)
		} else if err := edit(table); err != nil {
			return nil, err
		}
	}
	for _, from := range rows.Fields() {
		f, err := table.Field(from.Name)
		if err != nil || f.IsSystem() {
			if err := addResultField(table, from); err != nil {
				return nil, err
			}
			f = table.Fields[len(table.Fields)-1]
		}
		if slices.ContainsFunc(fields, func(g catalog.Field) bool { return g.ID == f.ID }) {
			return nil, catalog.FieldExists.Errorf("Duplicate column name '%s'", from.Name)
		}
		fields = append(fields, f)
	}
	return fields, syntax.All(keys)(table)
}

// addResultField keeps a column's name, as MySQL does, and derives one only from a name that no field may have.
func addResultField(table *catalog.Table, from catalog.SourceField) error {
	from.Type = cmp.Or(from.Type, catalog.Type{Kind: catalog.Text})
	if catalog.CheckSQLName("field", from.Name) != nil {
		return table.AddSourceFields([]catalog.SourceField{from})
	}
	return table.AddField(catalog.Field{Name: from.Name, Type: from.Type})
}

func (x *execution) alterTable(s syntax.AlterTable) (result, error) {
	zone, err := functions.Zone(x.ctx)
	if err != nil {
		return result{}, err
	}
	return x.define(func() error {
		name, edit := x.Resolve(s.Name), syntax.All(x.withDefaults(s.Edits, zone))
		if table, err := x.Tx.Catalog().Table(x.ctx, name); err == nil && table.CheckWritable() != nil {
			return x.Tx.Datasets(x.resolver()).Retain(x.ctx, name, edit)
		}
		l, err := dml.New(x.planner, x.fork(), nil)
		if err != nil {
			return err
		}
		return x.altering(name, edit, func() error { return x.Tx.Define().AlterTable(x.ctx, name, zone, l.CompileDefault, edit) })
	})
}
