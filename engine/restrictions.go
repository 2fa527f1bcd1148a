package engine

import (
	"context"

	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/read"
	"github.com/prism/prism/engine/job"
)

// A RestrictionPlanner gives the meaning of the expression of a row policy or a mask,
// with the rights of a transaction. That is the same in every session.
type RestrictionPlanner func(ctx context.Context, tx *Tx, c job.Compilation) (*job.Compiled, error)

// PlanRestrictionsWith must be called before any transaction makes a row policy or a mask, or reads through one.
func (e *Engine) PlanRestrictionsWith(plan RestrictionPlanner) {
	e.db.CompileRestriction = read.Planner(func(ctx context.Context, tx *access.Tx, c job.Compilation) (*job.Compiled, error) {
		return plan(ctx, &Tx{e, tx}, c)
	}).Compile
}
