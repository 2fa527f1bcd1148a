package script

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// ParseConnection reads what SHOW CREATE CONNECTION gives.
func ParseConnection(text string) (catalog.Connection, error) {
	s, err := parseAs[syntax.CreateConnection](text, "a connection")
	return s.Connection, err
}

// CreateConnection spells the statement that makes a connection.
func CreateConnection(c catalog.Connection) string { return syntax.FormatConnection(c) }

// AlterConnection spells the statement that changes some of a connection's options, and removes some.
func AlterConnection(name string, changes []catalog.Option, removed []string) string {
	return syntax.FormatAlterConnection(syntax.AlterConnection{Name: name, Options: changes, Removed: removed})
}

// A Prompt is one entry of PROMPTS, with its value as it is written.
type Prompt struct{ Name, Value string }

// ParsePrompts reads the text within PROMPTS (…), which may be empty.
func ParsePrompts(text string) (prompts []Prompt, err error) {
	if text == "" {
		return nil, nil
	}
	parsed, err := syntax.ParsePrompts(text)
	for _, p := range parsed {
		prompts = append(prompts, Prompt{p.Name, p.Text})
	}
	return prompts, err
}
