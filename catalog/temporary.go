package catalog

import (
	"fmt"
	"strings"
)

// sessionMark starts the database of a temporary table, so that no client can spell that.
const sessionMark = "\x00"

// InSession returns the name under which a session keeps its temporary table of this name.
func (n Name) InSession(session uint32) Name {
	return Name{Database: fmt.Sprintf("%s%d %s", sessionMark, session, n.Database), Name: n.Name}
}

// IsTemporary reports whether InSession has made the name.
func (n Name) IsTemporary() bool { return strings.HasPrefix(n.Database, sessionMark) }

// Spelled returns the name as a client knows it, which for a temporary table is without its session.
func (n Name) Spelled() Name {
	if n.IsTemporary() {
		_, n.Database, _ = strings.Cut(n.Database, " ")
	}
	return n
}
