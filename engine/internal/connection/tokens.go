package connection

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// tokens keeps the successors of refresh tokens, for services that let each be used once and end
// the login if one is used twice.
//
// A successor commits by itself, since the service has spent the last one whatever becomes of the
// statement that logs in. It is found by the token that the connection was given, and not by the
// connection's name, so that a script which makes the connection again does not bring a spent one back.
type tokens struct{ db *txn.DB }

func tokenKey(first string) string {
	hash := sha256.Sum256([]byte(first))
	return hex.EncodeToString(hash[:])
}

// Spend holds a lock of its own, under which no other is taken. It has no
// context, since neither a statement's end nor its leases may reach that lock.
func (t tokens) Spend(first string, exchange func(latest string) (next string, err error)) error {
	ctx, key := context.Background(), tokenKey(first)
	box, err := newBox(t.db.Dir)
	if err != nil {
		return err
	}
	tx := t.db.Begin()
	defer tx.Rollback()
	if err := tx.Lock(ctx, "the refresh token "+key); err != nil {
		return err
	}
	latest := first
	if sealed := tx.Definitions().RefreshTokens[key]; sealed != nil {
		// One that was sealed with a secret.key that is lost is as good as none.
		if plain, err := box.Open(nil, nil, *sealed, []byte(key)); err == nil {
			latest = string(plain)
		}
	}
	tx.State.Restart() // no view of the data waits for the service
	next, err := exchange(latest)
	if err != nil || next == latest {
		return err
	}
	if err := keepToken(ctx, tx, key, box.Seal(nil, nil, []byte(next), []byte(key))); err != nil { //nolint:gosec // the box makes its own nonce
		return catalog.StoreFailed.Errorf("the service has replaced the refresh token, and the new one cannot be stored (%w); give another with ALTER CONNECTION", err)
	}
	return nil
}

func keepToken(ctx context.Context, tx *txn.Tx, key string, sealed []byte) error {
	if err := tx.Open(ctx); err != nil {
		return err
	}
	if err := state.RefreshTokens.Put(tx.State, key, &sealed); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// forgetTokens removes the successors of the tokens that no connection has any more.
func forgetTokens(tx *access.Tx) error {
	kept := tx.Definitions().RefreshTokens
	if len(kept) == 0 {
		return nil
	}
	inUse := map[string]bool{}
	for name := range tx.Definitions().Connections {
		if s, err := Service(tx, name, catalog.MayUse); err == nil {
			inUse[tokenKey(s.RefreshToken())] = true
		}
	}
	for key := range kept {
		if inUse[key] {
			continue
		}
		if err := state.RefreshTokens.Delete(tx.State, key); err != nil {
			return err
		}
	}
	return nil
}
