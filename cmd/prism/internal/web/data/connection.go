package data

import (
	"context"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// A Connection is a row of prism_system.connections.
type Connection struct{ Name, Type string }

// Connections lists the connections, in order of name.
func (c *Conn) Connections(ctx context.Context) ([]Connection, error) {
	return list(ctx, c, "SELECT * FROM prism_system.connections", func(r row) Connection { return Connection{r.text("connection_name"), r.text("type")} })
}

// An Object is something that a connection can read.
type Object struct{ Name, Query string }

// Objects lists what a connection can read.
func (c *Conn) Objects(ctx context.Context, connection string) ([]Object, error) {
	return list(ctx, c, "SHOW OBJECTS FROM CONNECTION "+script.Name(connection), func(r row) Object { return Object{r.text("object"), r.text("query_expression")} })
}

// ConnectionDefinition returns a connection's options, with a placeholder for each secret.
func (c *Conn) ConnectionDefinition(ctx context.Context, name string) (catalog.Connection, error) {
	text, err := first(ctx, c, "connection", "SHOW CREATE CONNECTION "+script.Name(name), func(r row) string { return r.text("Create Connection") })
	if err != nil {
		return catalog.Connection{}, err
	}
	return script.ParseConnection(text)
}

// An Option is a row of prism_system.connection_options.
type Option struct {
	Type, Name, Help, Default string
	Choices                   []string
	Required, Secret, Address bool
}

// ConnectionOptions lists the options of every type of connection.
func (c *Conn) ConnectionOptions(ctx context.Context) ([]Option, error) {
	return list(ctx, c, "SELECT * FROM prism_system.connection_options", func(r row) Option {
		o := Option{
			Type: r.text("type"), Name: r.text("option_name"), Help: r.text("help"), Default: r.text("default_value"),
			Required: r.int("required") != 0, Secret: r.int("secret") != 0, Address: r.int("address") != 0,
		}
		if choices := r.text("choices"); choices != "" {
			o.Choices = strings.Split(choices, ", ")
		}
		return o
	})
}

// A Prompt is a row of SHOW PROMPTS.
type Prompt struct {
	Name, Type string
	Required   bool
}

// Prompts asks a connection's service what a report asks for.
func (c *Conn) Prompts(ctx context.Context, connection, report string) ([]Prompt, error) {
	return list(ctx, c, "SHOW PROMPTS FROM CONNECTION "+script.Name(connection)+" REPORT "+script.Text(report), func(r row) Prompt {
		return Prompt{r.text("prompt"), r.text("type"), r.int("required") != 0}
	})
}
