package access

import (
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// onConnection is the rights on the connection that has an ID. The domain gives
// them all, and alone gives any for 0, which also stands for the server's own files.
func (h holder) onConnection(id int64) catalog.Rights {
	if h.has(catalog.ManageConnections) {
		return catalog.ConnectionRights
	}
	return h.on(id, "") & catalog.ConnectionRights
}

// connectionID is 0 for a name that no connection has.
func connectionID(definitions *state.Snapshot, name string) int64 {
	if c := definitions.Connections[strings.ToLower(name)]; c != nil {
		return c.ID
	}
	return 0
}

// RequireConnection fails unless the actor has any of some rights on a connection.
// Without the domain, that fails alike for a connection that does not exist.
func (t *Tx) RequireConnection(name string, anyOf catalog.Rights) error {
	if t.holder().onConnection(connectionID(t.Definitions(), name))&anyOf == 0 {
		return catalog.NoPrivilege.Errorf("Access denied; user '%s' needs the domain '%s', or %s on connection %s",
			t.actor.Name(), catalog.ManageConnections, strings.ReplaceAll(anyOf.String(), ",", " or"), name)
	}
	return nil
}

// requireOutside fails unless the actor has a right on where a source or an export's file is, if that is outside Prism.
func (t *Tx) requireOutside(kind catalog.SourceKind, connection string, needs catalog.Rights) error {
	switch kind {
	case catalog.ServerFile:
		return t.RequireDomain(catalog.ManageConnections)
	case catalog.ConnectionSource:
		return t.RequireConnection(connection, needs)
	default:
		return nil
	}
}

// noteOutside adds to an origin where a source or an export's file is, if that is outside Prism.
func (t *Tx) noteOutside(o *catalog.Origin, kind catalog.SourceKind, connection string, needs catalog.Rights) {
	if kind != catalog.ServerFile && kind != catalog.ConnectionSource {
		return
	}
	if !o.Connection {
		o.Connection, o.Connections = true, map[int64]catalog.Rights{}
	}
	o.Connections[connectionID(t.Definitions(), connection)] |= needs
}

// reaches reports whether the holder has the rights on each connection of an origin.
// One that does not say which those were takes the domain.
func (h holder) reaches(o *catalog.Origin) bool {
	if o == nil || len(o.Connections) == 0 {
		return h.has(catalog.ManageConnections)
	}
	for id, needs := range o.Connections {
		if !h.onConnection(id).Has(needs) {
			return false
		}
	}
	return true
}
