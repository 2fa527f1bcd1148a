package engine

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/state"
)

// Connections lists the connections, in order of name and without their options.
func (t *Tx) Connections() (list []catalog.Connection) {
	for _, c := range t.view().Connections.Sorted() {
		if t.holder().has(catalog.ManageConnections) {
			list = append(list, catalog.Connection{Name: c.Name, Type: c.Type})
		}
	}
	return list
}

// Connection finds a connection. Its secrets are left out.
func (t *Tx) Connection(name string) (catalog.Connection, error) {
	s, err := t.service(name)
	if err != nil {
		return catalog.Connection{}, err
	}
	return s.Shown(), nil
}

func (t *Tx) connection(name string) (*state.Connection, error) {
	if err := t.checkConnections(); err != nil {
		return nil, err
	}
	if c := t.view().Connections[strings.ToLower(name)]; c != nil {
		return c, nil
	}
	return nil, catalog.NoConnection.Errorf("there is no connection %s; SHOW CONNECTIONS lists them", name)
}

// service unseals a connection.
func (t *Tx) service(name string) (*connectors.Service, error) {
	sealed, err := t.connection(name)
	if err != nil {
		return nil, err
	}
	box, err := t.engine.box()
	if err != nil {
		return nil, err
	}
	c := catalog.Connection{Name: sealed.Name, Type: sealed.Type}
	plain, err := box.Open(nil, nil, sealed.Sealed, []byte(c.Name))
	if err != nil || json.Unmarshal(plain, &c.Options) != nil {
		return nil, fmt.Errorf("connection %s cannot be decrypted with this directory's secret.key; create it again", name)
	}
	return connectors.NewService(c)
}

// CreateConnection saves a connection, with its options encrypted. It reaches no service.
func (t *Tx) CreateConnection(ctx context.Context, c catalog.Connection, replace bool) error {
	if err := cmp.Or(t.checkConnections(), catalog.CheckName("connection", c.Name)); err != nil {
		return err
	}
	s, err := connectors.NewService(c)
	if err = cmp.Or(err, t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	if old, _ := t.connection(c.Name); old != nil && !replace {
		return fmt.Errorf("connection %s already exists; use CREATE OR REPLACE", c.Name)
	}
	if old, _ := t.service(c.Name); old != nil && old.Shape() != s.Shape() {
		if user := t.userOf(c.Name); user != "" {
			return fmt.Errorf("%s uses connection %s as %s, which %s is not; change or drop that first", user, c.Name, old.Shape(), c.Type)
		}
	}
	return t.seal(c)
}

// AlterConnection changes some of a connection's options.
func (t *Tx) AlterConnection(ctx context.Context, name string, changes []catalog.Option) error {
	if err := cmp.Or(t.checkConnections(), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	s, err := t.service(name)
	if err != nil {
		return err
	}
	c, err := s.Alter(changes)
	if err != nil {
		return err
	}
	return t.seal(c)
}

func (t *Tx) seal(c catalog.Connection) error {
	box, err := t.engine.box()
	if err != nil {
		return err
	}
	options, err := json.Marshal(c.Options)
	if err != nil {
		return err
	}
	sealed := box.Seal(nil, nil, options, []byte(c.Name)) //nolint:gosec // the box makes its own nonce
	return state.Connections.Put(t.state, strings.ToLower(c.Name), &state.Connection{Name: c.Name, Type: c.Type, Sealed: sealed})
}

func (e *Engine) box() (cipher.AEAD, error) {
	key, err := e.dir.Key()
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// DropConnection removes a connection that is no task's or dataset's source,
// and that no task notifies. Any use within SQL is for the caller to find.
func (t *Tx) DropConnection(ctx context.Context, name string) error {
	if err := cmp.Or(t.checkConnections(), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	if _, err := t.connection(name); err != nil {
		return err
	}
	if user := t.userOf(name); user != "" {
		return fmt.Errorf("%s uses connection %s; change or drop that first", user, name)
	}
	return state.Connections.Delete(t.state, strings.ToLower(name))
}

// userOf mentions a task or dataset that uses a connection, if one does.
func (t *Tx) userOf(connection string) string {
	for _, task := range t.view().Tasks.Sorted() {
		if strings.EqualFold(task.Change.Source.Connection, connection) || task.Schedule != nil && strings.EqualFold(task.Schedule.Notify, connection) {
			return t.mention(task)
		}
	}
	for _, table := range t.view().Tables.Sorted() {
		switch {
		case table.Dataset == nil || !strings.EqualFold(table.Dataset.Source.Connection, connection):
		case t.HasTable(table.Name):
			return "dataset " + table.Name.String()
		default:
			return "another user's dataset"
		}
	}
	return ""
}

// TestConnection proves that a connection's service is there, and takes its
// credentials. A webhook is sent a test message.
func (t *Tx) TestConnection(ctx context.Context, name string) error {
	s, err := t.service(name)
	if err != nil {
		return err
	}
	if s.Shape() == connectors.Webhook {
		return post(ctx, s, notice{Text: "Prism is testing connection " + name})
	}
	return s.Test(ctx)
}

// Objects lists what can be read through a connection.
func (t *Tx) Objects(ctx context.Context, connection string) ([]connectors.Table, error) {
	s, err := t.service(connection)
	if err != nil {
		return nil, err
	}
	return s.Tables(ctx)
}
