// Package query is the typed tree in which the engine and the SQL layer ask a
// store for rows. A store renders it in its own dialect and binds its values,
// so that no user's text reaches the store as SQL.
package query

import "github.com/prism/prism/catalog"

// A Relation is something that rows are selected from: Rows, Temp, *Select,
// Alias, Join, Union, Overlap, Recursion or Previous.
type Relation interface{ relation() }

// Rows is one generation of a table's stored rows. Its columns are each
// field's Column, and Born.
type Rows struct {
	Table      int64
	Generation int64
	// Old selects the row versions that have been updated or deleted in place
	// of the current ones. They also have the column Died.
	Old bool
	// Markers selects, in place of the rows, what the table remembers beside them.
	Markers bool
	// Serial tells the place of a generation's markers from any that was made for them and rolled back.
	Serial int64
}

// The columns that hold the table versions in which a row version appeared,
// and in which it was replaced.
const (
	Born = "born"
	Died = "died"
)

// A Temp is a relation that a transaction has made for its own use.
type Temp struct {
	ID      int64
	Columns []Ref
}

// A Select is one level of a query.
type Select struct {
	Distinct bool
	Columns  []Column
	From     Relation
	Where    Expr
	GroupBy  []Expr
	Having   Expr
	OrderBy  []Order
	Limit    *int64
	Offset   int64
	// Restricted says that it hides rows or values from its reader, which no error may quote.
	Restricted bool
}

// A Column is a result column of a Select.
type Column struct {
	Name string
	Expr Expr
}

// An Order is a sort key. NULL is less than every value.
type Order struct {
	Expr       Expr
	Descending bool
}

// An Alias gives a relation the name that a Ref finds it by.
type Alias struct {
	Relation Relation
	Name     string
}

// IsStored reports whether the alias is of a table's stored rows, and not of a query over them.
func (a Alias) IsStored() bool {
	_, stored := a.Relation.(Rows)
	return stored
}

// A JoinKind says which rows a Join keeps.
type JoinKind int

// The kinds of join. Semi keeps the left rows that have a match, and Anti
// those that have none.
const (
	Inner JoinKind = iota
	Left
	Full
	Semi
	Anti
)

// A Join pairs the rows of two relations.
type Join struct {
	Kind        JoinKind
	Left, Right Relation
	On          Expr
}

// A Union is all the rows of its parts, under the first one's column names.
type Union []*Select

// An Overlap is INTERSECT or EXCEPT: the left rows that are among the right
// ones, or that are not.
type Overlap struct {
	Left, Right *Select
	Except      bool
	All         bool // keeps duplicates
}

// A Recursion is the rows of First, then those that Next makes of them, and so
// on until it makes none.
type Recursion struct {
	Name        string
	First, Next *Select
}

// Previous names a Recursion within its own Next, where it is the rows of the
// round before.
type Previous string

func (Recursion) relation() {}
func (Previous) relation()  {}
func (Rows) relation()      {}
func (Temp) relation()      {}
func (*Select) relation()   {}
func (Alias) relation()     {}
func (Join) relation()      {}
func (Union) relation()     {}
func (Overlap) relation()   {}

// Types returns the types of the result's columns.
func (s *Select) Types() []catalog.Type {
	types := make([]catalog.Type, len(s.Columns))
	for i, c := range s.Columns {
		types[i] = c.Expr.ResultType()
	}
	return types
}

// Refs returns the result's columns, as a query around it refers to them.
func (s *Select) Refs() []Ref {
	refs := make([]Ref, len(s.Columns))
	for i, c := range s.Columns {
		refs[i] = Ref{Name: c.Name, Type: c.Expr.ResultType()}
	}
	return refs
}
