package definitions

import (
	"maps"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A Connection is one whose options may lack some values. Those of a server are its secrets, which are connectors.HiddenValue.
type Connection struct {
	catalog.Connection
	// Unset has, by option, the variable that a script's sender did not have. The server keeps what it has for those.
	Unset map[string]string
}

// script is the statement that makes a server's connection, with a placeholder for each secret.
func (c Connection) script() string {
	create := syntax.EscapePlaceholders(syntax.FormatConnection(c.Connection))
	for _, o := range c.Options {
		if o.Value == connectors.HiddenValue {
			// No option's name has two underscores in a row, so no two secrets share a variable.
			create = strings.Replace(create, o.Name+" = "+syntax.QuoteText(o.Value), o.Name+" = '${"+strings.ToUpper(c.Name+"__"+o.Name)+"}'", 1)
		}
	}
	return create
}

// Option returns the value that a connection has for an option, or "".
func (s *Set) Option(connection, option string) string {
	return index(s.Connections)[Connection{Connection: catalog.Connection{Name: connection}}.key()].values()[option]
}

func saveConnections(have, want []Connection) (steps []Step, err error) {
	existing := index(have)
	for _, w := range want {
		c, found := existing[w.key()]
		for _, option := range slices.Sorted(maps.Keys(w.Unset)) {
			if _, has := c.values()[option]; !has || c.Type != w.Type {
				return nil, catalog.Invalid.Errorf("connection %s needs its %s; set the variable %s", w.Name, option, w.Unset[option])
			}
		}
		if !found || c.differsFrom(w) {
			steps = append(steps, Step{SQL: c.becoming(w), Shown: c.becoming(w.withoutSecrets())})
		}
	}
	return steps, nil
}

func (c Connection) values() map[string]string {
	values := map[string]string{}
	for _, o := range c.Options {
		if o.Value != "" || len(connectors.FormatOptions([]catalog.Option{o})) > 0 { // quote = '' differs from no quote option
			values[o.Name] = o.Value
		}
	}
	return values
}

func (c Connection) differsFrom(w Connection) bool {
	have, want := c.values(), w.values()
	for option := range w.Unset {
		want[option] = have[option]
	}
	return c.Type != w.Type || !maps.Equal(have, want)
}

// becoming spells the statement that makes the connection, which is zero if there is none yet, into another.
func (c Connection) becoming(w Connection) string {
	if c.Name == "" {
		return syntax.FormatConnection(w.Connection)
	}
	if len(w.Unset) == 0 {
		return "CREATE OR REPLACE" + strings.TrimPrefix(syntax.FormatConnection(w.Connection), "CREATE")
	}
	options := slices.DeleteFunc(slices.Clone(w.Options), func(o catalog.Option) bool { return w.Unset[o.Name] != "" })
	alter := syntax.AlterConnection{Name: w.Name, Options: options}
	for _, o := range c.Options {
		if !slices.ContainsFunc(w.Options, func(wanted catalog.Option) bool { return wanted.Name == o.Name }) {
			alter.Removed = append(alter.Removed, o.Name)
		}
	}
	return syntax.FormatAlterConnection(alter)
}

// withoutSecrets hides every value of a connection that is too wrong for its secrets to be told.
func (c Connection) withoutSecrets() Connection {
	if s, err := connectors.NewService(c.Connection); err == nil {
		c.Connection = s.Shown()
		return c
	}
	c.Options = slices.Clone(c.Options)
	for i := range c.Options {
		c.Options[i].Value = connectors.HiddenValue
	}
	return c
}
