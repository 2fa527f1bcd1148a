package connectors

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/option"
	"github.com/prism/prism/connectors/internal/remote"
)

// HiddenValue is shown in place of a secret.
const HiddenValue = "(secret)"

// A Service is a connection whose options have been checked. Its errors name
// the connection, and hold none of its secrets. It holds nothing open, and is
// safe for concurrent use.
type Service struct {
	// Log is told of a panic in a vendor's library.
	Log *slog.Logger
	// Tokens keeps the successors of its refresh token.
	Tokens remote.Tokens

	connection catalog.Connection
	kind       remote.Type
	settings   remote.Settings
	firstPause time.Duration // before a second attempt
}

// A Shape is what a service is for.
type Shape string

// The shapes.
const (
	FileStore   Shape = "a store of files"
	QuerySource Shape = "a source of rows"
	Webhook     Shape = "a webhook"
)

// NewService checks a connection. It reaches no service.
func NewService(c catalog.Connection) (*Service, error) {
	var names []string
	for _, kind := range types() {
		if names = append(names, kind.Name); kind.Name == c.Type {
			return newService(kind, c)
		}
	}
	return nil, catalog.Unsupported.Errorf("Prism has no connections of type %s, only %s", c.Type, strings.Join(names, ", "))
}

func newService(kind remote.Type, c catalog.Connection) (*Service, error) {
	s := &Service{
		Log: slog.New(slog.DiscardHandler), Tokens: remote.Unkept{},
		connection: c, kind: kind, settings: remote.Settings{}, firstPause: firstPause,
	}
	for _, o := range kind.Options {
		s.settings[o.Name] = o.Default
	}
	var formats []option.Spec
	if s.Shape() == FileStore {
		formats = new(Options).specs()
	}
	if err := s.set(c.Options, formats); err != nil {
		return nil, err
	}
	return s, nil
}

// set applies options, and checks the outcome. Those among others are only checked.
func (s *Service) set(given []catalog.Option, others []option.Spec) error {
	var specs []option.Spec
	for _, o := range s.kind.Options {
		help := o.Help
		if len(o.Choices) > 0 {
			help = "one of " + strings.Join(o.Choices, ", ")
		}
		specs = append(specs, option.Spec{Name: o.Name, Help: help, Set: func(value string) bool {
			if len(o.Choices) > 0 {
				value = strings.ToLower(value)
			}
			s.settings[o.Name] = cmp.Or(value, o.Default)
			return value == "" || (len(o.Choices) == 0 || slices.Contains(o.Choices, value)) && (!o.Secret || value != HiddenValue)
		}})
	}
	err := option.Apply(append(specs, others...), given)
	for _, o := range s.kind.Options {
		if err == nil && o.Required && s.settings[o.Name] == "" {
			err = fmt.Errorf("%s needs the option %s: %s", s.kind.Name, o.Name, o.Help)
		}
	}
	if err == nil && s.kind.Check != nil {
		err = s.kind.Check(s.settings)
	}
	return s.named(catalog.Invalid.Default(err))
}

func (s *Service) option(name string) (o remote.Option, ok bool) {
	if i := slices.IndexFunc(s.kind.Options, func(o remote.Option) bool { return o.Name == name }); i >= 0 {
		return s.kind.Options[i], true
	}
	return o, false
}

// Shape says what the service is for.
func (s *Service) Shape() Shape {
	switch {
	case s.kind.Files != nil:
		return FileStore
	case s.kind.Queries != nil:
		return QuerySource
	}
	return Webhook
}

// RefreshToken is the one that the connection was given, if any.
func (s *Service) RefreshToken() string { return s.settings["refresh_token"] }

// Shown returns the connection without its secrets.
func (s *Service) Shown() catalog.Connection {
	shown := s.connection
	shown.Options = slices.Clone(shown.Options)
	for i, given := range shown.Options {
		if o, _ := s.option(given.Name); o.Secret && given.Value != "" {
			shown.Options[i].Value = HiddenValue
		}
	}
	return shown
}

func has(options []catalog.Option, name string) bool {
	return slices.ContainsFunc(options, func(o catalog.Option) bool { return o.Name == name })
}

// over returns the changes, after those of the options that they leave alone.
func over(options, changes []catalog.Option) []catalog.Option {
	return append(slices.DeleteFunc(slices.Clone(options), func(o catalog.Option) bool { return has(changes, o.Name) }), changes...)
}

// emptyRemoves reports whether an empty value removes an option. To a few
// options for files, such as quote, it is a value like any other.
func (s *Service) emptyRemoves(name string) bool {
	if _, own := s.option(name); own {
		return true
	}
	return s.Shape() == FileStore && slices.ContainsFunc(new(Options).specs(), func(o option.Spec) bool { return o.Name == name && !o.Set("") })
}

// Alter returns the connection with some options changed, and some removed.
// Whoever sends the secrets to another address must know them.
func (s *Service) Alter(changes []catalog.Option, removed ...string) (catalog.Connection, error) {
	given := slices.Clone(changes)
	for _, name := range removed { // as empty values, by which their names are checked
		given = append(given, catalog.Option{Name: name})
	}
	c := s.connection
	c.Options = slices.DeleteFunc(over(c.Options, given), func(o catalog.Option) bool { return o.Value == "" && s.emptyRemoves(o.Name) })
	altered, err := newService(s.kind, c)
	if err != nil {
		return c, err
	}
	c.Options = slices.DeleteFunc(c.Options, func(o catalog.Option) bool { return slices.Contains(removed, o.Name) })
	var moved, kept []string
	for _, o := range s.kind.Options {
		if o.Address && altered.settings[o.Name] != s.settings[o.Name] {
			moved = append(moved, o.Name)
		}
		if o.Secret && has(c.Options, o.Name) && !has(changes, o.Name) {
			kept = append(kept, o.Name)
		}
	}
	if len(moved) > 0 && len(kept) > 0 {
		return c, catalog.Invalid.Errorf("connection %s: changing %s needs its secrets again; also give %s", c.Name, strings.Join(moved, " and "), strings.Join(kept, " and "))
	}
	return c, nil
}

// With returns the service as a change's OPTIONS override it, and those options
// together with the connection's own for how to read files.
func (s *Service) With(given []catalog.Option) (*Service, []catalog.Option, error) {
	for _, g := range given {
		if o, own := s.option(g.Name); own && !o.PerTask {
			return nil, nil, catalog.Invalid.Errorf("option %s is the same for all that use connection %s; change it with ALTER CONNECTION", g.Name, s.connection.Name)
		}
	}
	overridden := *s
	overridden.settings = maps.Clone(s.settings)
	if err := overridden.set(given, new(Options).specs()); err != nil {
		return nil, nil, err
	}
	formats := slices.DeleteFunc(slices.Clone(s.connection.Options), func(g catalog.Option) bool {
		_, own := s.option(g.Name)
		return own
	})
	return &overridden, over(formats, given), nil
}

// FormatOptions returns those of a change's options that say how to read a
// file, and so are not its connection's.
func FormatOptions(given []catalog.Option) []catalog.Option {
	specs := new(Options).specs()
	return slices.DeleteFunc(slices.Clone(given), func(o catalog.Option) bool {
		return !slices.ContainsFunc(specs, func(s option.Spec) bool { return s.Name == o.Name })
	})
}
