package query

import (
	"strconv"

	"github.com/prism/prism/catalog"
)

// An Expr computes a value from a row: Ref, Literal, Call or Window.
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
	Op   Op
	Args []Expr
	Type catalog.Type
}

// A Window applies an aggregate to the rows of the current row's partition.
type Window struct {
	Call        Call
	PartitionBy []Expr
}

// ResultType implements Expr.
func (e Ref) ResultType() catalog.Type { return e.Type }

// ResultType implements Expr.
func (e Literal) ResultType() catalog.Type { return e.Type }

// ResultType implements Expr.
func (e Call) ResultType() catalog.Type { return e.Type }

// ResultType implements Expr.
func (e Window) ResultType() catalog.Type { return e.Call.Type }

// An Op is an operator, function or aggregate, with standard SQL's meaning
// unless its comment gives another.
type Op int

// The operators.
const (
	And Op = iota
	Or
	Not
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Differs // IS DISTINCT FROM
	IsNull
	Add
	Coalesce
	Case // conditions and results in turn, and then the result when none holds
	Hash // 64 bits that are equal for equal arguments

	Count // of rows when it has no argument
	Min
	Max
)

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
func Test(op Op, args ...Expr) Call { return Call{op, args, catalog.Type{Kind: catalog.Boolean}} }

// Apply applies an operator whose result has the type of its last argument.
func Apply(op Op, args ...Expr) Call { return Call{op, args, args[len(args)-1].ResultType()} }

// CountRows is COUNT(*).
func CountRows() Call { return Call{Op: Count, Type: catalog.Type{Kind: catalog.BigInt}} }
