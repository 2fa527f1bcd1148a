package statement

import (
	"cmp"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func lockClause(node ast.SQLNode) string {
	switch n := node.(type) {
	case *ast.Select:
		if n != nil && n.Lock != nil {
			return n.Lock.Type
		}
	case *ast.SetOp:
		if n != nil && n.Lock != nil {
			return n.Lock.Type
		}
	}
	return ""
}

// A tableFinder lists the names that a query reads, and those within its views.
type tableFinder struct {
	ctx   *sql.Context
	names []catalog.Name
}

func (f *tableFinder) within(root ast.SQLNode, database string) {
	s := session.Of(f.ctx)
	tree.Visit(root, func(node ast.SQLNode) {
		name, ok := nameOf(node, database)
		if name = s.Resolve(name); !ok || slices.Contains(f.names, name) {
			return
		}
		f.names = append(f.names, name)
		if view := s.Tx.Catalog().View(name); view != nil {
			if selection, err := planner.Parse(f.ctx, syntax.PlainView(view).Select, syntax.Mode{}); err == nil { // or else reading it fails
				f.within(selection, name.Database)
			}
		}
	})
}

// nameOf returns the table that an item of a FROM or of LOCK TABLES names.
func nameOf(node ast.SQLNode, database string) (catalog.Name, bool) {
	item, ok := node.(*ast.AliasedTableExpr)
	if !ok || item == nil {
		return catalog.Name{}, false
	}
	table, ok := item.Expr.(ast.TableName)
	return catalog.Name{Database: cmp.Or(table.DbQualifier.String(), database), Name: table.Name.String()}, ok
}

// lockTables keeps some tables from changing under the session. One that only reads them gets
// a snapshot, and so holds up no load. One that writes moves on to newer data, and so needs locks.
func (x *execution) lockTables(s *ast.LockTables) (result, error) {
	named, writes := tableFinder{ctx: x.ctx}, false
	for _, item := range s.Tables {
		named.within(item.Table, x.GetCurrentDatabase())
		if item.Lock != ast.LockWrite && item.Lock != ast.LockLowPriorityWrite {
			continue
		}
		if name, _ := nameOf(item.Table, x.GetCurrentDatabase()); x.Tx.Catalog().View(name) == nil {
			if _, err := x.Tx.Catalog().Table(x.ctx, x.Resolve(name)); err != nil {
				return result{}, err
			}
		}
		writes = true
	}
	lockable := x.Tx.MayLock
	if !writes || !slices.ContainsFunc(named.names, lockable) {
		return done(), x.KeepSnapshot(x.ctx)
	}
	staysFree := func(name catalog.Name) bool { return x.Tx.AllDefinitions().HasTable(name) && !lockable(name) }
	if slices.ContainsFunc(named.names, staysFree) {
		return result{}, catalog.Unsupported.Errorf("LOCK TABLES with WRITE locks only tables that you may change, and others could still change one of these; leave that one out")
	}
	return done(), x.LockTables(x.ctx, named.names)
}
