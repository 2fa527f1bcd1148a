package load

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/define"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/validate"
)

// A source drifts from its table when it gains a field, or loses one.

// newFields names the source's fields that have no use, and that no good run has had.
func (c *Change) newFields(l *Load) []string {
	if c.OnNewField == "" || c.mapping == nil {
		return nil
	}
	hasTarget := c.Knows(l.table)
	return slices.DeleteFunc(slices.Clone(c.mapping.Unused), func(name string) bool { return hasTarget(name) || l.feed().Knows(name) })
}

// known names the source's fields that are not new once the run stands. A field that is dropped from the table thus stays out.
func (c *Change) known() (names []string) {
	if c.OnNewField == "" {
		return nil
	}
	for _, f := range c.mapping.Source {
		if !slices.Contains(c.waiting, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// addNewFields gives the table a field for each new one of the source's that has a value, and reports whether there is any.
func (c *Change) addNewFields(ctx context.Context, l *Load, plan *validate.Plan) (added bool, err error) {
	names := c.newFields(l)
	if c.OnNewField != catalog.AddNewField || len(names) == 0 {
		return false, nil
	}
	fields := slices.Clone(c.mapping.Source)
	for i, f := range fields {
		if !slices.Contains(names, f.Name) {
			fields[i] = catalog.SourceField{Type: catalog.Type{Kind: catalog.Text}} // which is not looked into
		}
	}
	findings, err := validate.Infer(ctx, plan.Source, fields, plan.Notation)
	if err != nil {
		return false, err
	}
	var typed []catalog.SourceField
	c.waiting = nil
	for i, f := range fields {
		switch finding := findings[i]; {
		case !slices.Contains(names, f.Name):
		case finding.Doubt != nil:
			return false, fmt.Errorf("ON NEW FIELD ADD: %w", finding.Doubt)
		case finding.Sample == nil:
			c.waiting = append(c.waiting, f.Name)
		default:
			typed = append(typed, f)
		}
	}
	wider := l.table.Clone()
	if err := wider.AddSourceFields(typed); err != nil || len(typed) == 0 {
		return false, err
	}
	l.added = append(l.added, wider.Fields[len(l.table.Fields):]...)
	return true, l.widen(ctx)
}

// widen gives the table those of the added fields that it lacks. The load must have written nothing yet.
func (l *Load) widen(ctx context.Context) error {
	if len(l.added) == 0 {
		return nil
	}
	err := define.In(l.tx).AlterTable(ctx, l.table.Name, time.UTC, nil, func(table *catalog.Table) error {
		for _, f := range l.added {
			if _, missing := table.Field(f.Name); missing != nil {
				if err := table.AddField(f); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("ON NEW FIELD ADD: %w", err)
	}
	l.table = l.tx.Definitions().Tables[l.table.Name.Key()]
	l.aim()
	return nil
}

// unfilled returns the table's fields that get no value from the source.
func (c *Change) unfilled(table *catalog.Table) []catalog.Field {
	if c.Operation == catalog.Delete {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(table.Fields), func(f catalog.Field) bool {
		return c.mapping.Maps(f) || f.IsGenerated() || table.Effective != nil && f.Name == table.Effective.Until
	})
}

// findEmptied notes the fields whose values a replace would lose only because the source lacks them.
func (c *Change) findEmptied(ctx context.Context, l *Load) error {
	c.emptied = nil
	if c.Operation != catalog.Replace || c.MapOnly || l.target.Storage.Rows == 0 {
		return nil
	}
	for _, f := range c.unfilled(l.table) {
		if f.Default != nil && f.Default.Now { // which is meant to be new at each load
			continue
		}
		value := query.FieldRef("", f)
		isLost := query.Test(query.And, query.Test(query.Not, query.Test(query.IsNull, value)), query.Test(query.Differs, value, apply.Default(f, time.Time{})))
		found, err := store.Int(ctx, l.tx.Store(), query.Int(1), l.target.Storage.Current(), isLost)
		if err != nil {
			return err
		}
		if found > 0 {
			c.emptied = append(c.emptied, f)
		}
	}
	return nil
}
