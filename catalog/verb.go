package catalog

// A Verb is something that a user can do to an activity.
type Verb string

// The verbs.
const (
	ToCancel  Verb = "CANCEL"
	ToApprove Verb = "APPROVE"
	ToUndo    Verb = "UNDO"
	ToCorrect Verb = "CORRECT"
)
