package data

import (
	"context"

	"github.com/prism/prism/catalog"
)

// A Station is something that rows come from, pass through or go to.
type Station struct {
	// Kind is table, view, dataset, task, connection, file or upload. The last three have no database.
	Kind string
	Name catalog.Name
	// Outlet marks where an export goes. What is read from the same place need not be what was put there.
	Outlet bool
}

// A Flow is a row of prism_system.lineage.
type Flow struct{ From, To Station }

// Flows lists the ways that rows take between what the user may see.
func (c *Conn) Flows(ctx context.Context) ([]Flow, error) {
	return list(ctx, c, "SELECT * FROM prism_system.lineage", func(r row) Flow {
		station := func(end string) Station {
			return Station{Kind: r.text(end + "_kind"), Name: catalog.Name{Database: r.text(end + "_database"), Name: r.text(end + "_name")}}
		}
		f := Flow{station("from"), station("to")}
		f.To.Outlet = f.To.Name.Database == ""
		return f
	})
}
