package catalog

import (
	"bytes"
	"fmt"
	"time"
)

// A State is how far an activity has come.
type State string

// The states of an activity.
const (
	Queued     State = "Queued"
	Processing State = "Processing"
	Success    State = "Success"
	Warning    State = "Warning" // loaded, and some rows rejected
	Held       State = "Held"    // not loaded until it is approved
	Failed     State = "Failed"
	Canceled   State = "Canceled"
)

// Succeeded reports whether the activity ran to its end.
func (s State) Succeeded() bool { return s == Success || s == Warning }

// Ended reports whether the activity has come to an end of any kind.
func (s State) Ended() bool { return s != Queued && s != Processing }

// Counts accounts for the rows of an activity.
type Counts struct {
	Read      int64 `json:"read,omitempty"`
	Inserted  int64 `json:"inserted,omitempty"`
	Updated   int64 `json:"updated,omitempty"`
	Unchanged int64 `json:"unchanged,omitempty"`
	Deleted   int64 `json:"deleted,omitempty"`
	Skipped   int64 `json:"skipped,omitempty"`
	Rejected  int64 `json:"rejected,omitempty"`
}

// Changed is the number of rows that were inserted, updated or deleted.
func (c Counts) Changed() int64 { return c.Inserted + c.Updated + c.Deleted }

// An Activity is the record of one change to a table's rows, or of an attempt.
type Activity struct {
	ID        int64     `json:"id"`
	State     State     `json:"state"`
	Counts    Counts    `json:"counts"`
	Message   string    `json:"message,omitempty"`
	Table     Name      `json:"table"`
	Task      Name      `json:"task,omitzero"`
	Operation Operation `json:"operation"`
	Source    string    `json:"source"`
	User      string    `json:"user"`
	UserID    int64     `json:"user_id,omitempty"`
	Label     string    `json:"label,omitempty"`
	DryRun    bool      `json:"dry_run,omitempty"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	Progress  float64   `json:"-"` // from 0 to 1

	// Uncounted says that its Counts are left out, for a reader whom a row policy binds.
	Uncounted bool `json:"-"`

	// Undoes and UndoneBy link an undo and the activity that it took back.
	Undoes   int64 `json:"undoes,omitempty"`
	UndoneBy int64 `json:"undone_by,omitempty"`

	// YieldedTo has the earlier activities whose newer changes made it skip rows, by SEQUENCE BY.
	YieldedTo []int64 `json:"yielded_to,omitempty"`

	TableID int64 `json:"table_id"`
	// Version is the table version that it made, or 0 if it changed no row.
	Version int64 `json:"version,omitempty"`
	// Commit orders activities by when they took effect, as IDs do not.
	Commit int64 `json:"commit,omitempty"`

	// Change, Fields and Spellings are kept for the error file and its correction.
	Change    *Change           `json:"change,omitempty"`
	Fields    []SourceField     `json:"fields,omitempty"`
	Spellings map[string]string `json:"habits,omitempty"` // how each field was found to be spelled

	// Parameters is the values that its task was given, and Due the time for which a schedule started it.
	Parameters Values    `json:"parameters,omitempty"`
	Due        time.Time `json:"due,omitzero"`
	// Files is a digest of the files that it read.
	Files string `json:"files,omitempty"`
	// FileNames names the first of those, and FileCount counts them all.
	FileNames []string `json:"file_names,omitempty"`
	FileCount int      `json:"file_count,omitempty"`
	// Allows is what the user who is shown the activity may do to it.
	Allows []Verb `json:"-"`
	// Feed is what its task knows of its source, once it stands.
	Feed *Feed `json:"feed,omitempty"`
	// Sample says that it is a dry run whose Feed a task has been given.
	Sample bool `json:"sample,omitempty"`
	// AuditsPassed names the audits that found nothing when it was held, and that its approval therefore runs again.
	AuditsPassed []string `json:"audits_passed,omitempty"`
	// ApprovedBy names the user who let a held run commit.
	ApprovedBy string `json:"approved_by,omitempty"`

	Lineage int64 `json:"lineage,omitempty"` // of its task
	TaskID  int64 `json:"task_id,omitempty"`
	Turn    *Turn `json:"turn,omitempty"` // of a run in a chain
	Mark    *Mark `json:"mark,omitempty"`
	// Basis is what its Mark rests on.
	Basis *Basis `json:"basis,omitempty"`
	// Exported is the tables and views that an export has read, however indirectly. Its events keep them.
	Exported []Object `json:"-"`
	// Sent is where the next run of an export of changes starts.
	Sent *Sent `json:"sent,omitempty"`
	// Idle says that it found nothing new to load.
	Idle bool `json:"idle,omitempty"`
	// Repeated says that it is the answer to a later run, which its label has stopped.
	Repeated bool `json:"-"`

	// Corrects and Corrections link an activity and those that have loaded its mended rejects.
	Corrects    int64        `json:"corrects,omitempty"`
	Corrections []Correction `json:"corrections,omitempty"`

	// ErasedRejects is how many of its rejects an ERASE has removed.
	ErasedRejects int64 `json:"erased_rejects,omitempty"`

	// Summary is as much of Message as tells nothing of the source.
	Summary string  `json:"summary,omitempty"`
	Origin  *Origin `json:"origin,omitempty"`
	// Expired says that what it quoted of its source has gone, with its rejects.
	Expired bool `json:"expired,omitempty"`
}

// Of makes the activity one of a task's.
func (a *Activity) Of(task *Task) { a.Task, a.TaskID, a.Lineage = task.Name, task.ID, task.Lineage }

// StartedBy is the user whose activity it is.
func (a *Activity) StartedBy() Identity { return Identity{a.User, a.UserID} }

// Stands reports whether the activity took effect and has not been undone.
func (a *Activity) Stands() bool { return a.State.Succeeded() && !a.DryRun && a.UndoneBy == 0 }

// A Mark is the value of a source field from which an incremental run reads.
type Mark struct {
	Field string `json:"field"`
	Type  Type   `json:"type"`
	Text  string `json:"text"`
}

// A Basis is what gives a mark its meaning, beside the task itself.
type Basis struct {
	// Connections and Definitions are digests of where the source's connections
	// point, and of the tables and views that it reads.
	Connections string `json:"connections"`
	Definitions string `json:"definitions"`
	Filled      []int  `json:"filled"` // the IDs of the fields that get values
}

// A Reject is a source row that was not loaded.
type Reject struct {
	Position int64 // orders the rejects of one activity
	Code     Reason
	Message  string
	File     string
	Line     int64
	Values   []*string // as sent; nil is NULL

	// Field is the first that has a bad value, and Problem what is wrong with it. Neither is kept.
	Field, Problem string
}

// RejectValues copies a row's cells, of which only NULL is nil, into the Values of a Reject.
func RejectValues(cells [][]byte) []*string {
	rest, texts, values := string(bytes.Join(cells, nil)), make([]string, len(cells)), make([]*string, len(cells))
	for i, cell := range cells {
		if cell != nil {
			texts[i], rest = rest[:len(cell)], rest[len(cell):]
			values[i] = &texts[i]
		}
	}
	return values
}

// Place words where a row of a source is. A query's rows have no file.
func Place(file string, line int64) string {
	if file == "" {
		return fmt.Sprint("row ", line)
	}
	return fmt.Sprintf("line %d of %s", line, file)
}
