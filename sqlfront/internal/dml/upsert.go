package dml

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// An upsert is ON DUPLICATE KEY UPDATE. The engine pairs new rows with stored
// ones; what is left is to fold the rows of each key in order, as MySQL does.
type upsert struct {
	ctx      *sql.Context
	clock    clock
	table    *catalog.Table
	keys     [][]catalog.Field
	columns  sql.Schema // the new row's fields, WPA_RowID, and the current row's fields
	targets  []int      // by assignment, the field that it sets
	formulas []*planner.Formula

	pairs sql.RowIter
	ahead sql.Row // the first pair of the next key
}

func newName(field string) string { return "new " + field }

func (l Lowerer) onDuplicate(edit *job.Edit, table *catalog.Table, given ast.AliasedValues, assignments ast.AssignmentExprs) error {
	u := &upsert{ctx: l.Ctx, clock: l.clock, table: table, keys: table.Keys()}
	for _, f := range table.Fields {
		u.columns = append(u.columns, &sql.Column{Name: newName(f.Name), Type: sqltype.Of(f.Type), Nullable: true})
	}
	for _, f := range append(catalog.SystemFields()[:1], table.Fields...) {
		u.columns = append(u.columns, &sql.Column{Name: f.Name, Type: sqltype.Of(f.Type), Nullable: true})
	}
	for _, a := range assignments {
		f, err := field(table, a.Name.Name.String())
		var e ast.Expr
		if err == nil {
			e, err = l.clock.value(f, a.Expr)
		}
		var formula *planner.Formula
		if err == nil {
			e = tree.Substitute(e, func(e ast.Expr) ast.Expr { return newValue(e, edit.Fields, given) })
			dropDatabase(e, table.Name.Database)
			if reads(e, func(c *ast.ColName) bool { return !strings.HasPrefix(c.Name.String(), newName("")) }) {
				edit.Needs |= catalog.MaySelect
			}
			formula, err = l.Formula(l.Ctx, e, table.Name.Name, u.columns)
		}
		if err != nil {
			return err
		}
		u.targets, u.formulas = append(u.targets, indexOf(table.Fields, f)), append(u.formulas, formula)
	}
	edit.Needs |= catalog.MayUpdate
	edit.Carried = carried(table.Fields, func(f catalog.Field) bool { return slices.Contains(u.targets, indexOf(table.Fields, f)) })
	edit.OnDuplicate = func(pairs batch.Reader) *source.Stream {
		u.pairs = sqltype.Rows(pairs)
		rows := l.newEdit(table, catalog.Upsert, table.Fields).Rows
		rows.Next, rows.Close = u.next, u.close
		return rows
	}
	edit.Assign = u.inStore
	return nil
}

// inStore is job.Edit's Assign. An assignment that reads an earlier one's field is
// left to update, since it must see that value as the field would hold it.
func (u *upsert) inStore(pair []query.Expr) []query.Expr {
	readable := slices.Clone(pair)
	current := readable[len(u.table.Fields)+1:]
	values := slices.Clone(current)
	for i, formula := range u.formulas {
		target := u.targets[i]
		values[target] = formula.InStore(u.columns, readable)
		if values[target] == nil || !u.clock.copiesValue(u.table.Fields[target], formula.Type) {
			return nil
		}
		current[target] = nil
	}
	return values
}

// dropDatabase respells db.table.field as table.field, by which a formula knows it.
func dropDatabase(e ast.Expr, database string) {
	tree.Walk(func(node ast.SQLNode) bool {
		if c, ok := node.(*ast.ColName); ok && strings.EqualFold(c.Qualifier.DbQualifier.String(), database) {
			c.Qualifier.DbQualifier = ast.TableIdent{}
		}
		_, nested := node.(*ast.Subquery)
		return !nested
	}, e)
}

