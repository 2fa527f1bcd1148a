package apply

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

// The columns that staged rows have beside their fields.
var (
	// Position orders a source's rows, and is unique among them.
	Position = integer("position")
	// Gone marks a row that deletes its match.
	Gone = query.Ref{Name: "gone", Type: catalog.Type{Kind: catalog.Boolean}}
	// Rejected marks a row that is staged only so that its key is not missing.
	Rejected = query.Ref{Name: "rejected", Type: catalog.Type{Kind: catalog.Boolean}}
)

// Absent marks a row that leaves a field out. It is NULL there, and stands for
// the stored value in an update and for the default in an insert.
func Absent(f catalog.Field) query.Ref {
	return query.Ref{Name: "absent_" + f.Column(), Type: catalog.Type{Kind: catalog.Boolean}}
}

var (
	rowID    = integer("wpa_rowid")
	updateID = integer("wpa_updateid")
	born     = integer(query.Born)
	died     = integer(query.Died)
)

// Staged is a source's valid rows.
type Staged struct {
	// Relation has Position and a column for each of Fields, and may have Gone.
	Relation query.Relation
	Fields   []catalog.Field
	HasGone  bool
	// Sparse is those of Fields for which it also has an Absent column.
	Sparse []catalog.Field
}

func (s Staged) mayLack(f catalog.Field) bool {
	return slices.ContainsFunc(s.Sparse, func(g catalog.Field) bool { return g.ID == f.ID })
}

func (s Staged) sets(f catalog.Field) bool {
	return !f.IsSystem() && slices.ContainsFunc(s.Fields, func(g catalog.Field) bool { return g.ID == f.ID })
}

func (s Staged) columns() []query.Ref {
	columns := append(refs(s.Fields), Position)
	if s.HasGone {
		columns = append(columns, Gone)
	}
	for _, f := range s.Sparse {
		columns = append(columns, Absent(f))
	}
	return columns
}

// only returns the columns of a source that is one row of constants, and else nil.
func (s Staged) only() map[string]query.Literal {
	selection, ok := s.Relation.(*query.Select)
	if !ok {
		return nil
	}
	values, _ := selection.Constants()
	row := map[string]query.Literal{}
	for i, value := range values {
		row[selection.Columns[i].Name] = value
	}
	if row[Position.Name].Text != "0" {
		return nil
	}
	return row
}

// Without leaves out the rows at some positions.
func (s Staged) Without(positions query.Relation) Staged {
	s.Relation = filter(query.Anti, s.Relation, s.columns(), positions, []query.Ref{Position})
	return s
}

// Accepted leaves out the rows that are marked Rejected.
func (s Staged) Accepted() Staged {
	s.Relation = &query.Select{Columns: query.Pick(s.columns()...), From: s.Relation, Where: query.Test(query.Not, Rejected)}
	return s
}

func integer(name string) query.Ref {
	return query.Ref{Name: name, Type: catalog.Type{Kind: catalog.BigInt}}
}

func refs(fields []catalog.Field) []query.Ref {
	columns := make([]query.Ref, len(fields))
	for i, f := range fields {
		columns[i] = query.FieldRef("", f)
	}
	return columns
}

// stored lists the columns of a table's current rows.
func stored(table *catalog.Table) []query.Ref { return append(refs(table.AllFields()), born) }

func old(rows query.Rows) query.Rows {
	rows.Old = true
	return rows
}

func is(column query.Expr, n int64) query.Expr { return query.Test(query.Equal, column, query.Int(n)) }

// as is a result column that has the name of another.
func as(column query.Ref, value query.Expr) query.Column {
	return query.Column{Name: column.Name, Expr: value}
}

// pickOf makes result columns of those of the relation with an alias.
func pickOf(alias string, columns ...query.Ref) []query.Column {
	picked := make([]query.Column, len(columns))
	for i, c := range columns {
		picked[i] = as(c, c.Of(alias))
	}
	return picked
}

// selectWhere selects columns of the rows that meet a condition.
func selectWhere(rows query.Relation, columns []query.Ref, condition query.Expr) *query.Select {
	return &query.Select{Columns: query.Pick(columns...), From: rows, Where: condition}
}

// distinct selects each combination of some columns once. Of texts that are equal in their collation, it takes any.
func distinct(rows query.Relation, columns ...query.Ref) *query.Select {
	if !slices.ContainsFunc(columns, isCollated) {
		return &query.Select{Distinct: true, Columns: query.Pick(columns...), From: rows}
	}
	return grouped(rows, columns)
}

// grouped is distinct by way of a grouping, which a HAVING can then be added to.
func grouped(rows query.Relation, columns []query.Ref) *query.Select {
	s := &query.Select{Columns: query.Pick(columns...), From: rows, GroupBy: identities(columns)}
	for i, c := range columns {
		if isCollated(c) {
			s.Columns[i].Expr = query.Apply(query.First, c)
		}
	}
	return s
}

func isCollated(column query.Ref) bool { return column.Type.Collation != catalog.ByBytes }

func null(column query.Ref) query.Literal { return query.Literal{Null: true, Type: column.Type} }

func not(condition query.Expr) query.Expr { return query.Test(query.Not, condition) }

func truth(b bool) query.Expr {
	if b {
		return query.Test(query.And)
	}
	return query.Test(query.Or)
}

// anyDiffers tests whether the two sides of a join differ in some columns, if only in how a text is spelled.
func anyDiffers(columns []query.Ref) query.Expr {
	tests := make([]query.Expr, len(columns))
	for i, c := range columns {
		tests[i] = query.Test(query.Differs, c.Of("l"), c.Of("r"))
	}
	return query.Test(query.Or, tests...)
}

// identities is what tells rows apart by some columns.
func identities(columns []query.Ref) []query.Expr {
	list := make([]query.Expr, len(columns))
	for i, c := range columns {
		list[i] = c.Identity()
	}
	return list
}

// join pairs left, as l, with right, as r, where they agree on some columns.
func join(kind query.JoinKind, left, right query.Relation, on []query.Ref) query.Join {
	equal := make([]query.Expr, len(on))
	for i, c := range on {
		equal[i] = query.Test(query.Equal, c.Of("l").Identity(), c.Of("r").Identity())
	}
	return query.Join{
		Kind: kind, On: query.Test(query.And, equal...),
		Left: query.Alias{Relation: left, Name: "l"}, Right: query.Alias{Relation: right, Name: "r"},
	}
}

// filter selects columns of the left rows that have a match (Semi), or none (Anti).
func filter(kind query.JoinKind, left query.Relation, columns []query.Ref, right query.Relation, on []query.Ref) *query.Select {
	return &query.Select{Columns: pickOf("l", columns...), From: join(kind, left, right, on)}
}
