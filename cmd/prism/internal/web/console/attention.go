package console

import (
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

const (
	// mostConcerns is how many of each sort the dashboard lists.
	mostConcerns = 5
	// failureLife is for how long a failure is listed if no task's later run can end it.
	failureLife = 24 * time.Hour
)

// attention is what somebody should look at.
type attention struct {
	Held, Failed concerns[data.Activity]
	Late         concerns[data.Late]
}

// concerns is the first things of one sort, and how many there are.
type concerns[T any] struct {
	// Rest has those after the Items, if they are at hand.
	Items, Rest []T
	Count       int64
}

// More is how many are not among the Items.
func (c concerns[T]) More() int64 { return c.Count - int64(len(c.Items)) }

func firstConcerns[T any](all []T) concerns[T] {
	shown := min(len(all), mostConcerns)
	return concerns[T]{all[:shown:shown], all[shown:], int64(len(all))}
}

// Calm reports whether there is nothing to look at.
func (a attention) Calm() bool { return a.Held.Count+a.Failed.Count+a.Late.Count == 0 }

func (v *visit) attention(tallies []data.Tally) (a attention, err error) {
	a.Held.Count = countRuns(tallies, catalog.Held, time.Time{})
	if a.Held.Items, err = v.newest(data.Filter{State: catalog.Held}, min(a.Held.Count, mostConcerns)); err != nil {
		return a, err
	}
	if a.Failed, err = v.failures(tallies); err != nil {
		return a, err
	}
	late, err := v.db.LateTasks(v.Context(), v.now())
	a.Late = firstConcerns(late)
	return a, err
}

// countRuns counts the activities of a state, from the start of a time's day on.
func countRuns(tallies []data.Tally, state catalog.State, since time.Time) (n int64) {
	for _, t := range tallies {
		if t.State == state && !t.Day.Before(startOfDay(since)) {
			n += t.Runs
		}
	}
	return n
}

func startOfDay(at time.Time) time.Time { return at.UTC().Truncate(24 * time.Hour) }

// newest lists activities of which it is known that there are n, so that the search ends at the last of them.
func (v *visit) newest(f data.Filter, n int64) ([]data.Activity, error) {
	if n == 0 {
		return nil, nil
	}
	f.Limit = int(n)
	return v.db.Activities(v.Context(), f)
}

// failures lists the last run of each task that is failing, and then the recent failures that are no task's.
func (v *visit) failures(tallies []data.Tally) (c concerns[data.Activity], err error) {
	tasks, err := v.db.Tasks(v.Context())
	if err != nil {
		return c, err
	}
	failing := firstConcerns(slices.DeleteFunc(slices.Clone(tasks), func(t data.Task) bool { return t.LastState != catalog.Failed }))
	c.Count = failing.Count
	for _, t := range failing.Items {
		runs, err := v.db.Runs(v.Context(), t, data.Filter{State: catalog.Failed, Limit: 1})
		if err != nil {
			return c, err
		}
		if len(runs) == 0 { // the user may use the task, and not see others' runs of it
			runs = []data.Activity{{Activity: catalog.Activity{Task: t.Name}}}
		}
		c.Items = append(c.Items, runs...)
	}

	since := v.now().Add(-failureLife)
	recent, err := v.newest(data.Filter{State: catalog.Failed}, countRuns(tallies, catalog.Failed, since))
	recent = slices.DeleteFunc(recent, func(a data.Activity) bool {
		return a.StartedAt.Before(since) || a.TaskID != 0 && slices.ContainsFunc(tasks, func(t data.Task) bool { return t.ID == a.TaskID })
	})
	c.Items, c.Count = firstConcerns(append(c.Items, recent...)).Items, c.Count+int64(len(recent))
	return c, err
}
