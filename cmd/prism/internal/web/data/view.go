package data

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// Views lists the views that are not datasets, in order of name.
func (c *Conn) Views(ctx context.Context) ([]catalog.Name, error) {
	datasets, err := c.Datasets(ctx)
	if err != nil {
		return nil, err
	}
	const statement = "SELECT table_schema AS database_name, table_name AS name FROM information_schema.tables WHERE table_type = 'VIEW' ORDER BY 1, 2"
	views, err := list(ctx, c, statement, func(r row) catalog.Name { return r.name("name") })
	return slices.DeleteFunc(views, func(view catalog.Name) bool {
		return slices.ContainsFunc(datasets, func(d Dataset) bool { return d.Name == view })
	}), err
}

// View finds a view, and spells its name as it was made.
func (c *Conn) View(ctx context.Context, name catalog.Name) (catalog.Name, error) {
	views, err := c.Views(ctx)
	if err != nil {
		return name, err
	}
	i := slices.IndexFunc(views, func(view catalog.Name) bool { return view.Key() == name.Key() })
	if i < 0 {
		return name, NotFound("view")
	}
	return views[i], nil
}

// ViewText returns the statement that made a view. Only its editors are given its SELECT.
func (c *Conn) ViewText(ctx context.Context, name catalog.Name) (string, error) {
	return first(ctx, c, "view", "SHOW CREATE TABLE "+Quote(name), func(r row) string { return r.text("Create View") })
}

// ViewFields returns the columns of a view or a derived dataset. One whose type no table can hold is taken for text.
func (c *Conn) ViewFields(ctx context.Context, name catalog.Name) ([]catalog.Field, error) {
	return list(ctx, c, "SHOW COLUMNS FROM "+Quote(name), func(r row) catalog.Field {
		kind, err := script.ParseType(r.text("Type"))
		if err != nil {
			kind = catalog.Type{Kind: catalog.Text}
		}
		return catalog.Field{Name: r.text("Field"), Type: kind}
	})
}

// A sortKey is a row of prism_system.view_order.
type sortKey struct {
	column     int64
	descending bool
}

func (c *Conn) viewOrder(ctx context.Context, name catalog.Name) ([]sortKey, error) {
	return list(ctx, c, "SELECT * FROM prism_system.view_order WHERE "+is("view_name", name)+" ORDER BY key_number", func(r row) sortKey {
		return sortKey{r.int("column_number"), r.int("descending") != 0}
	})
}
