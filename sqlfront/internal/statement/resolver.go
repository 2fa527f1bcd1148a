package statement

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/dml"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A resolver is the engine's way to the SQL in a change.
type resolver struct {
	planner planner.Planner
	session *session.Session
}

// Resolver returns one for work that no client attends.
func (p *Parser) Resolver(e *engine.Engine, user string) engine.Resolver {
	base := sql.NewBaseSessionWithClientServer("", sql.Client{User: user, Address: "%"}, 0)
	return resolver{planner.Planner{Analyzer: p.Analyzer}, session.New(base, e, nil)}
}

func (r resolver) Select(ctx context.Context, tx *engine.Tx, from catalog.Source, since *catalog.Mark) (*source.Stream, error) {
	fork, text := r.session.Fork(ctx, tx, from.Database), from.Text
	var declared []catalog.Field
	if from.Kind != catalog.Query {
		name := catalog.Name{Database: from.Database, Name: from.Text}
		table, err := tx.Table(ctx, session.Of(fork).Resolve(name))
		if view := tx.View(name); from.Kind == catalog.DatasetSource && (view == nil || !view.IsDataset) && (err != nil || table.Dataset == nil) {
			return nil, catalog.NoTable.Errorf("there is no dataset %s; SHOW DATASETS lists them", name)
		} else if err != nil && view == nil {
			return nil, err
		}
		if text = "SELECT * FROM " + syntax.QuoteName(name); err == nil {
			declared = table.Fields
		}
	}
	rows, err := r.planner.Select(fork, text)
	if err != nil {
		return nil, err
	}
	fields := rows.Fields()
	for i, f := range declared {
		fields[i].Type = f.Type
	}
	// The engine applies the mark too, so this is only to read less.
	if since != nil && (since.Type.IsTime() || since.Type.Bits() > 0) && slices.Contains(fields, catalog.SourceField{Name: since.Field, Type: since.Type}) {
		field, mark := syntax.Quote(since.Field), since.Text
		if since.Type.IsTime() {
			mark = syntax.QuoteText(mark)
		}
		if fewer, err := r.planner.Select(fork, fmt.Sprintf("SELECT * FROM (%s\n) AS source WHERE %s >= %s OR %[2]s IS NULL", text, field, mark)); err == nil {
			rows = fewer
		}
	}
	stream := rows.Stream()
	stream.Fields = fields
	return stream, nil
}

func (r resolver) Merge(ctx context.Context, tx *engine.Tx, database, text string) (*engine.Edit, error) {
	statement, err := syntax.Parse(text, database, false)
	merge, ok := statement.(syntax.Merge)
	if !ok {
		return nil, errors.Join(err, errors.New("the task's statement is not a MERGE"))
	}
	return dml.Lowerer{Planner: r.planner, Ctx: r.session.Fork(ctx, tx, database)}.Merge(merge)
}

// fileColumn stands for SOURCE_FILE().
const fileColumn = "the source file"

// Expression runs while the store is reading the rows, so any subquery in it
// has a transaction of its own, which ends with ctx.
func (r resolver) Expression(ctx context.Context, database, text string, over *catalog.Mapping) (*batch.Expression, error) {
	tx := r.session.Engine.Begin(r.session.User())
	fork := r.session.Fork(ctx, tx, database)
	m := &mapExpression{ctx: fork}
	m.busy.Lock()
	defer m.busy.Unlock()
	context.AfterFunc(ctx, func() {
		m.busy.Lock()
		defer m.busy.Unlock()
		tx.Rollback()
	})
	query, err := planner.ParseSelect(fork, "SELECT ("+text+"\n)")
	if err != nil {
		return nil, err
	}
	var e ast.Expr
	if s, ok := query.(*ast.Select); ok && len(s.SelectExprs) == 1 && len(s.From) == 0 {
		if item, ok := s.SelectExprs[0].(*ast.AliasedExpr); ok {
			e = item.Expr
		}
	}
	if e == nil {
		return nil, catalog.Syntax.Errorf("'%.40s' is not an expression", text)
	}
	e = planner.Substitute(e, func(e ast.Expr) ast.Expr {
		if f, ok := e.(*ast.FuncExpr); ok && f.Name.EqualString("source_file") && len(f.Exprs) == 0 {
			return &ast.ColName{Name: ast.NewColIdent(fileColumn)}
		}
		return nil
	})
	inputs, columns, unknown := sourceColumns(e, over)
	if m.formula, err = r.planner.Formula(fork, e, "source", columns); err != nil && unknown != nil {
		return nil, unknown
	} else if err != nil {
		return nil, err
	}
	return &batch.Expression{Inputs: inputs, Type: sqltype.Nearest(m.formula.Type), Eval: m.eval}, nil
}

// sourceColumns makes a column of each name in e that is a source field's, and
// then one for the file. It also returns why the first other name is none.
func sourceColumns(e ast.Expr, over *catalog.Mapping) (inputs []int, columns sql.Schema, unknown error) {
	text := catalog.Type{Kind: catalog.Text}
	planner.Walk(func(node ast.SQLNode) bool {
		c, ok := node.(*ast.ColName)
		if !ok || c.Name.EqualString(fileColumn) || strings.HasPrefix(c.Name.String(), "@") || columns.IndexOfColName(c.Name.String()) >= 0 {
			return true
		}
		i, err := over.Lookup(c.Name.String())
		if err == nil {
			inputs = append(inputs, i)
			columns = append(columns, &sql.Column{Name: c.Name.String(), Type: sqltype.Of(over.Source[i].InputType()), Nullable: true})
		} else if unknown == nil && c.Qualifier.IsEmpty() {
			unknown = err
		}
		return true
	}, e)
	return inputs, append(columns, &sql.Column{Name: fileColumn, Type: sqltype.Of(text), Nullable: true}), unknown
}

type mapExpression struct {
	ctx     *sql.Context
	formula *planner.Formula
	busy    sync.Mutex
	row     sql.Row
	text    []byte
}

// eval takes a warning for an error: MySQL would go on with a bent value.
func (m *mapExpression) eval(inputs batch.Batch, row int, file string) (_ []byte, err error) {
	m.busy.Lock()
	defer m.busy.Unlock()
	if err := m.ctx.Err(); err != nil {
		return nil, err
	}
	m.row = m.row[:0]
	for i := range inputs {
		m.row = append(m.row, sqltype.Value(&inputs[i], row))
	}
	if m.row = append(m.row, file); file == "" {
		m.row[len(inputs)] = nil
	}
	m.ctx.ClearWarnings()
	value, err := m.formula.Eval(m.row)
	if err != nil {
		return nil, catalog.BadValue.Errorf("%s", sqlerr.Of(err).Message)
	}
	if m.ctx.WarningCount() > 0 {
		defer m.ctx.ClearWarnings()
		return nil, catalog.BadValue.Errorf("%s", m.ctx.Warnings()[0].Message)
	}
	if value == nil {
		return nil, nil
	}
	m.text, err = sqltype.AppendText(m.ctx, append(m.text[:0], ' '), m.formula.Type, value) // the space keeps '' from being nil
	return m.text[1:], err
}
