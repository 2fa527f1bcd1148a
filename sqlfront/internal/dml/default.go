package dml

import (
	"context"
	"slices"
	"time"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mapexpr"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
)

func checkGiven(table *catalog.Table, given []catalog.Field) error {
	for _, f := range table.Fields {
		if err := checkHasDefault(f); err != nil && indexOf(given, f) < 0 {
			return err
		}
	}
	return nil
}

func checkHasDefault(f catalog.Field) error {
	if f.Default == nil && f.Required {
		return catalog.NoDefault.Errorf("Field '%s' doesn't have a default value", f.Name)
	}
	return nil
}

// defaultOf is what the word DEFAULT stands for. A NULL asks AUTO_INCREMENT for a number.
func (c clock) defaultOf(f catalog.Field) (ast.Expr, error) {
	switch {
	case f.Default == nil, f.IsNumbered():
		return &ast.NullVal{}, checkHasDefault(f)
	case f.Default.Now:
		return c.stored(f.Type, f.Type.SpellLocal(c.now)), nil
	case !f.Default.Computed:
		return c.stored(f.Type, f.Default.Text), nil
	}
	e, err := planner.ParseDefault(c.ctx, f)
	if err == nil && reads(e, func(*ast.ColName) bool { return true }) {
		return nil, catalog.Unsupported.Errorf("the default of %s reads other fields, so only an insert that leaves it out can use it; write %.200s in its place", f.Name, f.Default.Text)
	}
	return e, err
}

// CompileDefault gives a default its meaning in the session. The engine reads the times that it computes in the session's zone.
func (l Lowerer) CompileDefault(_ context.Context, formula job.Formula) (*batch.Expression, error) {
	ctx := session.Of(l.Ctx).ForkForDefault(l.Ctx)
	ctx.SetQueryTime(l.Ctx.QueryTime())
	e, err := mapexpr.Compile(ctx, l.Planner, formula, func() {})
	if err != nil || e.Type.Kind != catalog.Timestamp || l.clock.now.Location() == time.UTC {
		return e, err
	}
	formula.Text = "CAST((" + formula.Text + "\n) AS DATETIME(6))"
	return mapexpr.Compile(ctx, l.Planner, formula, func() {})
}

// carried lists those of some fields that take the time of an update which does not set them.
func carried(fields []catalog.Field, sets func(catalog.Field) bool) []catalog.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f catalog.Field) bool { return !f.OnUpdateNow || sets(f) })
}
