package erase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/state"
)

// maxListed is how many activities a remnant names.
const maxListed = 20

// nameRemnants names what the table's activities and tasks show may still hold the rows.
func (c *tableCopy) nameRemnants(ctx context.Context) error {
	var exports, naming []int64
	for _, a := range slices.Backward(c.activities) {
		if slices.ContainsFunc(append([]string{a.Label, a.Source}, a.FileNames...), c.clues.namedIn) && c.tx.Seen(a) != nil {
			naming = append(naming, a.ID)
		}
		switch {
		case a.TableID == c.table.ID:
			c.nameSources(a)
		case a.Operation == catalog.Export && !a.DryRun:
			exports = append(exports, a.ID)
		case a.Version > 0, a.State == catalog.Held, a.Counts.Rejected > 0:
			c.nameTable(a.Target(), "a run has filled it from this table")
		}
	}
	for f, err := range c.tx.State.LoadedFiles(ctx, state.On(c.table.ID)) {
		if err != nil {
			return err
		}
		if c.clues.namedIn(f.Name) {
			naming = append(naming, f.Activity)
		}
	}
	if naming != nil {
		c.remains("activities", listed(naming), "a label or the name of a file has one of the values, and is kept so that nothing is loaded twice")
	}
	if exports != nil {
		c.remains("exports of activities", listed(exports), "their files are outside Prism")
	}
	for _, task := range c.tx.Catalog().Tasks() {
		if slices.ContainsFunc(sqlOf(&task.Change), c.clues.namedIn) {
			c.remains("task", task.Name.String(), "its definition has one of the values")
		}
	}
	return nil
}

// nameSources names what one of the table's activities has read, as far as that is still in the data directory.
func (c *tableCopy) nameSources(a *catalog.Activity) {
	if a.Change != nil && a.Change.Source.Kind == catalog.Container {
		name := a.Change.Source.Text
		if len(files.List(c.tx.Tx, files.ContainerKey(access.Begin(c.tx.DB, access.Identified(a.StartedBy())), name))) > 0 {
			c.remains("file container", name, fmt.Sprintf("it has files of user %s, until it is dropped or 24 hours old", a.User))
		}
	}
	if a.Origin == nil {
		return
	}
	for _, o := range a.Origin.Objects {
		if o.ID != c.table.ID {
			c.nameTable(o, "this table has been filled from it")
		}
	}
}

func (c *tableCopy) nameTable(o catalog.Object, why string) {
	switch table := c.tx.Definitions().Tables[o.Name.Key()]; {
	case table == nil || table.ID != o.ID || table.Session != 0:
	case !c.tx.Catalog().HasTable(o.Name):
		c.remains("a table that you may not see", "", why)
	default:
		c.remains(table.Noun(), table.Name.String(), why)
	}
}

// listed spells the first of some IDs, each once.
func listed(ids []int64) string {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	spelled := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(ids[:min(len(ids), maxListed)]), "[]")), ", ")
	if more := len(ids) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", spelled, more)
	}
	return spelled
}
