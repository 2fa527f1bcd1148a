package statement

import (
	"errors"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) activityID(id int64) (int64, error) {
	if id == syntax.Last && x.Last == 0 {
		return 0, catalog.NoActivity.Errorf("this connection has run no activity; prism_system.activities lists them all")
	} else if id == syntax.Last {
		return x.Last, nil
	}
	return id, nil
}

func (x *execution) onActivity(s syntax.OnActivity) (result, error) {
	id, err := x.activityID(s.ID)
	var a *catalog.Activity
	switch {
	case err != nil:
	case s.Verb == syntax.Undo:
		return x.record(func() (*catalog.Activity, error) { return x.Tx.Load().Undo(x.ctx, id) }, answer(nil))
	case s.Verb == syntax.Approve:
		return x.onHeld(func() (*catalog.Activity, error) {
			return x.Tx.Requests(x.parser.Resolver(x.Engine, x.User())).Approve(x.ctx, id)
		})
	case s.Verb == syntax.Cancel && x.isHeld(id):
		return x.onHeld(func() (*catalog.Activity, error) { return x.Tx.Activities().Discard(x.ctx, id) })
	case s.Verb == syntax.Cancel:
		a, err = x.Tx.Activities().Cancel(x.ctx, id)
	case s.Verb == syntax.Wait: // which may be for a table that the transaction holds
		err = x.Apart(x.ctx, func() (err error) {
			if err = x.CheckUnlocked(); err == nil {
				a, err = x.Tx.Activities().Wait(x.ctx, id)
			}
			return err
		})
	case s.ID == syntax.Last && s.Verb != syntax.ShowRejects && x.Repeated != nil && x.Repeated.ID == id:
		a = x.Repeated
	default:
		return x.showActivity(id, s.Verb == syntax.ShowRejects)
	}
	if err != nil {
		return result{}, err
	}
	return show(schema.Activity(), a), nil
}

// findActivity finds an activity as it now is, unless it is the open transaction's
// own. It returns the transaction that sees it, which done ends.
func (x *execution) findActivity(id int64) (tx *engine.Tx, a *catalog.Activity, done func(), err error) {
	latest := x.Tx.Beside()
	tx = latest
	a, err = tx.Activities().Find(x.ctx, id)
	if errors.Is(err, catalog.NoActivity) && x.Tx.Changed() {
		tx = x.Tx
		a, err = tx.Activities().Find(x.ctx, id)
	}
	if err != nil {
		latest.Rollback()
	}
	return tx, a, latest.Rollback, err
}

func (x *execution) showActivity(id int64, rejects bool) (result, error) {
	tx, a, done, err := x.findActivity(id)
	if err != nil {
		return result{}, err
	}
	if !rejects {
		done()
		return show(schema.Activity(), a), nil
	}
	rejected, err := tx.Read().Rejects(x.ctx, id)
	if err == nil {
		err = tx.Events().NoteRejects(x.ctx, id)
	}
	if err != nil {
		done()
		return result{}, err
	}
	report := errorFile(rejected.Fields)
	return result{schema: report.Schema("", ""), rows: report.Rows(rejected.All, done)}, nil
}

func (x *execution) isHeld(id int64) bool {
	_, a, done, err := x.findActivity(id)
	done()
	return err == nil && a.State == catalog.Held
}

// onHeld ends a held run, which takes its table's lock.
func (x *execution) onHeld(end func() (*catalog.Activity, error)) (result, error) {
	if err := x.CheckUnlocked(); err != nil {
		return result{}, err
	}
	return x.record(end, answer(nil))
}

func (x *execution) remember(s syntax.Remember) (result, error) {
	id, err := x.activityID(s.ID)
	if err != nil {
		return result{}, err
	}
	return x.define(func() error { return x.Tx.Requests(x.resolver()).Remember(x.ctx, s.Task, id) })
}

func errorFile(fields []catalog.SourceField) (report schema.Report[catalog.Reject]) {
	type r = catalog.Reject
	for i, f := range fields {
		report = append(report, schema.Optional(f.Name, func(r r) *string {
			if i < len(r.Values) {
				return r.Values[i]
			}
			return nil
		}))
	}
	return append(report,
		schema.Text(source.ErrorCode, func(r r) string { return string(r.Code) }),
		schema.Text(source.ErrorMessage, func(r r) string { return r.Message }),
		schema.Text(source.ErrorFile, func(r r) string { return r.File }),
		schema.Int(source.ErrorLine, func(r r) int64 { return r.Line }))
}
