package load

import (
	"fmt"

	"github.com/prism/prism/catalog"
)

// defaultMaxErrors is how many rows a run may reject unless MAX ERRORS says.
const defaultMaxErrors = 10_000

// rejectWithin keeps a bad row, and ends the load as soon as it has too many.
func (l *Load) rejectWithin(maxErrors *catalog.Limit, bad catalog.Reject) error {
	n, err := l.reject(bad)
	limit := catalog.Limit{Value: defaultMaxErrors}
	if maxErrors != nil {
		limit = *maxErrors
	}
	if err == nil && !limit.Percent && limit.Passed(n, 0) {
		return l.tooMany("more rows were rejected than MAX ERRORS %s allows", limit)
	}
	return err
}

// Unrecorded tells the load that it leaves no activity, so that its failure refers to none.
func (l *Load) Unrecorded() { l.unrecorded = true }

// tooMany is the failure of a run for its rejects, with one of them to go on.
func (l *Load) tooMany(format string, args ...any) error {
	bad, problem := l.example.Load(), fmt.Sprintf(format, args...)
	advice := fmt.Sprint("see SHOW REJECTED ROWS FOR ACTIVITY ", l.activity.ID)
	if l.unrecorded {
		advice = "a DRY RUN keeps the rejected rows"
	}
	return &Refusal{Summary: problem + "; " + advice, error: catalog.OverLimit.Errorf("%s (%s: %s); %s", problem, catalog.Place(bad.File, bad.Line), bad.Message, advice)}
}

// A Refusal is a failure of which something can be said to those who may not read the source.
type Refusal struct {
	error
	Summary string
}

func (r *Refusal) Unwrap() error { return r.error }

func errEmpty() error {
	return Refuse(catalog.BadSource, "the source has no rows, so the table would be emptied; if that is meant, add ALLOW EMPTY")
}

// Refuse returns a failure that tells nothing of the source.
func Refuse(reason catalog.Reason, format string, args ...any) error {
	err := reason.Errorf(format, args...)
	return &Refusal{err, err.Error()}
}

// Counts is the check that fails a run whose totals say that its source is not
// what was meant. Unless expect is nil, the source must have so many rows.
func Counts(c *catalog.Change, expect *int64) Check {
	return func(l *Load) error {
		read, rejected := l.activity.Counts.Read, l.activity.Counts.Rejected
		isSnapshot, sent := c.IsSnapshot() && !l.partial, read
		if c.SkipWhen != "" && l.validator != nil { // the rest go by the rows that were meant to be loaded
			read -= l.validator.Spared()
		}
		switch {
		case l.validator == nil && l.adopted == nil && l.reading == nil: // there was nothing new to read
		case expect != nil && *expect != sent:
			return Refuse(catalog.BadSource, "the source has %d rows, and EXPECT says %d", sent, *expect)
		case read == 0 && sent > 0 && isSnapshot && !c.AllowEmpty:
			return Refuse(catalog.BadSource, "SKIP WHEN leaves out every row, so the table would be emptied; if that is meant, add ALLOW EMPTY")
		case read == 0 && isSnapshot && !c.AllowEmpty:
			return errEmpty()
		case c.MaxErrors != nil && c.MaxErrors.Passed(rejected, read):
			return l.tooMany("%d of %d rows were rejected, which is past MAX ERRORS %s", rejected, read, c.MaxErrors)
		case read > 0 && rejected == read:
			return l.tooMany("every row was rejected")
		case c.MaxErrors == nil && isSnapshot && 2*rejected > read:
			return l.tooMany("%d of %d rows were rejected, and without MAX ERRORS a run that removes rows allows half", rejected, read)
		}
		return nil
	}
}
