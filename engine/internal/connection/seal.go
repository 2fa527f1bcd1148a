package connection

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/state"
)

// Service decrypts a connection on which the actor has any of some rights.
func Service(tx *access.Tx, name string, anyOf catalog.Rights) (*connectors.Service, error) {
	sealed, err := find(tx, name, anyOf)
	if err != nil {
		return nil, err
	}
	box, err := newBox(tx.DB.Dir)
	if err != nil {
		return nil, err
	}
	c := catalog.Connection{Name: sealed.Name, Type: sealed.Type}
	plain, err := box.Open(nil, nil, sealed.Sealed, []byte(c.Name))
	if err != nil || json.Unmarshal(plain, &c.Options) != nil {
		return nil, catalog.WrongState.Errorf("connection %s cannot be decrypted with this directory's secret.key; put back the key that it was made with, or create it again", name)
	}
	service, err := connectors.NewService(c)
	if err != nil {
		return nil, err
	}
	service.Log, service.Tokens = tx.DB.Log, tokens{tx.DB}
	return service, nil
}

// Address spells where a connection points, without its secrets. It is empty for one that cannot be read.
func Address(tx *access.Tx, name string) string {
	s, err := Service(tx.As(access.System()), name, catalog.MayUse)
	if err != nil {
		return ""
	}
	c := s.Shown()
	options := slices.DeleteFunc(c.Options, func(o catalog.Option) bool { return o.Name == "timeout" })
	slices.SortFunc(options, func(a, b catalog.Option) int { return strings.Compare(a.Name, b.Name) })
	return fmt.Sprintf("%s %q", c.Type, options)
}

// seal saves a connection with its options encrypted.
func seal(tx *access.Tx, c catalog.Connection) error {
	if err := tx.DB.Dir.MakeKey(); err != nil {
		return err
	}
	box, err := newBox(tx.DB.Dir)
	if err != nil {
		return err
	}
	options, err := json.Marshal(c.Options)
	if err != nil {
		return err
	}
	sealed := box.Seal(nil, nil, options, []byte(c.Name)) //nolint:gosec // the box makes its own nonce
	key, saved := strings.ToLower(c.Name), &state.Connection{Name: c.Name, Type: c.Type, Sealed: sealed}
	if old := tx.Definitions().Connections[key]; old != nil { // whose grants stay
		saved.ID = old.ID
	} else {
		saved.ID = tx.DB.State.NewID()
	}
	return state.Connections.Put(tx.State, key, saved)
}

func newBox(dir *datadir.Dir) (cipher.AEAD, error) {
	key, err := dir.Key()
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, catalog.Internal.Default(err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}
