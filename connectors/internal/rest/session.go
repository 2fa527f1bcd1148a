package rest

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/youmark/pkcs8"

	"github.com/prism/prism/connectors/internal/remote"
)

// A Token is what a login gives.
type Token struct {
	Access string `json:"access_token"`
	Base   string `json:"instance_url"` // what the paths of calls are under
	// Life is in seconds, and is absent if the service does not tell.
	Life json.Number `json:"expires_in"`
}

// Expiry is when a token that has just been given should be replaced.
func (t Token) Expiry() time.Time {
	seconds, _ := t.Life.Int64()
	return time.Now().Add(time.Duration(seconds) * time.Second / 2)
}

// Grant asks an OAuth server for a token.
func (c *Client) Grant(ctx context.Context, address string, form url.Values) (Token, error) {
	token, err := JSON[Token](ctx, c, Form(address, form))
	if err == nil && token.Access == "" {
		err = Garbled(errors.New("it has no access token"))
	}
	return token, err
}

// A Session makes calls with a bearer token, and logs in again when that has expired.
type Session struct {
	*Client
	Login func(context.Context) (Token, error)
	token atomic.Pointer[Token]
}

// Fetch makes a call whose URL is a path.
func (s *Session) Fetch(ctx context.Context, call Call) (Page, error) {
	path := call.URL
	for renewed := false; ; renewed = true {
		token := s.token.Load()
		if token == nil || renewed {
			fresh, err := s.Login(ctx)
			if err != nil {
				return Page{}, remote.Login(err)
			}
			token = &fresh
			s.token.Store(token)
		}
		call.URL = token.Base + path
		page, err := s.Client.Fetch(ctx, call.With("Authorization", "Bearer "+token.Access))
		if renewed || Refused(err).Status != http.StatusUnauthorized {
			return page, err
		}
	}
}

// Key reads an RSA private key from the PEM text of an option.
func Key(option, text, passphrase string) (*rsa.PrivateKey, error) {
	if block, _ := pem.Decode([]byte(text)); block != nil && block.Type == "ENCRYPTED PRIVATE KEY" {
		key, err := pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase))
		if err != nil {
			return nil, fmt.Errorf("%s is encrypted, and its passphrase is missing or wrong", option)
		}
		return key, nil
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s has no RSA private key; give the PEM text itself, from -----BEGIN on", option)
	}
	return key, nil
}

// Assert returns a JSON Web Token of claims, which is good for a short while.
func Assert(key *rsa.PrivateKey, claims map[string]string) (string, error) {
	now := time.Now()
	all := jwt.MapClaims{"iat": now.Unix(), "exp": now.Add(2 * time.Minute).Unix()}
	for name, value := range claims {
		all[name] = value
	}
	return jwt.NewWithClaims(jwt.SigningMethodRS256, all).SignedString(key)
}

// GrantByKey asks an OAuth server for a token in exchange for signed claims.
func (c *Client) GrantByKey(ctx context.Context, address string, key *rsa.PrivateKey, claims map[string]string) (Token, error) {
	assertion, err := Assert(key, claims)
	if err != nil {
		return Token{}, err
	}
	return c.Grant(ctx, address, url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"}, "assertion": {assertion}})
}
