package schema

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Programs depend on these columns: add to the end of a report, and rename none.

// Activity is the row that a run returns.
func Activity() Report[*catalog.Activity] {
	type a = *catalog.Activity
	return Report[a]{
		Int("activity_id", func(a a) int64 { return a.ID }),
		Text("state", func(a a) string { return string(a.State) }),
		count("rows_read", func(a a) int64 { return a.Counts.Read }),
		count("rows_inserted", func(a a) int64 { return a.Counts.Inserted }),
		count("rows_updated", func(a a) int64 { return a.Counts.Updated }),
		count("rows_unchanged", func(a a) int64 { return a.Counts.Unchanged }),
		count("rows_deleted", func(a a) int64 { return a.Counts.Deleted }),
		count("rows_skipped", func(a a) int64 { return a.Counts.Skipped }),
		count("rows_rejected", func(a a) int64 { return a.Counts.Rejected }),
		Optional("message", func(a a) *string { return &a.Message }),
	}
}

// count is a column of one of an activity's counts, which a row policy may hide.
func count(name string, value func(*catalog.Activity) int64) Column[*catalog.Activity] {
	return column(name, types.Int64, func(a *catalog.Activity) (int64, bool) { return value(a), !a.Uncounted })
}

func activityDetails() Report[*catalog.Activity] {
	type a = *catalog.Activity
	return append(Activity(),
		Text("database_name", func(a a) string { return a.Table.Spelled().Database }),
		Text("table_name", func(a a) string { return a.Table.Name }),
		Text("task_name", func(a a) string { return a.Task.Name }),
		Text("operation", func(a a) string { return string(a.Operation) }),
		Text("source", func(a a) string { return a.Source }),
		Text("user_name", func(a a) string { return a.User }),
		instant("started_at", func(a a) time.Time { return a.StartedAt }),
		instant("ended_at", func(a a) time.Time { return a.EndedAt }),
		column("progress", types.Float64, func(a a) (float64, bool) {
			if a.State.Succeeded() {
				return 1, true
			}
			return a.Progress, true
		}),
		Text("label", func(a a) string { return a.Label }),
		boolean("dry_run", func(a a) bool { return a.DryRun }),
		id("undone_by", func(a a) int64 { return a.UndoneBy }),
		Text("task_database", func(a a) string { return a.Task.Database }),
		id("table_id", func(a a) int64 { return a.TableID }),
		id("task_id", func(a a) int64 { return a.TaskID }),
		count("rejects_open", (*catalog.Activity).OpenRejects),
		id("corrects", func(a a) int64 { return a.Corrects }),
		id("parent_activity_id", func(a a) int64 { return a.Turn.Parent() }),
		Text("parameters", func(a a) string { return a.Parameters.JSON() }),
		Text("approved_by", func(a a) string { return a.ApprovedBy }),
		jsonList("files", func(a a) []string { return a.FileNames }),
		id("file_count", func(a a) int64 { return int64(a.FileCount) }),
		jsonList("corrections", func(a a) []catalog.Correction { return a.Corrections }),
		jsonList("allows", func(a a) []catalog.Verb { return a.Allows }),
	)
}

func loadedFiles() Report[catalog.LoadedFile] {
	type f = catalog.LoadedFile
	return Report[f]{
		Int("activity_id", func(f f) int64 { return f.Activity }),
		Text("file_name", func(f f) string { return f.Name }),
		Int("size", func(f f) int64 { return f.Size }),
	}
}

// Connections is the report of connections, which has no secret.
func Connections() Report[catalog.Connection] {
	return Report[catalog.Connection]{
		Text("connection_name", func(c catalog.Connection) string { return c.Name }),
		Text("type", func(c catalog.Connection) string { return c.Type }),
	}
}

func users() Report[*catalog.Account] {
	type a = *catalog.Account
	return Report[a]{
		Text("user_name", func(a a) string { return a.Name }),
		boolean("is_role", func(a a) bool { return a.IsRole }),
		Text("roles", func(a a) string { return strings.Join(a.Roles, ", ") }),
	}
}

type tableRow struct {
	*catalog.Table
	rows       int64
	counted    bool
	restricted bool
}

func listTables(tx *engine.Tx) (list []tableRow) {
	for _, t := range tx.Catalog().Tables() {
		if t.Dataset == nil {
			count, counted := tx.Read().Count(t)
			list = append(list, tableRow{t, count, counted, tx.Catalog().Binds(t)})
		}
	}
	return list
}

func tables() Report[tableRow] {
	type t = tableRow
	return Report[t]{
		Text("database_name", func(t t) string { return t.Name.Database }),
		Text("table_name", func(t t) string { return t.Name.Name }),
		Text("display_name", t.Label),
		Text("external_id", func(t t) string { return strings.Join(t.ExternalID, ", ") }),
		column("row_count", types.Int64, func(t t) (int64, bool) { return t.rows, t.counted }),
		Int("retain_days", func(t t) int64 { return int64(t.RetainDays) }),
		Int("table_id", func(t t) int64 { return t.ID }),
		Text("api_name", t.API),
		Text("created_by", func(t t) string { return t.Created.User }),
		instant("created_at", func(t t) time.Time { return t.Created.At }),
		Text("updated_by", func(t t) string { return t.Updated.User }),
		instant("updated_at", func(t t) time.Time { return t.Updated.At }),
		boolean("read_only", func(t t) bool { return t.CheckWritable() != nil }),
		boolean("restricted", func(t t) bool { return t.restricted }),
	}
}

