// Package connection keeps the connections to outside services, with their
// options encrypted. The domain for connections allows everything with each of
// them. A grant allows reading or writing through one, and shows none of its options.
package connection

import (
	"context"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/state"
)

// A Handle is a user's way to connections.
type Handle struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Handle { return Handle{tx} }

// All lists the connections that the user has a right on, in order of name and without their options.
func (h Handle) All() (list []catalog.Connection) {
	for _, c := range h.tx.Definitions().Connections.Sorted() {
		if h.tx.RequireConnection(c.Name, catalog.ConnectionRights) == nil {
			list = append(list, catalog.Connection{Name: c.Name, Type: c.Type})
		}
	}
	return list
}

// Find finds a connection. Its secrets are left out.
func (h Handle) Find(name string) (catalog.Connection, error) {
	if err := h.tx.RequireDomain(catalog.ManageConnections); err != nil {
		return catalog.Connection{}, err
	}
	s, err := Service(h.tx, name, catalog.MayUse)
	if err != nil {
		return catalog.Connection{}, err
	}
	return s.Shown(), nil
}

// lock readies the transaction to change connections.
func (h Handle) lock(ctx context.Context) error {
	if err := h.tx.RequireDomain(catalog.ManageConnections); err != nil {
		return err
	}
	return h.tx.LockDefinitions(ctx)
}

// Create saves a connection. It reaches no service.
func (h Handle) Create(ctx context.Context, c catalog.Connection, replace bool, inSQL Finder) error {
	if err := h.lock(ctx); err != nil {
		return err
	}
	if err := catalog.CheckName("connection", c.Name); err != nil {
		return err
	}
	s, err := connectors.NewService(c)
	if err != nil {
		return err
	}
	if old, _ := find(h.tx, c.Name, catalog.MayUse); old != nil && !replace {
		return catalog.ConnectionExists.Errorf("connection %s already exists; use CREATE OR REPLACE", c.Name)
	}
	if old, _ := Service(h.tx, c.Name, catalog.MayUse); old != nil && old.Shape() != s.Shape() {
		if user := userOf(h.tx, c.Name, inSQL); user != "" {
			return catalog.WrongState.Errorf("%s uses connection %s as %s, which %s is not; change or drop that first", user, c.Name, old.Shape(), c.Type)
		}
	}
	return h.save(c)
}

// Alter changes some of a connection's options, and removes some.
func (h Handle) Alter(ctx context.Context, name string, changes []catalog.Option, removed ...string) error {
	if err := h.lock(ctx); err != nil {
		return err
	}
	s, err := Service(h.tx, name, catalog.MayUse)
	if err != nil {
		return err
	}
	c, err := s.Alter(changes, removed...)
	if err != nil {
		return err
	}
	return h.save(c)
}

func (h Handle) save(c catalog.Connection) error {
	if err := seal(h.tx, c); err != nil {
		return err
	}
	return forgetTokens(h.tx)
}

// Drop removes a connection that nothing uses.
func (h Handle) Drop(ctx context.Context, name string, inSQL Finder) error {
	if err := h.lock(ctx); err != nil {
		return err
	}
	if _, err := find(h.tx, name, catalog.MayUse); err != nil {
		return err
	}
	if user := userOf(h.tx, name, inSQL); user != "" {
		return catalog.WrongState.Errorf("%s uses connection %s; change or drop that first", user, name)
	}
	if err := state.Connections.Delete(h.tx.State, strings.ToLower(name)); err != nil {
		return err
	}
	return forgetTokens(h.tx)
}

// Test proves that a connection's service is there, and takes its credentials.
// A webhook is sent a test message.
func (h Handle) Test(ctx context.Context, name string) error {
	s, err := Service(h.tx, name, catalog.ConnectionRights)
	if err != nil {
		return err
	}
	if s.Shape() != connectors.Webhook {
		return s.Test(ctx)
	}
	if err := h.tx.RequireConnection(name, catalog.MayWrite); err != nil {
		return err
	}
	return post(ctx, s, notice{Text: "Prism is testing connection " + name})
}

// Objects lists what can be read through a connection.
func (h Handle) Objects(ctx context.Context, name string) ([]connectors.Table, error) {
	s, err := Service(h.tx, name, catalog.MayUse)
	if err != nil {
		return nil, err
	}
	return s.Tables(ctx)
}

// Prompts lists those of a report that is read through a connection.
func (h Handle) Prompts(ctx context.Context, name, report string) ([]connectors.PromptDefinition, error) {
	s, err := Service(h.tx, name, catalog.MayUse)
	if err != nil {
		return nil, err
	}
	return s.Prompts(ctx, report)
}

// CheckFetch reports whether the user may read from a connection.
func (h Handle) CheckFetch(name string) error {
	if _, err := find(h.tx, name, catalog.MayUse); err != nil {
		return err
	}
	return h.tx.RequireFetch(name)
}

// Identify returns the ID under which a connection is granted, for one who
// manages connections. The definitions must be locked.
func Identify(tx *access.Tx, name string) (int64, error) {
	if err := tx.RequireDomain(catalog.ManageConnections); err != nil {
		return 0, err
	}
	c, err := find(tx, name, catalog.MayUse)
	if err != nil {
		return 0, err
	}
	if c.ID != 0 {
		return c.ID, nil
	}
	identified := *c
	identified.ID = tx.DB.State.NewID()
	return identified.ID, state.Connections.Put(tx.State, strings.ToLower(name), &identified)
}

// find finds a connection on which the actor has any of some rights.
func find(tx *access.Tx, name string, anyOf catalog.Rights) (*state.Connection, error) {
	if err := tx.RequireConnection(name, anyOf); err != nil {
		return nil, err
	}
	if c := tx.Definitions().Connections[strings.ToLower(name)]; c != nil {
		return c, nil
	}
	return nil, catalog.NoConnection.Errorf("there is no connection %s; SHOW CONNECTIONS lists them", name)
}
