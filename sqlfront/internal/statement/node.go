package statement

import (
	"context"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// A command is a parsed statement, which may run many times.
type command struct {
	parser *Parser
	run    func(*execution) (result, error)
}

// WithResolvedChildren implements ast.Injectable.
func (c *command) WithResolvedChildren(_ context.Context, children []any) (any, error) {
	n := &node{command: c, schema: types.OkResultSchema, bindings: map[string]sql.Expression{}}
	for i, child := range children {
		n.bindings[parameterName(i)], _ = child.(sql.Expression)
	}
	return n, nil
}

// A node is one run of a command, as a plan. Its schema is known only once it
// has run, which is when go-mysql-server asks for it.
type node struct {
	*command
	bindings map[string]sql.Expression
	schema   sql.Schema
}

var _ sql.ExecSourceRel = (*node)(nil)

func (*node) Resolved() bool                                             { return true }
func (*node) String() string                                             { return "Prism statement" }
func (*node) IsReadOnly() bool                                           { return true }
func (*node) Children() []sql.Node                                       { return nil }
func (n *node) Schema(*sql.Context) sql.Schema                           { return n.schema }
func (n *node) WithChildren(*sql.Context, ...sql.Node) (sql.Node, error) { return n, nil }

func (n *node) RowIter(ctx *sql.Context, _ sql.Row) (sql.RowIter, error) {
	r, err := n.run(&execution{
		ctx: withForeignKeyChecks(ctx), Session: session.Of(ctx), parser: n.parser,
		planner: planner.Planner{Analyzer: n.parser.Analyzer, Bindings: n.bindings},
	})
	if err != nil {
		return nil, sqlerr.Of(err)
	}
	n.schema, session.Of(ctx).Affected = r.schema, r.affected
	return r.rows, nil
}

// An execution is what a running statement has to hand.
type execution struct {
	*session.Session
	ctx     *sql.Context
	parser  *Parser
	planner planner.Planner
	// joined says that the statement is one of several that make one commit.
	joined bool
	// choosesID says that the statement sets LAST_INSERT_ID itself.
	choosesID bool
}

// fork is the context for a query within the statement.
func (x *execution) fork() *sql.Context { return x.Fork(x.ctx, x.Tx, x.GetCurrentDatabase()) }

// define runs a statement that commits by itself, and has no result.
func (x *execution) define(work func() error) (result, error) { return done(), x.Alone(x.ctx, work) }

type result struct {
	schema   sql.Schema
	rows     sql.RowIter
	affected *int64
}

func done() result { return ok(types.OkResult{}) }

func ok(r types.OkResult) result {
	return result{types.OkResultSchema, sql.RowsToRowIter(sql.NewRow(r)), new(int64(r.RowsAffected))}
}

func show[T any](report schema.Report[T], items ...T) result {
	return result{schema: report.Schema("", ""), rows: report.Rows(schema.Each(items), nil)}
}

// An info is the text of an OK packet.
type info string

func (i info) String() string { return string(i) }
