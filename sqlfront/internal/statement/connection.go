package statement

import (
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) createConnection(s syntax.CreateConnection) (result, error) {
	return x.define(func() error {
		if _, err := x.Tx.Connection(s.Connection.Name); err == nil && s.IfNotExists {
			return nil
		}
		return x.Tx.CreateConnection(x.ctx, s.Connection, s.OrReplace)
	})
}

// dropConnection looks for uses in SQL last, when it holds the definitions.
func (x *execution) dropConnection(name string) error {
	if err := x.Tx.DropConnection(x.ctx, name); err != nil {
		return err
	}
	uses := func(text string) bool { return syntax.UsesConnection(text, name) }
	refuse := func(kind string, user catalog.Name, shown bool) error {
		subject := "another user's " + kind
		if shown {
			subject = kind + " " + user.String()
		}
		return fmt.Errorf("%s uses connection %s; change or drop that first", subject, name)
	}
	whole := x.Tx.As("")
	for _, task := range whole.Tasks() {
		if _, hidden := x.Tx.Task(task.Name); slices.ContainsFunc(sqlOf(task.Change), uses) {
			return refuse("task", task.Name, hidden == nil)
		}
	}
	for _, table := range whole.Tables() {
		if table.Dataset != nil && slices.ContainsFunc(sqlOf(catalog.Change{Source: table.Dataset.Source}), uses) {
			return refuse("dataset", table.Name, x.Tx.HasTable(table.Name))
		}
	}
	for _, view := range whole.Views() {
		if uses(view.Select) && view.IsDataset {
			return refuse("dataset", view.Name, x.Tx.View(view.Name) != nil)
		} else if uses(view.Select) {
			return refuse("view", view.Name, x.Tx.View(view.Name) != nil)
		}
	}
	return nil
}

// sqlOf returns the texts in a change that are Prism's own SQL.
func sqlOf(c catalog.Change) []string {
	texts := []string{c.DeleteWhen, c.Source.Prompts}
	if c.Source.Kind == catalog.Query {
		texts = append(texts, c.Source.Text)
	}
	for _, a := range c.Map {
		texts = append(texts, a.Expr)
	}
	return texts
}

func (x *execution) showObjects(s syntax.ShowObjects) (result, error) {
	like, err := expression.ConstructLikeMatcher(sql.Collation_utf8mb4_0900_ai_ci, s.Like, '\\')
	if err != nil {
		return result{}, err
	}
	objects, err := x.Tx.Objects(x.ctx, s.Connection)
	return show(schema.Report[connectors.Table]{
		schema.Text("object", func(t connectors.Table) string { return t.Name }),
		schema.Text("query_expression", func(t connectors.Table) string { return t.Expression }),
	}, slices.DeleteFunc(objects, func(t connectors.Table) bool { return !like.Match(t.Name) })...), err
}
