package catalog

// A Connection is an outside service. Its options may hold secrets.
type Connection struct {
	Name    string
	Type    string // as SQL spells it, in upper case
	Options []Option
}
