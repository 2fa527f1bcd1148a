// Package mapexpr compiles the expressions of MAP and DELETE WHEN.
//
// A file's field has no type of its own, and one expression may want it both as
// it was sent and as a number or a date. So an expression is planned twice.
// First each mention of such a field is a text column of its own, and the plan
// shows what that is taken for. Then each is a column of the type that suits
// its use, which the validator fills.
package mapexpr

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// alias is the name of the row of source fields.
func (c *compiler) alias() string { return cmp.Or(c.Alias, "source") }

type compiler struct {
	job.Formula
	ctx     *sql.Context
	planner planner.Planner
	// excerpted has the mentions of which functions make text that is then taken for a number.
	excerpted []int
}

// Compile returns an expression that may be computed until ctx ends. Then it
// calls release, once no row is being computed.
func Compile(ctx *sql.Context, p planner.Planner, formula job.Formula, release func()) (*batch.Expression, error) {
	c := &compiler{Formula: formula, ctx: functions.Strictly(ctx), planner: p}
	e := &evaluator{ctx: c.ctx}
	e.busy.Lock()
	defer e.busy.Unlock()
	context.AfterFunc(ctx, func() {
		e.busy.Lock()
		defer e.busy.Unlock()
		release()
	})
	readings, err := c.chooseReadings()
	if err != nil {
		return nil, err
	}
	inputs, err := c.compile(e, readings, nil)
	if err == nil && c.losesDigits(e.formula.Type) {
		inputs, err = c.compile(e, readings, c.divideFurther)
	}
	if err != nil {
		return nil, err
	}
	eval := e.eval
	if len(c.excerpted) == 0 && c.isSteady() { // an excerpt is respelled by more of its row than the inputs
		eval = newMemo(eval).eval
	}
	return &batch.Expression{Inputs: inputs, Type: sqltype.Nearest(e.formula.Type), Eval: eval}, nil
}

// compile gives e its formula, in which each mention has its reading. Edit may be nil.
func (c *compiler) compile(e *evaluator, readings []catalog.Field, edit func(ast.Expr) ast.Expr) ([]batch.Input, error) {
	d, err := c.parse()
	if err != nil {
		return nil, err
	}
	d.read(readings, e)
	d.respellExcerpts(c.excerpted, e)
	if edit != nil {
		d.expr = edit(d.expr)
	}
	if e.formula, err = c.planner.Formula(c.ctx, d.expr, c.alias(), d.schema()); err != nil {
		return nil, d.explain(err)
	}
	return d.inputs, nil
}

// losesDigits reports whether the target holds more digits than a result has.
// A quotient has only four more than its dividend, so 1 / 32 would be 0.0313.
func (c *compiler) losesDigits(result sql.Type) bool {
	t, target := functions.Describe(result), c.Target.Type
	wider := target.Kind == catalog.Double || target.Kind == catalog.Decimal && target.Scale > t.Scale
	return t.Kind == functions.Decimal && wider && strings.Contains(c.Text, "/")
}

// divideFurther computes quotients to the target's last digit, as MySQL does when it stores one.
func (c *compiler) divideFurther(e ast.Expr) ast.Expr {
	one := ast.NewFloatVal([]byte("1." + strings.Repeat("0", 18)))
	tree.Walk(func(node ast.SQLNode) bool {
		if quotient, ok := node.(*ast.BinaryExpr); ok && quotient.Operator == ast.DivStr {
			quotient.Left = &ast.BinaryExpr{Operator: ast.MultStr, Left: &ast.ParenExpr{Expr: quotient.Left}, Right: one}
		}
		return !isSubquery(node)
	}, e)
	if c.Target.Type.Kind == catalog.Double {
		return e
	}
	return tree.Call("round", e, ast.NewIntVal([]byte(strconv.Itoa(c.Target.Type.Scale))))
}

// An evaluator computes a formula for one row at a time.
type evaluator struct {
	ctx     *sql.Context
	formula *planner.Formula
	busy    sync.Mutex
	current batch.Row
	reached error // the fault of an input that the formula has come to
	row     sql.Row
	text    []byte
}

// runFaults are those of a subquery which say nothing of the row that it was for.
var runFaults = []catalog.Reason{
	catalog.Interrupted, catalog.Denied, catalog.NoPrivilege, catalog.Conflict, catalog.LockTimeout,
	catalog.ServiceFailed, catalog.StoreFailed, catalog.DiskFull, catalog.OutOfMemory, catalog.Internal,
}

// eval takes a warning for an error: MySQL would go on with a bent value.
func (e *evaluator) eval(row batch.Row) (_ []byte, err error) {
	e.busy.Lock()
	defer e.busy.Unlock()
	if err := context.Cause(e.ctx); err != nil {
		return nil, err
	}
	e.row, e.current, e.reached = e.row[:0], row, nil
	for i := range row.Inputs {
		e.row = append(e.row, sqltype.Value(&row.Inputs[i], row.Index))
	}
	if row.File == "" {
		e.row = append(e.row, nil)
	} else {
		e.row = append(e.row, row.File)
	}
	e.ctx.ClearWarnings()
	value, err := e.formula.Eval(e.row)
	switch {
	case err != nil:
		return nil, e.classify(err)
	case e.ctx.WarningCount() > 0:
		defer e.ctx.ClearWarnings()
		return nil, catalog.BadValue.Errorf("%s", e.ctx.Warnings()[0].Message)
	case value == nil:
		return nil, nil
	}
	if e.text, err = sqltype.AppendValue(e.ctx, append(e.text[:0], ' '), e.formula.Type, value); err != nil { // the space keeps '' from being nil
		return nil, e.classify(err)
	}
	return e.text[1:], nil
}

// classify makes BAD_VALUE of an error only if the row is to blame for it.
func (e *evaluator) classify(err error) error {
	reason := catalog.ReasonOf(err)
	switch {
	case e.ctx.Err() != nil:
		return context.Cause(e.ctx)
	case e.reached != nil:
		return e.reached
	case slices.Contains(runFaults, reason):
		return err
	}
	if raised, ok := errors.AsType[*mysql.SQLError](err); ok {
		err = raised
	}
	return catalog.BadValue.Errorf("%s", sqlerr.Of(err).Message)
}
