package statement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) createView(text string, create *ast.DDL) (result, error) {
	name := create.ViewSpec.ViewName
	view := catalog.View{
		Name:   catalog.Name{Database: cmp.Or(name.DbQualifier.String(), x.GetCurrentDatabase()), Name: syntax.ViewName(text, session.Of(x.ctx).Mode())},
		Select: text[create.SubStatementPositionStart:create.SubStatementPositionEnd], Create: text, SQLMode: sql.LoadSqlMode(x.ctx).String(),
	}
	if view.Name.Database == "" {
		return result{}, sql.ErrNoDatabaseSelected.New()
	}
	if !strings.EqualFold(view.Name.Database, x.GetCurrentDatabase()) {
		if err := refuseBareTables(create.ViewSpec.ViewExpr); err != nil {
			return result{}, err
		}
	}
	return x.define(func() error {
		old := x.Tx.Catalog().View(view.Name)
		switch {
		case create.IfNotExists && (old != nil || x.Tx.Catalog().HasTable(view.Name)):
			return nil
		case create.OrReplace && old != nil && old.IsDataset:
			return catalog.TableExists.Errorf("%s is a dataset; use DROP DATASET or ALTER DATASET", view.Name.Name)
		}
		return x.saveView(view, create.OrReplace)
	})
}

func (x *execution) alterView(s syntax.AlterView) (result, error) {
	if x.Tx.Catalog().View(s.Name) == nil {
		return result{}, catalog.NoTable.Errorf("there is no view %s", s.Name)
	}
	create, err := planner.ParseView(x.ctx, s.Create, x.Mode())
	if err != nil {
		return result{}, err
	}
	return x.createView(s.Create, create)
}

func (x *execution) dropViews(s syntax.DropView) (result, error) {
	return x.define(func() error {
		var names []catalog.Name
		for _, name := range s.Names {
			switch view := x.Tx.Catalog().View(name); {
			case view != nil && view.IsDataset:
				return catalog.Invalid.Errorf("%s is a dataset; use DROP DATASET or ALTER DATASET", name.Name)
			case view != nil:
				names = append(names, name)
			case !s.IfExists:
				return sqlerr.New(1051, "42S02", "Unknown view '%s'", name)
			}
		}
		if err := x.Tx.Lock(x.ctx, names...); err != nil {
			return err
		}
		for _, name := range names {
			if err := unless(s.IfExists, catalog.NoTable, x.Tx.Define().DropView(x.ctx, name)); err != nil {
				return err
			}
		}
		return nil
	})
}

// refuseBareTables is for a view outside the current database. A name without one would mean a table
// of the current database as the view is made, and one of the view's own whenever it is read.
func refuseBareTables(query ast.SelectStatement) error {
	for _, name := range tablesIn(query, "") {
		if name.Database == "" {
			return catalog.Unsupported.Errorf("a view outside the current database must say which database %s is in", name.Name)
		}
	}
	return nil
}

func (x *execution) refuseTemporary(query ast.SelectStatement, database string) error {
	for _, name := range tablesIn(query, database) {
		if x.Resolve(name) != name {
			return sqlerr.New(1352, "HY000", "a view or derived dataset cannot read the temporary table %s", name.Name)
		}
	}
	return nil
}

// tablesIn lists the tables and views that a query names.
func tablesIn(query ast.SelectStatement, database string) []catalog.Name {
	own, names := []string{"dual"}, []catalog.Name{}
	tree.Visit(query, func(node ast.SQLNode) {
		if cte, ok := node.(*ast.CommonTableExpr); ok {
			own = append(own, strings.ToLower(cte.As.String()))
		} else if name, ok := nameOf(node, database); ok {
			names = append(names, name)
		}
	})
	return slices.DeleteFunc(names, func(name catalog.Name) bool { return slices.Contains(own, strings.ToLower(name.Name)) })
}

// saveView saves a view or derived dataset with its columns spelled out, and fails unless it can then be read.
func (x *execution) saveView(view catalog.View, replace bool) error {
	if err := session.CheckSaved(&view); err != nil {
		return err
	}
	defer x.Intend(session.Checking)()
	// Planning it as it was written gives the errors that its author can follow.
	written, err := planner.ParseView(x.ctx, view.Create, syntax.ModeOfView(&view))
	if err != nil {
		return err
	}
	if err := x.refuseTemporary(written.ViewSpec.ViewExpr, view.Name.Database); err != nil {
		return err
	}
	fork := x.Fork(x.ctx, x.Tx, view.Name.Database)
	if _, err := x.planner.Query(fork, written.ViewSpec.ViewExpr); err != nil {
		return err
	}
	view, err = x.planner.SpellOutStars(fork, view)
	if err != nil {
		return err
	}
	if err := x.Tx.Define().SaveView(x.ctx, &view, replace); err != nil {
		return err
	}
	x.Intend(session.Listing)
	_, err = x.planner.Select(x.fork(), "SELECT * FROM "+syntax.QuoteName(view.Name))
	return err
}
