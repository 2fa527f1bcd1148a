package statement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/definitions"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func statements(texts []string) result {
	return show(schema.Report[string]{schema.Text("statement", func(text string) string { return text })}, texts...)
}

func (x *execution) showDefinitions() (result, error) {
	set, err := x.gather()
	if err != nil {
		return result{}, err
	}
	return statements(set.Script()), nil
}

func (x *execution) setAuthor(s syntax.SetAuthor) (result, error) {
	return x.define(func() error {
		user := cmp.Or(s.User, x.User())
		switch {
		case s.Guard != "":
			return x.Tx.Define().SetRestrictionAuthor(x.ctx, s.Name, catalog.RestrictionKind(s.Object), s.Guard, user)
		case s.Object == syntax.Task:
			return x.Tx.Define().SetTaskAuthor(x.ctx, s.Name, user)
		}
		return x.Tx.Define().SetViewAuthor(x.ctx, s.Name, user)
	})
}

// Alone is the session's, unless the statement is one of several that make one commit.
func (x *execution) Alone(ctx *sql.Context, work func() error) error {
	if x.joined {
		return work()
	}
	return x.Session.Alone(ctx, work)
}

// applyDefinitions makes the server match a script, in one commit.
//
// A script that a person has written may spell a definition otherwise than the server does, and only
// to save it tells whether it differs. So work that has had no effect is taken back, and the rest done again.
func (x *execution) applyDefinitions(s syntax.ApplyDefinitions) (result, error) {
	if err := x.Tx.RequireAdmin("applying definitions"); err != nil {
		return result{}, err
	}
	want, err := definitions.Parse(s.Script, cmp.Or(x.GetCurrentDatabase(), catalog.DefaultDatabase))
	if err != nil {
		return result{}, err
	}
	d := &deployment{x: x, want: want, allowLoss: s.AllowLoss, needless: map[string]bool{}}
	err = x.Alone(x.ctx, func() error {
		for {
			if err := d.apply(); err != nil {
				return err
			}
			exact, err := d.noteNeedless()
			if err != nil || exact && !s.DryRun {
				return err
			}
			if x.Tx.Rollback(); s.DryRun {
				return nil
			}
		}
	})
	return statements(definitions.Statements(d.done)), err
}

// A deployment is the work of one APPLY DEFINITIONS.
type deployment struct {
	x         *execution
	want      *definitions.Set
	allowLoss bool
	// needless has the keys of the things that are as the script says, though it spells them otherwise.
	needless map[string]bool

	before map[string]string
	done   []definitions.Step
}

func (d *deployment) apply() error {
	names, err := d.lock()
	if err != nil {
		return err
	}
	working := d.x.working(d.x.dependents(names, fullCare))
	if err := d.stage(func(have *definitions.Set) ([]definitions.Step, error) {
		d.before, d.done = have.Texts(), nil
		return definitions.Renames(have, d.want), nil
	}); err != nil {
		return err
	}
	if err := d.stage(func(have *definitions.Set) ([]definitions.Step, error) { return definitions.Structure(have, d.want) }); err != nil {
		return err
	}
	if err := d.stage(func(have *definitions.Set) ([]definitions.Step, error) { return definitions.Refresh(have), nil }); err != nil {
		return err
	}
	// Those that are gone, or were broken before, need not work.
	if err := d.x.broken(slices.DeleteFunc(d.x.dependents(names, fullCare), func(now dependent) bool {
		return !slices.ContainsFunc(working, func(was dependent) bool { return was.name == now.name })
	})); err != nil {
		return fmt.Errorf("%w; change that in the script too", err)
	}
	if err := d.stage(func(have *definitions.Set) ([]definitions.Step, error) { return definitions.Access(have, d.want), nil }); err != nil {
		return err
	}
	if !d.x.Tx.IsAdmin() {
		return catalog.WrongState.Errorf("the script would take ALL PRIVILEGES from '%s', who is applying it; apply it as root", d.x.User())
	}
	return nil
}

// lock takes the tables that a first plan changes, and then the definitions.
func (d *deployment) lock() (names []catalog.Name, err error) {
	have, err := d.have()
	if err != nil {
		return nil, err
	}
	steps, err := definitions.Structure(have, d.want)
	if err != nil {
		return nil, err
	}
	for _, step := range append(steps, definitions.Renames(have, d.want)...) {
		names = append(names, step.Locks...)
	}
	return names, d.x.Tx.Define().LockAll(d.x.ctx, names...)
}

// have returns the server's definitions, with those of its secrets that the script has too.
func (d *deployment) have() (*definitions.Set, error) {
	set, err := d.x.gather()
	if err != nil {
		return nil, err
	}
	for _, c := range set.Connections {
		for i, o := range c.Options {
			if o.Value != connectors.HiddenValue {
				continue
			}
			o.Value = d.want.Option(c.Name, o.Name)
			if same, err := d.x.Tx.Connections().HasOption(c.Name, o); err != nil {
				return nil, err
			} else if same {
				c.Options[i] = o
			}
		}
	}
	return set, nil
}

// stage plans some steps on the definitions as they now are, and takes them.
func (d *deployment) stage(plan func(have *definitions.Set) ([]definitions.Step, error)) error {
	have, err := d.have()
	if err != nil {
		return err
	}
	steps, err := plan(have)
	if err != nil {
		return err
	}
	steps = slices.DeleteFunc(steps, d.isNeedless)
	if err := definitions.RefuseLoss(steps); err != nil && !d.allowLoss {
		return err
	}
	for _, step := range steps {
		if err := d.take(step); err != nil {
			first, _, _ := strings.Cut(cmp.Or(step.Shown, step.SQL), "\n")
			return fmt.Errorf("%.80s: %w", first, err)
		}
	}
	d.done = append(d.done, steps...)
	return nil
}

func (d *deployment) isNeedless(step definitions.Step) bool { return d.needless[step.Changes] }

// take runs a step as any statement is run, but for the commit. It means the same whatever the session's settings are.
func (d *deployment) take(step definitions.Step) error {
	var parent context.Context = d.x.ctx
	if step.Unchecked {
		parent = job.WithoutForeignKeys(parent)
	}
	ctx := d.x.ForkPlain(parent, d.x.Tx, cmp.Or(step.Database, catalog.DefaultDatabase))
	statement, err := d.x.parser.parse(ctx, step.SQL, 0, syntax.Mode{})
	if err != nil {
		return err
	}
	injected, _ := statement.(ast.InjectedStatement)
	c, isOwn := injected.Statement.(*command)
	if !isOwn {
		return catalog.Internal.Errorf("internal error: no way to apply %T", statement)
	}
	_, err = c.run(&execution{Session: session.Of(ctx), ctx: ctx, parser: d.x.parser, planner: planner.Planner{Analyzer: d.x.parser.Analyzer}, joined: true})
	return err
}

// noteNeedless finds the steps that have had no effect, and reports whether there were none.
func (d *deployment) noteNeedless() (exact bool, err error) {
	have, err := d.have()
	if err != nil {
		return false, err
	}
	after, count := have.Texts(), len(d.done)
	for _, step := range d.done {
		if text, existed := d.before[step.Changes]; existed && text == after[step.Changes] {
			d.needless[step.Changes] = true
		}
	}
	d.done = slices.DeleteFunc(d.done, d.isNeedless)
	return len(d.done) == count, nil
}
