package catalog

import "time"

// A Tally sums the activities that started on one day, in UTC, and are in one state.
type Tally struct {
	Day                     time.Time
	State                   State
	Runs, Changed, Rejected int64
	// Uncounted is how many of the Runs have their counts hidden, and so add nothing to the sums of rows.
	Uncounted int64
}

// Tallies has a Tally for each day and state. Dry runs are left out.
type Tallies map[tallyKey]Tally

type tallyKey struct {
	day   int64
	state State
}

// Add counts an activity.
func (t Tallies) Add(a *Activity) { t.count(a, 1) }

// Remove takes back an Add.
func (t Tallies) Remove(a *Activity) { t.count(a, -1) }

func (t Tallies) count(a *Activity, times int64) {
	if a.DryRun {
		return
	}
	day := a.StartedAt.UTC().Truncate(24 * time.Hour)
	key := tallyKey{day.Unix(), a.State}
	sum := t[key]
	sum = Tally{day, a.State, sum.Runs + times, sum.Changed + times*a.Counts.Changed(), sum.Rejected + times*a.Counts.Rejected, sum.Uncounted}
	if a.Uncounted {
		sum.Uncounted += times
	}
	t[key] = sum
	if sum.Runs == 0 && sum.Changed == 0 && sum.Rejected == 0 {
		delete(t, key)
	}
}
