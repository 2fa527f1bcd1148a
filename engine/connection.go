package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

const webhookType = "WEBHOOK"

// Connections lists the connections, in order of name and without their options.
func (t *Tx) Connections() (list []catalog.Connection) {
	for _, c := range t.view().Connections.Sorted() {
		if t.holder().has(catalog.ManageConnections) {
			list = append(list, catalog.Connection{Name: c.Name, Type: c.Type})
		}
	}
	return list
}

func (t *Tx) connection(name string) (*state.Connection, error) {
	if c := t.view().Connections[strings.ToLower(name)]; c != nil {
		return c, nil
	}
	return nil, catalog.NoConnection.Errorf("there is no connection %s; SHOW CONNECTIONS lists them", name)
}

// CreateConnection saves a connection, with its options encrypted.
func (t *Tx) CreateConnection(ctx context.Context, c catalog.Connection, replace bool) error {
	if err := cmp.Or(t.requireDomain(catalog.ManageConnections), catalog.CheckName("connection", c.Name), checkWebhook(c), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	if old, _ := t.connection(c.Name); old != nil && !replace {
		return fmt.Errorf("connection %s already exists; use CREATE OR REPLACE", c.Name)
	}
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

func checkWebhook(c catalog.Connection) error {
	if c.Type != webhookType {
		return catalog.Unsupported.Errorf("Prism has no connections of type %s, only WEBHOOK", c.Type)
	}
	if len(c.Options) != 1 || c.Options[0].Name != "url" {
		return errors.New("a WEBHOOK has one option: OPTIONS (url = 'https://…')")
	}
	if u, err := url.Parse(c.Options[0].Value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("a WEBHOOK's url must start with https:// or http://, and name a host")
	}
	return nil
}

// DropConnection removes a connection that no task uses.
func (t *Tx) DropConnection(ctx context.Context, name string) error {
	if err := cmp.Or(t.requireDomain(catalog.ManageConnections), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	for _, task := range t.view().Tasks.Sorted() {
		if task.Schedule != nil && strings.EqualFold(task.Schedule.Notify, name) {
			return fmt.Errorf("%s uses connection %s; change its schedule first", t.mention(task), name)
		}
	}
	if _, err := t.connection(name); err != nil {
		return err
	}
	return state.Connections.Delete(t.state, strings.ToLower(name))
}

// TestConnection posts a test message to a webhook.
func (t *Tx) TestConnection(ctx context.Context, name string) error {
	if err := t.requireDomain(catalog.ManageConnections); err != nil {
		return err
	}
	return t.engine.post(ctx, name, notice{Text: "Prism is testing connection " + name})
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

// A notice is the body of a webhook's request. It leaves out the activity's
// message, which may quote the data.
type notice struct {
	Text     string        `json:"text"` // what chat services show
	Activity int64         `json:"activity_id,omitempty"`
	State    catalog.State `json:"state,omitempty"`
	Database string        `json:"database_name,omitempty"`
	Task     string        `json:"task_name,omitempty"`
	Table    string        `json:"table_name,omitempty"`
}

func (e *Engine) notify(ctx context.Context, webhook string, a *catalog.Activity) error {
	return e.post(ctx, webhook, notice{
		Text:     fmt.Sprintf("Prism: task %s failed; SHOW ACTIVITY %d gives the cause", a.Task, a.ID),
		Activity: a.ID, State: a.State, Database: a.Task.Database, Task: a.Task.Name, Table: a.Table.Name,
	})
}

func (e *Engine) post(ctx context.Context, webhook string, n notice) error {
	address, err := e.webhookURL(webhook)
	if err != nil {
		return err
	}
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("connection %s has a bad url", webhook)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil { // whose own text holds the URL, a secret
		return fmt.Errorf("connection %s: %w", webhook, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("connection %s answered %s", webhook, response.Status)
	}
	return nil
}

func (e *Engine) webhookURL(name string) (string, error) {
	c, err := e.Begin("").connection(name)
	if err != nil {
		return "", err
	}
	box, err := e.box()
	if err != nil {
		return "", err
	}
	var options []catalog.Option
	plain, err := box.Open(nil, nil, c.Sealed, []byte(c.Name))
	if err != nil || json.Unmarshal(plain, &options) != nil {
		return "", fmt.Errorf("connection %s cannot be decrypted with this directory's secret.key; create it again", name)
	}
	return options[0].Value, nil
}
