package data

import (
	"context"
	"strings"

	"github.com/prism/prism/catalog"
)

// Grants is what SHOW GRANTS says that the user may do, by the key of each
// name. It tells what to show and offer; the engine decides what is done.
type Grants struct {
	tables map[string]catalog.Rights
	tasks  []catalog.Name
}

// Grants returns the user's rights, with those of its roles.
func (c *Conn) Grants(ctx context.Context) (Grants, error) {
	lines, err := list(ctx, c, "SHOW GRANTS", func(r row) string { return r.text(r.columns[0]) })
	g := Grants{tables: map[string]catalog.Rights{}}
	for _, line := range lines {
		words, rest, found := strings.Cut(strings.TrimPrefix(line, "GRANT "), " ON ")
		if !found || strings.HasPrefix(words, "`") { // it is a role
			continue
		}
		rest, isTask := strings.CutPrefix(rest, "DATA CHANGE TASK ")
		quoted, _, _ := strings.Cut(rest, " ") // an API name has no spaces or backticks
		name := Named(strings.ReplaceAll(quoted, "`", ""))
		if isTask {
			g.tasks = append(g.tasks, name)
			continue
		}
		for word := range strings.SplitSeq(words, ", ") {
			g.tables[name.Key()] |= map[string]catalog.Rights{
				"SELECT": catalog.MaySelect, "INSERT": catalog.MayInsert, "UPDATE": catalog.MayUpdate, "DELETE": catalog.MayDelete,
				"TRUNCATE": catalog.MayTruncate, "ALL PRIVILEGES": catalog.Editor, "TABLE EDITOR": catalog.Editor, "TABLE OWNER": catalog.Owner,
			}[word]
		}
		if strings.HasSuffix(line, "` WITH GRANT OPTION") {
			g.tables[name.Key()] |= catalog.MayShare
		}
	}
	return g, err
}

// On returns the rights on a table.
func (g Grants) On(table catalog.Name) catalog.Rights {
	return g.tables[table.Key()] | g.tables[catalog.Name{Database: table.Database, Name: "*"}.Key()] | g.tables["*.*"]
}
