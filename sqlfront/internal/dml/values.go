package dml

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/planner"
)

// A valueList gives the rows of an INSERT … VALUES to its edit.
type valueList struct {
	Lowerer
	rows      ast.Values
	fields    []catalog.Field
	allFields bool // the statement names none, and so may give () for their defaults
	given     int
	zeroed    []catalog.Field             // in which a zero date has become NULL
	calls     map[string]*planner.Formula // by their text
}

func (l Lowerer) insertValues(edit *job.Edit, rows ast.Values, allFields bool) {
	v := &valueList{Lowerer: l, rows: rows, fields: edit.Fields, allFields: allFields, calls: map[string]*planner.Formula{}}
	edit.Rows.Next, edit.Rows.Close = v.next, v.close
}

func (v *valueList) next(b *source.Block) error {
	if v.given == len(v.rows) {
		return io.EOF
	}
	row := v.rows[v.given]
	v.given++
	if len(row) != len(v.fields) && (len(row) > 0 || !v.allFields) {
		return errValueCount(v.given)
	}
	for i, f := range v.fields {
		var e ast.Expr = &ast.Default{}
		if len(row) > 0 {
			e = row[i]
		}
		e, err := v.clock.value(f, e)
		if err != nil {
			return err
		}
		if err := v.append(b, f, e); err != nil {
			return err
		}
	}
	return nil
}

func (v *valueList) close() (err error) {
	for _, call := range v.calls {
		err = errors.Join(err, call.Close())
	}
	return err
}

// append plans a query only for what is not a literal, a parameter or a call that each row may repeat.
func (v *valueList) append(b *source.Block, f catalog.Field, e ast.Expr) error {
	if text, ok := spellLiteral(e, f.Type); ok {
		v.appendLiteral(b, f, text)
		return nil
	}
	switch e := e.(type) {
	case *ast.NullVal:
		b.AppendNull()
		return nil
	case *ast.SQLVal:
		if bound, ok := v.Bindings[strings.TrimPrefix(string(e.Val), ":")]; ok && e.Type == ast.ValArg {
			return v.appendBound(b, f, bound)
		}
	case *ast.FuncExpr:
		if len(e.Exprs) == 0 || e.Name.EqualString("now") || e.Name.EqualString("current_timestamp") {
			return v.appendCall(b, f, e)
		}
	}
	return v.appendComputed(b, f, e)
}

func (v *valueList) appendBound(b *source.Block, f catalog.Field, bound sql.Expression) error {
	value, err := bound.Eval(v.Ctx, sql.Row{})
	if err != nil {
		return err
	}
	return v.clock.append(b, f, bound.Type(v.Ctx), value)
}

// appendCall plans NOW() or UUID() once, and computes it each time.
func (v *valueList) appendCall(b *source.Block, f catalog.Field, e *ast.FuncExpr) (err error) {
	text := ast.String(e)
	call := v.calls[text]
	if call == nil {
		if call, err = v.Formula(v.Ctx, e, "values", nil); err != nil {
			return err
		}
		v.calls[text] = call
	}
	value, err := call.Eval(nil)
	if err != nil {
		return fmt.Errorf("%s: %w", text, err)
	}
	return v.clock.append(b, f, call.Type, value)
}

func (v *valueList) appendComputed(b *source.Block, f catalog.Field, e ast.Expr) error {
	rows, err := v.Query(v.Ctx, &ast.Select{SelectExprs: ast.SelectExprs{&ast.AliasedExpr{Expr: e, As: ast.NewColIdent("value")}}})
	if err != nil {
		return err
	}
	defer rows.Close()
	row, err := rows.Next()
	if err != nil {
		return fmt.Errorf("%s: %w", ast.String(e), err)
	}
	return v.clock.append(b, f, rows.Schema[0].Type, row[0])
}
