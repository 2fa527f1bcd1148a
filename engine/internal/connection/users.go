package connection

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
)

// A Finder reports whether some SQL reads from a connection.
type Finder func(sql, connection string) bool

// userOf mentions a task, dataset or view that uses a connection, if one does.
func userOf(tx *access.Tx, name string, inSQL Finder) string {
	uses := func(c *catalog.Change) bool {
		return strings.EqualFold(c.Source.Connection, name) || c.To.Uses(name) ||
			slices.ContainsFunc(c.SQL(), func(sql string) bool { return inSQL(sql, name) })
	}
	mention := func(kind string, user catalog.Name, visible bool) string {
		if visible {
			return kind + " " + user.String()
		}
		return "another user's " + kind
	}
	definitions := tx.Definitions()
	for _, task := range definitions.Tasks.Sorted() {
		if uses(&task.Change) || task.Schedule != nil && strings.EqualFold(task.Schedule.Notify, name) {
			return tx.Mention(task)
		}
	}
	for _, table := range definitions.Tables.Sorted() {
		if table.Dataset != nil && uses(&catalog.Change{Source: table.Dataset.Source}) {
			return mention("dataset", table.Name, tx.Catalog().HasTable(table.Name))
		}
	}
	for _, view := range definitions.Views.Sorted() {
		if inSQL(view.Select, name) {
			return mention(view.Kind(), view.Name, tx.Catalog().View(view.Name) != nil)
		}
	}
	return ""
}

// RequireUsed fails if a connection that the transaction has read from is gone.
// It is for a definition that is saved without having held off a DROP CONNECTION.
func RequireUsed(tx *access.Tx, reads []access.Read) error {
	for _, r := range reads {
		if name := r.Connection(); name != "" && !r.Indirect {
			if _, err := find(tx, name, catalog.MayUse); err != nil {
				return err
			}
		}
	}
	return nil
}