// newValue returns the column that e stands for if it is VALUES(f) or alias.f.
func newValue(e ast.Expr, fields []catalog.Field, given ast.AliasedValues) ast.Expr {
	switch e := e.(type) {
	case *ast.ValuesFuncExpr:
		return column("", newName(e.Name.Name.String()))
	case *ast.ColName:
		aliased := !given.As.IsEmpty() && strings.EqualFold(e.Qualifier.Name.String(), given.As.String())
		if i := slices.IndexFunc(given.Columns, e.Name.Equal); i >= 0 && i < len(fields) && (aliased || e.Qualifier.IsEmpty()) {
			return column("", newName(fields[i].Name))
		} else if aliased {
			return column("", newName(e.Name.String()))
		}
	}
	return nil
}

// next folds the rows of one key into one row.
func (u *upsert) next(b *source.Block) (err error) {
	if u.ahead == nil {
		if u.ahead, err = u.pairs.Next(u.ctx); err != nil {
			return err
		}
	}
	width := len(u.table.Fields)
	first, row := u.ahead, slices.Clone(u.ahead)
	current := row[width+1:]
	valueTypes := make([]sql.Type, width)
	for i := range valueTypes {
		valueTypes[i] = u.columns[i].Type
	}
	if row[width] == nil { // the key is new, so its first row is inserted as it is
		copy(current, first[:width])
	} else if err := u.update(row, valueTypes); err != nil {
		return err
	}
	for {
		if u.ahead, err = u.pairs.Next(u.ctx); err != nil && err != io.EOF {
			return err
		} else if err != nil || !u.together(first, u.ahead) {
			break
		}
		if len(u.keys) > 1 && !slices.ContainsFunc(u.keys, func(key []catalog.Field) bool { return u.agree(key, current, u.ahead) }) {
			return catalog.Unsupported.Errorf("ON DUPLICATE KEY UPDATE changes a key that a later row of the same statement has; send that row in a statement of its own")
		}
		copy(row, u.ahead[:width])
		if err := u.update(row, valueTypes); err != nil {
			return err
		}
	}
	for i, v := range current {
		if err := u.clock.append(b, u.table.Fields[i], valueTypes[i], v); err != nil {
			return err
		}
	}
	defer b.AppendNull()
	return planner.Append(u.ctx, b, u.columns[width].Type, row[width])
}

// update applies the assignments. A value that does not fit its field stays as
// it is, for the validator to refuse.
func (u *upsert) update(row sql.Row, valueTypes []sql.Type) error {
	for i, formula := range u.formulas {
		v, err := formula.Eval(row)
		if err != nil {
			return err
		}
		target := u.targets[i]
		f := u.table.Fields[target]
		if valueTypes[target] = formula.Type; v != nil {
			text, err := u.clock.spell(nil, f, formula.Type, v)
			if err != nil {
				return err
			}
			if stored, err := engine.ParseValue(f.Type, string(text), u.clock.now.Location()); err == nil {
				v, valueTypes[target] = sqltype.Value(stored, 0), u.columns[target].Type
			}
		}
		row[len(u.table.Fields)+1+target] = v
	}
	return nil
}

// together reports whether two pairs are about one row: a stored one, or else a new one.
func (u *upsert) together(a, b sql.Row) bool {
	id := len(u.table.Fields)
	return a[id] == b[id] && (a[id] != nil || u.agree(u.keys[0], a, b))
}

// agree reports whether two rows have the same key. One with a NULL in it equals no other.
func (u *upsert) agree(key []catalog.Field, a, b sql.Row) bool {
	return !slices.ContainsFunc(key, func(f catalog.Field) bool {
		i := indexOf(u.table.Fields, f)
		if a[i] == nil || b[i] == nil {
			return true
		}
		if c := f.Type.Collation; c != catalog.ByBytes {
			return c.Key(fmt.Sprint(a[i])) != c.Key(fmt.Sprint(b[i]))
		}
		order, err := u.columns[i].Type.Compare(u.ctx, a[i], b[i])
		return err != nil || order != 0
	})
}

func (u *upsert) close() error {
	err := u.pairs.Close(u.ctx)
	for _, formula := range u.formulas {
		err = errors.Join(err, formula.Close())
	}
	return err
}
