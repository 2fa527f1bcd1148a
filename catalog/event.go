package catalog

import "time"

// An Action is what an Event records. Its spelling is part of the data format.
type Action string

// The actions.
const (
	Created           Action = "CREATE"
	Altered           Action = "ALTER"
	Renamed           Action = "RENAME"
	Dropped           Action = "DROP"
	Undropped         Action = "UNDROP"
	Purged            Action = "PURGE"
	Granted           Action = "GRANT"
	Revoked           Action = "REVOKE"
	Approved          Action = "APPROVE"
	Exported          Action = "EXPORT"
	Erased            Action = "ERASE"
	BackedUp          Action = "BACKUP"
	DownloadedRejects Action = "DOWNLOAD REJECTS"
	FailedLogin       Action = "FAILED LOGIN"
)

// An Event is the record of who did what to which object. It holds names, and never a secret or a value.
type Event struct {
	ID     int64     `json:"id"`
	At     time.Time `json:"at"`
	User   string    `json:"user,omitempty"` // empty for Prism itself
	Action Action    `json:"action"`
	Object Subject   `json:"object,omitzero"`
	// Table is the table or view that the object is or belongs to. Its owners see the event.
	Table    Object `json:"table,omitzero"`
	Activity int64  `json:"activity,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

// A Subject is what an event is about.
type Subject struct {
	// Type is spelled as in SQL.
	Type string `json:"type"`
	Name Name   `json:"name"`
}

// EventOf returns the event of an action on one of the tables of an activity.
func EventOf(action Action, activity int64, table Object) Event {
	e := Event{Action: action, Activity: activity}
	if table.ID != 0 {
		e.Object, e.Table = Subject{"TABLE", table.Name}, table
	}
	return e
}

// Target is the activity's table.
func (a *Activity) Target() Object { return Object{Name: a.Table, ID: a.TableID} }

// Events returns those that the end of the activity makes.
func (a *Activity) Events() []Event {
	var events []Event
	add := func(action Action, user string, table Object, detail string) {
		e := EventOf(action, a.ID, table)
		e.User, e.Detail = user, detail
		events = append(events, e)
	}
	switch {
	case a.DryRun:
	case a.ApprovedBy != "":
		add(Approved, a.ApprovedBy, a.Target(), "")
	case a.Operation == Erase:
		add(Erased, a.User, a.Target(), "")
	case a.Operation == Export: // one that has failed may have sent rows too
		for _, table := range a.Exported {
			add(Exported, a.User, table, string(a.State))
		}
		if len(a.Exported) == 0 {
			add(Exported, a.User, Object{}, string(a.State))
		}
	}
	return events
}
