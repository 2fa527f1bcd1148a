package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/job"
)

// bindParameters gives the change's parameters the request's values, or else their
// defaults as of an instant. One that has neither is left without a value.
func (r *run) bindParameters(ctx context.Context, now time.Time) error {
	if err := r.checkValues(); err != nil || r.Correcting != 0 {
		return err
	}
	bound := slices.Clone(r.Change.Parameters)
	for i, p := range bound {
		text, err := r.valueOf(ctx, p, bound[:i], now)
		if err != nil {
			return err
		}
		bound[i].Value = text
	}
	r.Change.Parameters = bound
	return nil
}

func (r *run) checkValues() error {
	if r.Correcting != 0 && len(r.Values) > 0 {
		return catalog.Invalid.Errorf("a correction has the parameters of the run that it corrects, so it takes no USING")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		if r.Change.Parameters.Find(name) == nil {
			return catalog.Invalid.Errorf("task %s has no parameter %s", r.Task.Name, name)
		}
	}
	return nil
}

// valueOf returns a parameter's value, or nil. Its default may use the earlier ones.
func (r *run) valueOf(ctx context.Context, p catalog.Parameter, earlier catalog.Parameters, now time.Time) (*string, error) {
	if given, ok := r.Values.Find(p.Name); ok {
		text, err := task.Spell(p, given)
		return &text, err
	}
	if p.Default == "" {
		return nil, nil
	}
	text, err := r.resolver(r.tx).With(earlier).Value(ctx, r.Change.Source.Database, p.Default, now)
	if err == nil && text != nil {
		*text, err = task.Spell(p, *text)
	}
	switch {
	case err == nil:
		return text, nil
	case r.tx.Actor() != r.tx.User(): // the cause may quote what only the task's editor may read
		return nil, catalog.WrongState.Errorf("the DEFAULT of parameter %s fails; the cause is shown to those who may change the task", p.Name)
	}
	return nil, fmt.Errorf("the DEFAULT of %s: %w", p.Name, err)
}

// requireParameters is bindParameters for a run, which needs every value.
func (r *run) requireParameters(ctx context.Context, now time.Time) error {
	if err := r.bindParameters(ctx, now); err != nil {
		return err
	}
	for _, p := range r.Change.Parameters {
		switch {
		case p.Value != nil:
		case p.Default != "":
			return catalog.NoDefault.Errorf("parameter %s has no value, since its DEFAULT is NULL; add USING (%[1]s = value)", p.Name)
		default:
			return catalog.NoDefault.Errorf("parameter %s has no value; add USING (%[1]s = value), or give it a DEFAULT", p.Name)
		}
	}
	return nil
}

// resolve returns the SQL layer as the change's own SQL needs it.
func (r *run) resolve() job.SQL { return r.resolveIn(r.tx) }

func (r *run) resolveIn(tx *access.Tx) job.SQL {
	sql := r.resolver(tx)
	if len(r.Change.Parameters) == 0 {
		return sql
	}
	return sql.With(r.Change.Parameters)
}

// reviewParameters plans the defaults, and tries the pattern of files, without any values.
func (h Handle) reviewParameters(ctx context.Context, c *catalog.Change) error {
	for i, p := range c.Parameters {
		if p.Default == "" {
			continue
		}
		query := catalog.Source{Kind: catalog.Query, Database: c.Source.Database, Text: "SELECT (" + p.Default + "\n)"}
		if err := plan(ctx, h.resolver(h.tx).With(c.Parameters[:i]), query); err != nil {
			return fmt.Errorf("the DEFAULT of %s: %w", p.Name, err)
		}
	}
	switch from := c.Source; {
	case !c.Parameters.AreIn(from.Text):
		return nil
	case from.Kind == catalog.LocalFile:
		return catalog.Invalid.Errorf("a LOCAL FILE is sent by the client, so its name takes no parameter; use SOURCE UPLOAD, or FILE 'pattern'")
	case from.IsFiles():
		_, err := c.Parameters.FillPattern(from.Text)
		return err
	}
	return nil
}

// Defaults returns the values that a task's parameters would have in a run that is due at some time.
func Defaults(ctx context.Context, h Handle, saved *catalog.Task, due time.Time) (catalog.Values, error) {
	r := &run{Request: job.Request{Change: saved.Change}, tx: h.tx.Beside(), resolver: h.resolver}
	defer r.tx.Rollback()
	err := r.requireParameters(ctx, due)
	return r.Change.Parameters.Values(), err
}
