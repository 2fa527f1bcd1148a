package statement

import (
	"context"
	"errors"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// RestrictionPlanner returns what gives an engine the meaning of row policies and masks.
// It works in a new session of the reader's, so that nothing that the reader has set counts.
func (p *Parser) RestrictionPlanner(e *engine.Engine) engine.RestrictionPlanner {
	return func(ctx context.Context, tx *engine.Tx, c job.Compilation) (*job.Compiled, error) {
		// The values of the reader's context, such as that its statement is strict, stay behind too.
		bare, cancel := context.WithCancel(context.Background())
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		s := p.unattendedSession(e, c.Reader.Name, session.Listing)
		defer s.Tx.Rollback()
		return planner.Planner{Analyzer: p.Analyzer}.Restriction(s.ForkPlain(bare, tx, c.Table.Name.Database), c)
	}
}

func (x *execution) createRestriction(s syntax.CreateRestriction) (result, error) {
	s.Table = x.Resolve(s.Table)
	return x.define(func() error {
		warnings, err := x.Tx.Define().Restrict(x.ctx, s.TableRestriction, s.OrReplace)
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			x.warn(warning)
		}
		return nil
	})
}

func (x *execution) dropRestriction(s syntax.DropRestriction) (result, error) {
	return x.define(func() error {
		return unless(s.IfExists, catalog.NoRule, x.Tx.Define().DropRestriction(x.ctx, x.Resolve(s.Table), s.Kind, s.Name))
	})
}

// showRestrictions lists those of one table, or of the user's own in the current database.
func (x *execution) showRestrictions(s syntax.ShowRestrictions) (result, error) {
	if s.Table != nil {
		table, err := x.Tx.Catalog().Table(x.ctx, x.Resolve(*s.Table))
		if err != nil {
			return result{}, err
		}
		list, err := schema.ListRestrictions(x.ctx, x.Tx, table, s.Kind)
		return show(schema.Restrictions(s.Kind), list...), err
	}
	if err := x.Tx.Open(x.ctx); err != nil {
		return result{}, err
	}
	var all []schema.Restriction
	for _, table := range x.Tx.Catalog().Tables() {
		if x.elsewhere(table.Name) {
			continue
		}
		list, err := schema.ListRestrictions(x.ctx, x.Tx, table, s.Kind)
		if err != nil && !errors.Is(err, catalog.Denied) {
			return result{}, err
		}
		all = append(all, list...)
	}
	return show(schema.Restrictions(s.Kind), all...), nil
}

// restrictionsOn lists, as dependents, the row policies and masks that a change may break.
func (x *execution) restrictionsOn(reach *affected) (all []dependent) {
	for _, table := range x.Tx.AllDefinitions().Tables() {
		for _, r := range table.Restrictions {
			if !reach.has(table.Name.Name) && !reach.has(r.Expression) {
				continue
			}
			_, hidden := x.Tx.Catalog().Restrictions(table, r.Kind)
			all = append(all, dependent{r.String() + " of " + table.Name.String(), r.Expression, hidden != nil, func() error { return x.checkRestriction(table.ID, r) }})
		}
	}
	return all
}

// checkRestriction compiles one of a table's, if the table still exists under any name.
func (x *execution) checkRestriction(id int64, r catalog.Restriction) error {
	for _, table := range x.Tx.AllDefinitions().Tables() {
		if table.ID == id {
			return x.Tx.Read().CheckRestriction(x.ctx, table, r)
		}
	}
	return nil
}
