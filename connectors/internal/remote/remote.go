// Package remote is the seam between Prism and the services that it reads from.
// A connector is a Type: a table of options, and a way to reach the service,
// either as a store of files or as something that answers queries.
//
// A connector takes its endpoint and credentials from its Settings alone, never
// from the environment or a metadata address.
package remote

import (
	"context"
	"errors"
	"fmt"
)

// A Type is a kind of connection. It has one of Files and Queries.
type Type struct {
	Name    string // as SQL spells it
	Options []Option
	// Check, unless nil, applies the rules that span options. It reaches no service.
	Check   func(Settings) error
	Files   func(context.Context, Settings) (Files, error)
	Queries func(context.Context, Settings) (Queries, error)
}

// An Option is one entry of a connection's OPTIONS.
type Option struct {
	Name    string
	Help    string // what the value is, for the manual and for errors
	Default string
	Choices []string // if any, the only values, in lower case

	Required bool
	Secret   bool // it is never shown
	Address  bool // it says where the secrets go, so that changing it needs them again
	PerTask  bool // a task's OPTIONS may override it
}

// Settings are a connection's options by name, checked and with their defaults.
type Settings map[string]string

// ErrTransient marks a failure that may pass, such as throttling or a dropped connection.
var ErrTransient = errors.New("the failure may pass")

// Transient marks err, and leaves its text as it is.
func Transient(err error) error { return transient{err} }

type transient struct{ error }

func (t transient) Unwrap() []error { return []error{t.error, ErrTransient} }

// ErrLogin marks a failure to log in, which is not worth a second try: that may lock the account.
var ErrLogin = errors.New("cannot log in")

// Login marks err as a failure to log in, unless it is nil or may pass.
func Login(err error) error {
	if err == nil || errors.Is(err, ErrTransient) || errors.Is(err, ErrLogin) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrLogin, err)
}
