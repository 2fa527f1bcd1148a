package statement

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/session"
)

// Ready settles a statement's access, and takes and frees the locks that it asks to.
// That comes before it is bound, since a lock moves its transaction on to the latest data.
func Ready(ctx *sql.Context, statement ast.Statement) error {
	switch statement.(type) {
	case *ast.Begin, *ast.Set, *ast.Execute:
	default:
		session.Of(ctx).Continue()
	}
	switch s := statement.(type) {
	case *ast.Begin:
		session.Of(ctx).Begin(session.Access(s.TransactionCharacteristic))
	case *ast.Execute:
		if prepared, ok := ctx.GetPreparedQuery(s.Name); ok {
			return Ready(ctx, prepared)
		}
	case *ast.Insert:
		if selection, ok := s.Rows.(ast.SelectStatement); ok { // VALUES may be long to walk
			return Ready(ctx, selection)
		}
	case ast.SelectStatement, *ast.Set, *ast.Update, *ast.Delete:
		return lockRead(ctx, statement)
	}
	return nil
}

// lockRead locks the tables of a statement that is FOR UPDATE or FOR SHARE, since no lock is shared.
func lockRead(ctx *sql.Context, statement ast.Statement) error {
	locks, noWait := session.Of(ctx).LocksWhatItReads(), false
	tree.Visit(statement, func(node ast.SQLNode) {
		if clause := lockClause(node); clause != "" {
			locks, noWait = true, noWait || strings.HasSuffix(clause, " nowait")
		}
	})
	if !locks {
		return nil
	}
	read := tableFinder{ctx: ctx}
	read.within(statement, ctx.GetCurrentDatabase())
	return session.Of(ctx).LockForUpdate(ctx, noWait, read.names)
}
