package statement

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A dependent is a task, view, derived dataset, row policy or mask, which a change to others may break.
type dependent struct {
	name string
	// text is its definition, which tells whether it has been saved again.
	text   string
	hidden bool // from this user
	check  func() error
}

// A care says how much a change has to spare.
type care int

const (
	// usualCare spares tasks and derived datasets. As in MySQL, a view may be left broken.
	usualCare care = iota
	// fullCare also spares views, and each field that a task fills from a query.
	fullCare
)

// dependents lists those that may use some tables or views, whoever's they are.
func (x *execution) dependents(of []catalog.Name, c care) (all []dependent) {
	var reach affected
	for _, name := range of {
		reach.words = append(reach.words, x.affectedBy(name).words...)
	}
	for _, task := range x.Tx.AllDefinitions().Tasks() {
		if !reach.hasTask(task) {
			continue
		}
		_, hidden := x.Tx.Catalog().Task(task.Name)
		all = append(all, dependent{"task " + task.Name.String(), syntax.FormatTask(task), hidden != nil, x.taskCheck(task, c)})
	}
	for _, view := range x.Tx.AllDefinitions().Views() {
		if (view.IsDataset || c == fullCare) && reach.has(view.Select) {
			all = append(all, dependent{view.Kind() + " " + view.Name.String(), view.Select, x.Tx.Catalog().Shown(view) != view, func() error { return x.checkDataset(view.Name) }})
		}
	}
	return append(all, x.restrictionsOn(&reach)...)
}

// taskCheck returns a task's check. With full care, that also fails once the task no longer fills a field that it did at an earlier call.
func (x *execution) taskCheck(task *catalog.Task, c care) func() error {
	change, filled := task.Change, []catalog.Pair(nil)
	isMatched := !change.Source.IsFiles() && change.Source.Kind != catalog.ConnectionSource && change.Operation != catalog.Merge && !change.IsForDataset() && change.To == nil
	return func() error {
		requests := x.Tx.AsEditor(task).Requests(x.resolver())
		if c != fullCare || !isMatched {
			return requests.Check(x.ctx, job.Request{Change: change})
		}
		_, m, err := requests.Explain(x.ctx, job.Request{Change: change})
		if err != nil {
			return err
		}
		for _, was := range filled {
			if !slices.ContainsFunc(m.Pairs, func(p catalog.Pair) bool { return strings.EqualFold(p.Target.API(), was.Target.API()) }) {
				return catalog.WrongState.Errorf("it would no longer fill %s", was.Target.Name)
			}
		}
		filled = m.Pairs
		return nil
	}
}

// checkDataset plans the query of a view or derived dataset, if it still exists.
func (x *execution) checkDataset(name catalog.Name) error {
	view := x.Tx.AllDefinitions().View(name)
	if view == nil {
		return nil
	}
	return planView(x.ctx, x.planner, x.Session, x.Tx, view)
}

// CheckView implements session.Fetcher.
func (p *Parser) CheckView(s *session.Session, view *catalog.View) error {
	defer s.Intend(session.Listing)()
	tx := s.Tx.Beside()
	defer tx.Rollback()
	return planView(context.Background(), planner.Planner{Analyzer: p.Analyzer}, s, tx, view)
}

func planView(ctx context.Context, p planner.Planner, s *session.Session, tx *engine.Tx, view *catalog.View) error {
	_, err := p.Select(s.ForkPlain(ctx, tx.AsAuthor(view), view.Name.Database), syntax.PlainView(view).Select)
	return err
}

// working returns those that work now for their authors.
func (x *execution) working(all []dependent) []dependent {
	defer x.Intend(session.Listing)()
	return slices.DeleteFunc(slices.Clone(all), func(d dependent) bool { return d.check() != nil })
}

// broken names the dependents that do not work.
func (x *execution) broken(dependents []dependent) error {
	defer x.Intend(session.Listing)()
	var problems []string
	for _, d := range dependents {
		if err := d.check(); err != nil && d.hidden {
			problems = append(problems, "another user's task, view, dataset, row policy or mask")
		} else if err != nil {
			problems = append(problems, fmt.Sprintf("%s (%s)", d.name, sqlerr.Of(err).Message))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return catalog.WrongState.Errorf("this breaks %s", strings.Join(problems, ", and "))
}

// watching makes a change to some tables or views, and tells onBreak what that breaks.
//
// To plan every dependent is too slow for the lock of the definitions. So only
// those that have been saved meanwhile are checked under it, at the commit. One
// that is saved later makes sure, under the same lock, that what it reads is still there.
func (x *execution) watching(names []catalog.Name, c care, change func() error, onBreak func(error) error) error {

	if x.joined { // whose dependents may be changed too, and are checked at the end
		return change()
	}
	known := x.dependents(names, c)
	working := x.working(known)
	if err := change(); err != nil {
		return err
	}
	check := func(dependents []dependent) error {
		if err := x.broken(dependents); err != nil {
			return onBreak(err)
		}
		return nil
	}
	x.Tx.Define().AtCommit(func() error { return check(savedSince(known, x.dependents(names, c))) })
	return check(working)
}

// savedSince returns the dependents that are not among the known ones, or have another definition.
func savedSince(known, latest []dependent) []dependent {
	texts := make(map[string]string, len(known))
	for _, d := range known {
		texts[d.name] = d.text
	}
	return slices.DeleteFunc(latest, func(d dependent) bool { return texts[d.name] == d.text })
}

// sparing makes a change, and fails if that breaks a dependent.
func (x *execution) sparing(names []catalog.Name, change func() error) error {
	return x.watching(names, usualCare, change, refuseBreaking)
}

// renaming is sparing for a change of names.
func (x *execution) renaming(names []catalog.Name, change func() error) error {
	return x.watching(names, fullCare, change, refuseBreaking)
}

func refuseBreaking(broken error) error { return fmt.Errorf("%w; change or drop that first", broken) }

// warning makes a change, and warns if that breaks a dependent.
func (x *execution) warning(names []catalog.Name, change func() error) error {
	return x.watching(names, usualCare, change, func(broken error) error {
		x.warn(broken)
		return nil
	})
}

func (x *execution) warn(problem error) { x.ctx.Warn(sqlerr.Of(problem).Num, "%s", problem.Error()) }
