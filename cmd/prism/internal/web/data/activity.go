package data

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// An Activity is a row of prism_system.activities.
type Activity struct{ catalog.Activity }

// Running reports whether the activity has yet to end.
func (a Activity) Running() bool { return !a.State.Ended() }

// May reports whether the user may do something to the activity as it now is.
func (a Activity) May(verb catalog.Verb) bool { return slices.Contains(a.Allows, verb) }

func readActivity(r row) Activity {
	a := Activity{catalog.Activity{
		ID: r.int("activity_id"), State: catalog.State(r.text("state")), Message: r.text("message"),
		Counts: catalog.Counts{
			Read: r.int("rows_read"), Inserted: r.int("rows_inserted"), Updated: r.int("rows_updated"), Unchanged: r.int("rows_unchanged"),
			Deleted: r.int("rows_deleted"), Skipped: r.int("rows_skipped"), Rejected: r.int("rows_rejected"),
		},
		Uncounted: r.text("rows_read") == "",
		Table:     r.name("table_name"), Task: catalog.Name{Database: r.text("task_database"), Name: r.text("task_name")}, TaskID: r.int("task_id"),
		Operation: catalog.Operation(r.text("operation")),
		Source:    r.text("source"), User: r.text("user_name"), StartedAt: r.time("started_at"), EndedAt: r.time("ended_at"),
		Progress: r.float("progress"), Label: r.text("label"), DryRun: r.int("dry_run") != 0, UndoneBy: r.int("undone_by"),
		FileNames: jsonList[string](r, "files"), FileCount: int(r.int("file_count")), ApprovedBy: r.text("approved_by"),
		Corrects: r.int("corrects"), Corrections: jsonList[catalog.Correction](r, "corrections"), Allows: jsonList[catalog.Verb](r, "allows"),
	}}
	if r.cell("rejects_open") != nil { // a reject that is neither open nor corrected has been erased
		a.ErasedRejects = a.OpenRejects() - r.int("rejects_open")
	}
	return a
}

func jsonList[T any](r row, column string) (items []T) {
	_ = json.Unmarshal([]byte(r.text(column)), &items) // which fails for NULL, the empty list
	return items
}

// Activities lists those that are running, and then the others, newest first.
func (c *Conn) Activities(ctx context.Context, f Filter) ([]Activity, error) {
	return list(ctx, c, fmt.Sprintf("SELECT *%s LIMIT %d OFFSET %d", f.where(), f.Limit, f.Skip), readActivity)
}

// ActivityID reads an id from a path.
func ActivityID(text string) (int64, error) {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil && id > 0 {
		return id, nil
	}
	return 0, NotFound("activity")
}

// Activity finds an activity.
func (c *Conn) Activity(ctx context.Context, id int64) (Activity, error) {
	return first(ctx, c, "activity", fmt.Sprintf("SELECT * FROM prism_system.activities WHERE activity_id = %d LIMIT 1", id), readActivity)
}

// Outcome returns an activity's state, counts and message alone, which takes no search.
func (c *Conn) Outcome(ctx context.Context, id int64) (Activity, error) {
	return c.Act(ctx, fmt.Sprint("SHOW ACTIVITY ", id))
}

// Act runs a statement that answers with the outcome of an activity.
func (c *Conn) Act(ctx context.Context, statement string) (Activity, error) {
	return first(ctx, c, "activity", statement, readActivity)
}

// RunTask starts a task, with the files of a container unless that is empty.
func (c *Conn) RunTask(ctx context.Context, task Task, container string, values catalog.Values) (Activity, error) {
	statement := "RUN DATA CHANGE TASK " + Quote(task.Name)
	if container != "" {
		statement += " WITH FILE CONTAINER " + script.Name(container)
	} else if task.TakesUpload() {
		return Activity{}, Invalid("fileContainerWid", "task %s takes its files at each run, and none were given", task.Name.Name)
	}
	if len(values) > 0 {
		statement += " " + script.Using(values)
	}
	defer c.Close() // the driver hangs up if it is asked for a LOCAL FILE
	return c.Act(ctx, statement+" ASYNC")
}

// TakesUpload reports whether the task is known to need files from whoever runs it.
func (t Task) TakesUpload() bool {
	return t.Source == string(catalog.Upload) || strings.HasPrefix(t.Source, string(catalog.LocalFile))
}

// A Tally sums the activities that started on one day and are in one state.
type Tally struct {
	Day                     time.Time
	State                   catalog.State
	Runs, Changed, Rejected int64
	// Uncounted is how many of the Runs are not in the sums of rows, since a row policy hides their counts.
	Uncounted int64
}

// Tallies sums the activities of each day, without dry runs.
func (c *Conn) Tallies(ctx context.Context) ([]Tally, error) {
	return list(ctx, c, "SELECT * FROM prism_system.activity_days", func(r row) Tally {
		day, _ := time.Parse(time.DateOnly, r.text("day")) // which is never NULL
		return Tally{day, catalog.State(r.text("state")), r.int("runs"), r.int("rows_changed"), r.int("rows_rejected"), r.int("runs_uncounted")}
	})
}
