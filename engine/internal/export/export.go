// Package export writes the rows of a table or a query to a file. It reads
// through the gate, in one transaction, and takes no table's lock.
//
// The file appears first, and the activity is committed after it. A crash between
// the two leaves a whole file and a failed run, so that changes are sent again and never lost.
package export

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// An Export is a request whose change has a destination.
type Export struct {
	*job.Request
	Tx    *access.Tx
	SQL   job.SQL
	Saved *catalog.Task // nil for one that is no task's
}

// A file is what an export is to write.
type file struct {
	*connectors.Output
	name  string
	store *connectors.Service // nil unless it goes through a connection
}

// Check reports what is wrong with an export's file, or with its user's right to put it there.
func Check(tx *access.Tx, c *catalog.Change) error {
	_, err := fileOf(tx, c, tx.DB.Now())
	return err
}

func fileOf(tx *access.Tx, c *catalog.Change, at time.Time) (f file, err error) {
	if err := tx.RequireSource(c); err != nil {
		return f, err
	}
	if f.name, err = c.To.Name(c.Parameters, at); err != nil {
		return f, err
	}
	if c.To.Kind == catalog.ConnectionSource {
		if f.store, err = connection.Service(tx, c.To.Connection, catalog.MayWrite); err != nil {
			return f, err
		}
		if err := f.store.CheckWritable(); err != nil {
			return f, err
		}
	}
	// The name as it was written gives the format, so that no parameter's value can.
	if f.Output, err = connectors.ParseOutput(c.To.File, c.Options, f.store); err != nil || f.DateFormat == "" {
		return f, err
	}
	speller, err := value.NewSpeller(f.DateFormat)
	if err != nil {
		return f, err
	}
	f.SpellTime = speller.Append
	return f, nil
}

// Review plans the export's source, so that its tables count among what the transaction reads.
func (e Export) Review(ctx context.Context) error {
	if e.Change.To.Kind == catalog.LocalFile {
		return catalog.Invalid.Errorf("a LOCAL FILE goes to a client, and a task has none; export TO FILE or TO CONNECTION")
	}
	_, err := e.plan(ctx, nil)
	return err
}

// Do writes the file, and fills in the activity. The transaction must be open.
func (e Export) Do(ctx context.Context, a *catalog.Activity) error {
	defer func() { a.Origin = e.Tx.Origin(&e.Change) }()
	f, err := fileOf(e.Tx, &e.Change, e.timeOf(a))
	if err != nil {
		return err
	}
	a.Source = e.Change.ExportName(f.name)
	last, err := e.lastSent(ctx)
	if err != nil {
		return err
	}
	from, err := e.plan(ctx, last)
	if err != nil {
		return err
	}
	var written connectors.Written
	err = e.deliver(ctx, f, func(w io.Writer) error {
		rows, err := from.open()
		if err != nil {
			return err
		}
		defer rows.Close()
		if written, err = f.Write(ctx, w, from.fields, rows); err != nil {
			return err
		}
		if e.Expect != nil && *e.Expect != written.Rows {
			return catalog.BadSource.Errorf("there are %d rows, and EXPECT says %d", written.Rows, *e.Expect)
		}
		return nil
	})
	a.Counts.Read = written.Rows
	if err != nil {
		return catalog.ServiceFailed.Default(fmt.Errorf("%s: %w", f.name, err))
	}
	a.State, a.Sent = catalog.Success, from.sent
	if !e.DryRun {
		a.Confide("Wrote " + f.name)
	}
	if written.Guarded > 0 {
		a.Tell(fmt.Sprintf("Cells with an apostrophe before them, since a spreadsheet would run them: %d; exact = true leaves them as they are", written.Guarded))
	}
	return nil
}

// timeOf is the time that names a run's file: when it was due, in the zone of its schedule.
func (e Export) timeOf(a *catalog.Activity) time.Time {
	at := a.StartedAt
	if !a.Due.IsZero() {
		at = a.Due
	}
	if e.Saved != nil && e.Saved.Schedule != nil {
		if zone, err := time.LoadLocation(e.Saved.Schedule.TimeZone); err == nil { // as it was when the task was saved
			return at.In(zone)
		}
	}
	return at.UTC()
}
