// Package planner runs the queries and expressions that are part of another
// statement: a task's source, a MAP, the rows of an UPDATE.
package planner

import (
	"cmp"
	"context"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
	"github.com/prism/prism/sqlfront/internal/mend/settings"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/pushdown"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A Planner plans queries for one statement.
type Planner struct {
	Analyzer *analyzer.Analyzer
	// Bindings is the values of the statement's parameters.
	Bindings map[string]sql.Expression
}

// Parse reads one of MySQL's statements.
func Parse(ctx context.Context, text string, mode syntax.Mode) (ast.Statement, error) {
	if ctx.Err() != nil { // the binder comes here for each view
		return nil, context.Cause(ctx)
	}
	if err := requireMemory(text, mode); err != nil {
		return nil, err
	}
	if err := settings.CheckHints(syntax.Hints(text, mode)); err != nil {
		return nil, err
	}
	respelled, err := syntax.ForVitess(text, mode)
	if err != nil {
		return nil, err
	}
	statement, err := ast.ParseWithOptions(ctx, respelled.Text, ast.ParserOptions{AnsiQuotes: mode.ANSIQuotes, PipesAsConcat: mode.PipesAsConcat})
	if err != nil {
		return nil, catalog.Syntax.Errorf("%s", strings.ToValidUTF8(err.Error(), "\uFFFD"))
	}
	if err := keepPlannable(statement); err != nil {
		return nil, err
	}
	if respelled.Changed() {
		err = asWritten(statement, text, respelled)
	}
	return statement, cmp.Or(err, refusePartitions(statement))
}

// refusePartitions keeps a statement that is meant for part of a table from reading or changing all of it.
func refusePartitions(statement ast.SQLNode) (err error) {
	tree.Walk(func(node ast.SQLNode) bool {
		var named ast.Partitions
		switch n := node.(type) {
		case ast.AliasedValues, *ast.AliasedValues:
			return false // which may be long
		case *ast.AliasedTableExpr:
			if n != nil {
				named = n.Partitions
			}
		case *ast.Delete:
			named = n.Partitions
		case *ast.Insert:
			named = n.Partitions
		}
		if len(named) > 0 {
			err = sqlerr.New(1747, "HY000", "a table has no partitions; choose rows with WHERE, and not PARTITION (…)")
		}
		return true
	}, statement)
	return err
}

// asWritten takes the names of columns, and the text of a view, from the
// statement as it was written. It refuses a view that would set its reader's variables.
func asWritten(statement ast.Statement, text string, respelled syntax.Respelling) (err error) {
	place := func(at int) int { return min(respelled.Written(at), len(text)) }
	view, isView := statement.(*ast.DDL)
	if isView {
		view.SubStatementPositionStart, view.SubStatementPositionEnd = place(view.SubStatementPositionStart), place(view.SubStatementPositionEnd)
		if respelled.Assigns() {
			err = sqlerr.New(1351, "HY000", "a view cannot assign to a variable with ':='")
		}
	}
	tree.Walk(func(node ast.SQLNode) bool {
		if item, ok := node.(*ast.AliasedExpr); ok && item.InputExpression != "" {
			if written := text[place(item.StartParsePos):place(item.EndParsePos)]; written != respelled.Text[item.StartParsePos:item.EndParsePos] {
				item.InputExpression = strings.TrimSpace(written)
				if constant, ok := item.Expr.(*ast.SQLVal); ok && constant.Type == ast.StrVal && strings.IndexAny(item.InputExpression, `'"`) == 0 {
					item.InputExpression = string(constant.Val)
				}
			}
		}
		return true
	}, statement)
	return err
}

// ParseSelect reads a query that only reads.
func ParseSelect(ctx *sql.Context, text string) (ast.SelectStatement, error) {
	statement, err := Parse(ctx, text, session.Of(ctx).Mode())
	selection, ok := statement.(ast.SelectStatement)
	if err == nil && (!ok || selection.GetInto() != nil) {
		err = catalog.Syntax.Errorf("expected a SELECT without INTO, and found '%.40s'", text)
	}
	return selection, err
}

// Mend readies a statement for go-mysql-server's binder, in place.
func (p Planner) Mend(ctx *sql.Context, statement ast.Statement) ast.Statement {
	if _, isView := statement.(*ast.DDL); !isView { // whose joins were spelled out when it was saved
		p.spellOutJoins(ctx, statement)
	}
	respellNames(ctx, statement)
	return rewrite.Statement(statement)
}

// Rows is the result of a query, which runs once it is read.
type Rows struct {
	Schema   sql.Schema
	ctx      *sql.Context
	analyzer *analyzer.Analyzer
	plan     sql.Node
	iter     sql.RowIter
}

// Query plans a statement, which it may change, in a context from session.Fork.
func (p Planner) Query(ctx *sql.Context, statement ast.Statement) (*Rows, error) {
	plan, flags, err := p.bind(ctx, statement)
	if err == nil {
		plan, err = p.Analyzer.Analyze(ctx, plan, nil, flags)
	}
	if err != nil {
		return nil, session.Of(ctx).Conceal(sqlerr.FromLibrary(err))
	}
	return &Rows{Schema: plan.Schema(ctx), ctx: ctx, analyzer: p.Analyzer, plan: plan}, nil
}

func (p Planner) bind(ctx *sql.Context, statement ast.Statement) (sql.Node, *sql.QueryFlags, error) {
	if err := rewrite.CheckCopies(statement); err != nil {
		return nil, nil, err
	}
	binder := planbuilder.New(ctx, p.Analyzer.Catalog, nil)
	if len(p.Bindings) > 0 {
		binder.SetBindingsWithExpr(p.Bindings)
	}
	return binder.BindOnly(p.Mend(ctx, statement), "", nil)
}

// Select plans a query from its text.
func (p Planner) Select(ctx *sql.Context, text string) (*Rows, error) {
	selection, err := ParseSelect(ctx, text)
	if err != nil {
		return nil, err
	}
	return p.Query(ctx, selection)
}

// Whole returns the query as the store would run it, or nil if it cannot run all of it.
// One whose failure could quote a hidden value is nil too, so that it is read through the gate.
func (r *Rows) Whole() *query.Select {
	if s, ok := pushdown.Whole(r.plan); ok && len(s.Columns) == len(r.Schema) && !s.MayQuoteHidden() {
		return s
	}
	return nil
}

// Next returns the next row, or io.EOF.
func (r *Rows) Next() (row sql.Row, err error) {
	if r.iter == nil {
		if r.iter, err = r.analyzer.ExecBuilder.Build(r.ctx, r.plan, nil); err != nil {
			r.iter = nil
			return nil, sqlerr.FromLibrary(err)
		}
	}
	row, err = r.iter.Next(r.ctx)
	return row, sqlerr.FromLibrary(err)
}

// Close ends the query.
func (r *Rows) Close() error {
	if r.iter == nil {
		return nil
	}
	defer func() { r.iter = nil }()
	return r.iter.Close(r.ctx)
}

// Append adds one value of a row to the record being built.
func (r *Rows) Append(b *source.Block, row sql.Row, column int) error {
	return Append(r.ctx, b, r.Schema[column].Type, row[column])
}

// Append adds a value to the record being built.
func Append(ctx *sql.Context, b *source.Block, t sql.Type, value any) (err error) {
	if value == nil {
		b.AppendNull()
		return nil
	}
	start := len(b.Text)
	b.Text, err = sqltype.AppendValue(ctx, b.Text, t, value)
	b.Cells = append(b.Cells, source.Cell{Start: int32(start), End: int32(len(b.Text))})
	return err
}

// Stream gives the rows as a source.
func (r *Rows) Stream() *source.Stream {
	return &source.Stream{Fields: r.Fields(), Close: r.Close, Next: func(b *source.Block) error {
		row, err := r.Next()
		for i := 0; i < len(r.Schema) && err == nil; i++ {
			err = r.Append(b, row, i)
		}
		return err
	}}
}

// Fields returns the result's columns with the nearest field types.
func (r *Rows) Fields() []catalog.SourceField {
	fields := make([]catalog.SourceField, len(r.Schema))
	for i, c := range r.Schema {
		fields[i] = catalog.SourceField{Name: c.Name, Type: cmp.Or(r.instanceType(c), sqltype.Nearest(c.Type))}
	}
	return fields
}

// instanceType finds the business object of a column, which MySQL's types
// lose, where it is plainly a field of one of the database's tables.
func (r *Rows) instanceType(c *sql.Column) (found catalog.Type) {
	for _, t := range session.Of(r.ctx).Tx.Catalog().Tables() {
		if !strings.EqualFold(t.Name.Name, c.Source) || !strings.EqualFold(t.Name.Database, cmp.Or(c.DatabaseSource, r.ctx.GetCurrentDatabase())) {
			continue
		}
		if f, err := t.Field(c.Name); err == nil && f.Type.Object != "" && sqltype.Of(f.Type).Equals(c.Type) {
			return f.Type
		}
	}
	return found
}
