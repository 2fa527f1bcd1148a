package query

import (
	"strconv"

	"github.com/prism/prism/catalog"
)

// An Expr computes a value from a row: Ref, Literal, Call, Window or Subquery.
type Expr interface {
	ResultType() catalog.Type
}

// A Ref is a column of a relation in FROM.
type Ref struct {
	Alias string // may be empty where only one relation has the column
	Name  string
	Type  catalog.Type
}

// A Literal is a constant, spelled as batch.Vector's Format spells it.
type Literal struct {
	Text string
	Null bool
	Type catalog.Type
}

// A Call applies an operator, function or aggregate.
type Call struct {
	Op       Op
	Args     []Expr
	Type     catalog.Type
	Distinct bool    // an aggregate takes equal values once
	OrderBy  []Order // in which an aggregate takes its values
	// Collation is for CollationKey and Fold. Every other operator compares texts by their bytes.
	Collation catalog.Collation
}

// A Window applies an aggregate to the rows of the current row's partition.
type Window struct {
	Call        Call
	PartitionBy []Expr
	OrderBy     []Order
	// Frame narrows the partition. Without one, an ordered window ends at the
	// last row that sorts equal to the current one.
	Frame *Frame
}

// A Frame is the rows between two offsets from the current row, which are
// negative before it. A nil offset is the partition's edge.
type Frame struct {
	Range      bool // offsets are distances in the one integer sort key, and not counts of rows
	Start, End *int64
}

// A Subquery is the value in the one column of at most one row, or as the
// argument of Exists or In, any number of rows. It may refer to the relations
// of the queries around it.
type Subquery struct{ Select *Select }

// ResultType implements Expr.
func (e Ref) ResultType() catalog.Type { return e.Type }

// ResultType implements Expr.
func (e Literal) ResultType() catalog.Type { return e.Type }

// ResultType implements Expr.
func (e Call) ResultType() catalog.Type { return e.Type }

// ResultType implements Expr.
func (e Window) ResultType() catalog.Type { return e.Call.Type }

// ResultType implements Expr.
func (e Subquery) ResultType() catalog.Type { return e.Select.Columns[0].Expr.ResultType() }

// FieldRef refers to a table's field in the relation with the given alias.
func FieldRef(alias string, f catalog.Field) Ref { return Ref{alias, f.Column(), f.Type} }

// Of returns the same column of the relation with the given alias.
func (e Ref) Of(alias string) Ref { return Ref{alias, e.Name, e.Type} }

// Pick makes result columns that keep their names.
func Pick(refs ...Ref) []Column {
	columns := make([]Column, len(refs))
	for i, ref := range refs {
		columns[i] = Column{ref.Name, ref}
	}
	return columns
}

// Int is a BIGINT constant.
func Int(n int64) Literal {
	return Literal{Text: strconv.FormatInt(n, 10), Type: catalog.Type{Kind: catalog.BigInt}}
}

// Test applies an operator whose result is true, false or NULL.
func Test(op Op, args ...Expr) Call {
	return Call{Op: op, Args: args, Type: catalog.Type{Kind: catalog.Boolean}}
}

// Apply applies an operator whose result has the type of its last argument.
func Apply(op Op, args ...Expr) Call {
	return Call{Op: op, Args: args, Type: args[len(args)-1].ResultType()}
}

// CountRows is COUNT(*).
func CountRows() Call { return Call{Op: Count, Type: catalog.Type{Kind: catalog.BigInt}} }
