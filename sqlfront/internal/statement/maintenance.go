package statement

import (
	"errors"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// maintain answers as MySQL does, with a row for each table. There are no statistics or indexes to refresh.
func (x *execution) maintain(s syntax.Maintain) (result, error) {
	type message struct {
		table      catalog.Name
		kind, text string
	}
	var messages []message
	for _, name := range s.Names {
		switch _, err := x.Tx.Catalog().Table(x.ctx, x.Resolve(name)); {
		case errors.Is(err, catalog.NoTable):
			messages = append(messages, message{name, "Error", fmt.Sprintf("Table '%s' doesn't exist", name)}, message{name, "status", "Operation failed"})
		case err != nil:
			return result{}, err
		default:
			messages = append(messages, message{name, "status", "OK"})
		}
	}
	return show(schema.Report[message]{
		schema.Text("Table", func(m message) string { return m.table.String() }),
		schema.Text("Op", func(message) string { return s.Operation }),
		schema.Text("Msg_type", func(m message) string { return m.kind }),
		schema.Text("Msg_text", func(m message) string { return m.text }),
	}, messages...), nil
}
