package catalog

import "strings"

// An Origin says where an activity's rejects and messages got their values, and
// so what it takes to read them.
type Origin struct {
	// Private is set for what only its user had: an upload, a statement's own
	// values, a temporary table.
	Private bool `json:"private,omitempty"`
	// Connection is set for a connection, and for the server's own files.
	Connection bool `json:"connection,omitempty"`
	// Connections has, by ID, the rights that were used on each. The server's own files are 0.
	Connections map[int64]Rights `json:"connections,omitempty"`
	// Objects is the tables and views that were read.
	Objects []Object `json:"objects,omitempty"`
	// Screened has, by the ID of a table, the user through whose row policies and masks it was read.
	Screened map[int64]Identity `json:"screened,omitempty"`
	// Cells has, by its index among the activity's Fields, each source field that
	// fills one of the table's unchanged, and the ID of that one.
	Cells map[int]int `json:"cells,omitempty"`
}

// An Object names one table or view, and no later one of the same name.
type Object struct {
	Name Name  `json:"name"`
	ID   int64 `json:"id"`
}

// Tell adds a sentence to the activity's message, for all who see the activity.
func (a *Activity) Tell(sentence string) {
	a.Confide(sentence)
	a.Summary = strings.TrimPrefix(a.Summary+". "+sentence, ". ")
}

// Confide adds a sentence to the activity's message, for those who may read its source.
func (a *Activity) Confide(sentence string) {
	a.Message = strings.TrimPrefix(a.Message+". "+sentence, ". ")
}

// Discreet returns the activity's message as far as it tells nothing of the
// source. A failure of which nothing can be told gets the words that are given.
func (a *Activity) Discreet(otherwise string) string {
	switch {
	case a.Summary != "":
		return a.Summary
	case a.State == Canceled, a.Operation == Undo:
		return a.Message
	case a.State == Failed:
		return otherwise
	}
	return ""
}

// Expire takes out all that the activity quotes of its source.
func (a *Activity) Expire() {
	a.Summary = a.Discreet("the cause is no longer kept")
	a.Message, a.Fields, a.Spellings, a.Expired = a.Summary, nil, nil, true
}
