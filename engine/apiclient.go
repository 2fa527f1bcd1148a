package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// Credentials are what an API client signs in with. Only hashes of the secrets are kept.
type Credentials struct{ ID, Secret, RefreshToken string }

func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func clientNamed(name string) func(catalog.APIClient) bool {
	return func(c catalog.APIClient) bool { return strings.EqualFold(c.Name, name) }
}

// CreateClient makes an API client that acts as a user.
func (t *Tx) CreateClient(ctx context.Context, name, user string) (c Credentials, err error) {
	if err := cmp.Or(t.RequireAdmin("making an API client"), catalog.CheckName("API client", name)); err != nil {
		return c, err
	}
	if err := t.lock(ctx, definitionsLock); err != nil {
		return c, err
	}
	for _, other := range t.accounts() {
		if slices.ContainsFunc(other.Clients, clientNamed(name)) {
			return c, catalog.AccountExists.Errorf("there already is an API client %s; for new secrets, drop it first", name)
		}
	}
	a, err := t.account(user)
	if err != nil {
		return c, err
	} else if a.IsRole {
		return c, fmt.Errorf("'%s' cannot log in, so no API client can act as it; name a user", user)
	}
	c = Credentials{rand.Text(), rand.Text(), rand.Text()}
	a.Clients = append(a.Clients, catalog.APIClient{
		Name: name, ID: c.ID, SecretHash: hashSecret(c.Secret), TokenHash: hashSecret(c.RefreshToken), CreatedAt: t.engine.now(),
	})
	return c, state.Accounts.Put(t.state, user, a)
}

// DropClient removes one of the user's own API clients or, for an administrator, anyone's.
func (t *Tx) DropClient(ctx context.Context, name string) error {
	if err := t.lock(ctx, definitionsLock); err != nil {
		return err
	}
	for _, stored := range t.Accounts() {
		if slices.ContainsFunc(stored.Clients, clientNamed(name)) {
			a := stored.Clone()
			a.Clients = slices.DeleteFunc(a.Clients, clientNamed(name))
			return state.Accounts.Put(t.state, a.Name, a)
		}
	}
	return catalog.NoAccount.Errorf("there is no API client %s; SHOW API CLIENTS lists them", name)
}

// ClientAccount returns the user as whom the holder of some credentials acts, or nil.
func (e *Engine) ClientAccount(given Credentials) *catalog.Account {
	secret, token := hashSecret(given.Secret), hashSecret(given.RefreshToken)
	for _, a := range e.db.Latest().Accounts {
		for _, c := range a.Clients {
			if c.ID == given.ID && subtle.ConstantTimeCompare(c.SecretHash, secret)&subtle.ConstantTimeCompare(c.TokenHash, token) == 1 {
				return a
			}
		}
	}
	return nil
}
