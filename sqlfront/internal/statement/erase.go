package statement

import (
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mapexpr"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) erase(s syntax.Erase) (result, error) {
	if err := x.CheckUnchanged("ERASE"); err != nil {
		return result{}, err
	}
	ctx, release := context.WithCancel(x.ctx)
	defer release()
	request := job.Erasure{Table: x.Resolve(s.Table), DryRun: s.DryRun, Condition: func(over []catalog.Field) (*batch.Expression, error) {
		return x.compileCondition(ctx, s, over)
	}}
	var erased *job.Erased
	err := x.Alone(x.ctx, func() (err error) {
		erased, err = x.Tx.Erase(x.ctx, request)
		return err
	})
	if err != nil {
		return result{}, err
	}
	if !s.DryRun {
		x.Last = erased.Activity.ID
	}
	erased.Remnants = x.completeRemnants(request.Table, erased.Remnants)
	return show(schema.Erasure(), erased), nil
}

// compileCondition gives an erasure's condition the session's meaning. Its subqueries have a transaction of their own, which ends with ctx.
func (x *execution) compileCondition(ctx context.Context, s syntax.Erase, over []catalog.Field) (*batch.Expression, error) {
	formula := job.Formula{
		Database: x.GetCurrentDatabase(), Text: fmt.Sprintf("(%s\n) IS TRUE", s.Condition), Alias: s.Table.Name,
		Over: &catalog.Mapping{}, Target: catalog.Field{Type: catalog.Type{Kind: catalog.Boolean}},
	}
	for _, f := range over {
		formula.Over.Source = append(formula.Over.Source, catalog.SourceField{Name: f.Name, Type: f.Type})
	}
	tx := x.Tx.Beside()
	return mapexpr.Compile(x.Fork(ctx, tx, formula.Database), x.planner, formula, tx.Rollback)
}

// completeRemnants adds what definitions tell to what the engine has found in the activities, and names nothing twice.
func (x *execution) completeRemnants(table catalog.Name, found []job.Remnant) []job.Remnant {
	all := schema.Reach(x.Tx, table)
	for _, r := range found {
		if !slices.ContainsFunc(all, func(known job.Remnant) bool { return known.Kind == r.Kind && known.Name == r.Name }) {
			all = append(all, r)
		}
	}
	if slices.ContainsFunc(x.dependents([]catalog.Name{table}, fullCare), func(d dependent) bool { return d.hidden }) {
		all = append(all, job.Remnant{Kind: "other users' tables", Why: "a task, view or dataset that you may not see names this table"})
	}
	return append(all, job.Remnant{Kind: "backups, exports and copies made by statements", Why: "those from before the erasure are not changed"})
}
