package schema

import (
	"strings"

	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine"
)

// connectionOptionsTable describes the types of connection, and holds nothing of any connection.
func connectionOptionsTable() *Virtual {
	type o = connectors.TypeOption
	return listing("connection_options", Report[o]{
		Text("type", func(o o) string { return o.Type }),
		Text("option_name", func(o o) string { return o.Name }),
		Text("help", func(o o) string { return o.Help }),
		Text("default_value", func(o o) string { return o.Default }),
		Text("choices", func(o o) string { return strings.Join(o.Choices, ", ") }),
		boolean("required", func(o o) bool { return o.Required }),
		boolean("secret", func(o o) bool { return o.Secret }),
		boolean("address", func(o o) bool { return o.Address }),
		boolean("per_task", func(o o) bool { return o.PerTask }),
	}, func(*engine.Tx) []o { return connectors.TypeOptions() })
}