type fieldRow struct {
	catalog.Field
	table   *catalog.Table
	ordinal int
}

func listFields(tx *engine.Tx) (list []fieldRow) {
	for _, t := range tx.Catalog().Tables() {
		for i, f := range t.Fields {
			list = append(list, fieldRow{f, t, i + 1})
		}
	}
	return list
}

func fields() Report[fieldRow] {
	type f = fieldRow
	return Report[f]{
		Text("database_name", func(f f) string { return f.table.Name.Database }),
		Text("table_name", func(f f) string { return f.table.Name.Name }),
		Text("field_name", func(f f) string { return f.Name }),
		Text("display_name", f.Label),
		Int("ordinal", func(f f) int64 { return int64(f.ordinal) }),
		Text("type", func(f f) string { return f.Type.String() }),
		Text("format", func(f f) string { return f.Format }),
		boolean("required", func(f f) bool { return f.Required }),
		boolean("external_id", func(f f) bool { return f.table.InKey(f.Field) }),
		Optional("default_value", func(f f) *string { return syntax.ShownDefault(f.Field) }),
		Text("api_name", f.API),
	}
}

// A Task is a task with its status.
type Task struct {
	*catalog.Task
	last              catalog.State
	lastSuccess, next time.Time
	mark              *catalog.Mark
	waitsFor          string
	deadline          time.Time
}

// ListTasks lists the tasks of every database. The transaction must be open.
func ListTasks(ctx context.Context, tx *engine.Tx) (list []Task, err error) {
	for _, task := range tx.Catalog().Tasks() {
		t := Task{Task: task}
		t.last, t.lastSuccess, t.next = tx.Tasks().Status(task)
		t.waitsFor, t.deadline = tx.Tasks().WaitsFor(task), tx.Tasks().Deadline(task)
		if t.mark, err = tx.Tasks().Mark(ctx, task); err != nil {
			return nil, err
		}
		list = append(list, t)
	}
	return list, nil
}

// Tasks is the report of tasks.
func Tasks() Report[Task] {
	return Report[Task]{
		Text("task_name", func(t Task) string { return t.Name.Name }),
		Text("database_name", func(t Task) string { return t.Name.Database }),
		Text("display_name", Task.Label),
		Text("operation", func(t Task) string { return string(t.Change.Operation) }),
		Text("table_name", func(t Task) string { return t.Change.Target.Name }),
		Text("source", func(t Task) string { return syntax.FormatSource(t.Change.Source, t.Name.Database) }),
		Text("schedule", func(t Task) string { return syntax.FormatSchedule(t.Task) }),
		boolean("suspended", func(t Task) bool { return t.Suspended }),
		Text("last_state", func(t Task) string { return string(t.last) }),
		instant("last_success_at", func(t Task) time.Time { return t.lastSuccess }),
		instant("next_run_at", func(t Task) time.Time { return t.next }),
		Int("task_id", func(t Task) int64 { return t.ID }),
		Optional("mark", func(t Task) *string {
			if t.mark == nil {
				return nil
			}
			return &t.mark.Text
		}),
		Text("waiting_for", func(t Task) string { return t.waitsFor }),
		instant("expected_by", func(t Task) time.Time { return t.deadline }),
	}
}

// A Dataset is a base or derived dataset.
type Dataset struct {
	Name                catalog.Name
	label, kind, source string
	snapshots           []catalog.Name
}

// ListDatasets lists the datasets of every database.
func ListDatasets(tx *engine.Tx) (list []Dataset) {
	for _, t := range tx.Catalog().Tables() {
		if t.Dataset != nil {
			list = append(list, Dataset{t.Name, t.Label(), "base", syntax.FormatSource(tx.Catalog().ShownSource(t), t.Name.Database), tx.Catalog().Snapshots(t.Name)})
		}
	}
	for _, v := range tx.Catalog().Views() {
		if v.IsDataset {
			list = append(list, Dataset{v.Name, v.Label(), "derived", syntax.PlainView(tx.Catalog().Shown(v)).Select, tx.Catalog().Snapshots(v.Name)})
		}
	}
	slices.SortFunc(list, func(a, b Dataset) int { return strings.Compare(a.Name.Key(), b.Name.Key()) })
	return list
}

// Datasets is the report of datasets.
func Datasets() Report[Dataset] {
	return Report[Dataset]{
		Text("dataset_name", func(d Dataset) string { return d.Name.Name }),
		Text("database_name", func(d Dataset) string { return d.Name.Database }),
		Text("display_name", func(d Dataset) string { return d.label }),
		Text("kind", func(d Dataset) string { return d.kind }),
		Text("source", func(d Dataset) string { return d.source }),
		Text("published_as", func(d Dataset) string {
			names := make([]string, len(d.snapshots))
			for i, name := range d.snapshots {
				names[i] = name.Name
			}
			return strings.Join(names, ", ")
		}),
	}
}
