package statement

import (
	"fmt"

	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/dml"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// change runs one of MySQL's statements that change rows.
func (x *execution) change(statement ast.Statement) (result, error) {
	if err := Ready(x.ctx, statement); err != nil {
		return result{}, err
	}
	x.choosesID = choosesID(statement)
	return x.edit(func(l dml.Lowerer) (*job.Edit, error) {
		switch s := statement.(type) {
		case *ast.Insert:
			return l.Insert(s)
		case *ast.Update:
			return l.Update(s)
		case *ast.Delete:
			return l.Delete(s)
		case *ast.Load:
			return l.LoadData(s, x.Upload)
		}
		return nil, catalog.Internal.Errorf("internal error: no way to run %T", statement)
	})
}

func (x *execution) edit(lower func(dml.Lowerer) (*job.Edit, error)) (result, error) {
	l, err := dml.New(x.planner, x.fork(), func(name catalog.Name) error { return x.Lock(x.ctx, name) })
	if err != nil {
		return result{}, err
	}
	edit, err := lower(l)
	if err != nil {
		return result{}, err
	}
	a, err := x.Tx.Load().Edit(x.ctx, edit)
	if err != nil {
		return result{}, err
	}
	x.Edited(a)
	return ok(x.affected(edit, a.Counts)), nil
}

// affected counts rows as MySQL does for each statement.
func (x *execution) affected(edit *job.Edit, c catalog.Counts) types.OkResult {
	rows, warnings := c.Changed(), c.Rejected
	var text info
	switch {
	case edit.Operation == catalog.Update:
		text = info(fmt.Sprintf("Rows matched: %d  Changed: %d  Warnings: %d", c.Updated+c.Unchanged+c.Rejected, c.Updated, warnings))
	case edit.Operation == catalog.Merge:
		text = info(fmt.Sprintf("Inserted: %d  Updated: %d  Deleted: %d", c.Inserted, c.Updated, c.Deleted))
	case edit.Operation == catalog.Delete:
	case c.Read != 1:
		text = info(fmt.Sprintf("Records: %d  Duplicates: %d  Warnings: %d", c.Read, c.Updated+c.Deleted+c.Skipped, warnings))
	}
	if edit.OnDuplicate != nil {
		rows += c.Updated
	}
	if edit.Operation == catalog.ReplaceRows {
		rows += 2 * c.Skipped
	}
	if x.Client().Capabilities&mysql.CapabilityClientFoundRows != 0 {
		rows += c.Unchanged
	}
	r := types.OkResult{RowsAffected: uint64(rows), InsertID: x.insertID(edit, c)}
	if text != "" {
		r.Info = text
	}
	return r
}

func (x *execution) truncate(s syntax.Truncate) (result, error) {
	return x.record(func() (*catalog.Activity, error) {
		if s.Object == syntax.Dataset {
			return x.Tx.Datasets(x.resolver()).Truncate(x.ctx, s.Name)
		}
		return x.Tx.Load().Truncate(x.ctx, x.Resolve(s.Name))
	}, func(*catalog.Activity) result { return done() })
}

// record runs a statement that commits by itself, and may make an activity.
func (x *execution) record(work func() (*catalog.Activity, error), answer func(*catalog.Activity) result) (result, error) {
	var a *catalog.Activity
	err := x.Alone(x.ctx, func() (err error) {
		a, err = work()
		return err
	})
	if err != nil || a == nil {
		return done(), err
	}
	x.Last = a.ID
	return answer(a), nil
}
