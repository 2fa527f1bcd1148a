package rest

import (
	"cmp"
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/prism/prism/connectors/internal/link"
	"github.com/prism/prism/connectors/internal/remote"
)

// A GoogleAccount is a service account.
type GoogleAccount struct {
	Project         string
	email, tokenURL string
	key             *rsa.PrivateKey
}

// GoogleAccountOf reads the option service_account_key. Google's other kinds of
// key file name files, programs and addresses to take the credentials from.
func GoogleAccountOf(s remote.Settings) (a GoogleAccount, err error) {
	const option = "service_account_key"
	var file struct {
		Type     string `json:"type"`
		Project  string `json:"project_id"`
		Email    string `json:"client_email"`
		Key      string `json:"private_key"`
		TokenURL string `json:"token_uri"`
	}
	if json.Unmarshal([]byte(escapeBreaks(s[option])), &file) != nil || file.Type != "service_account" || file.Email == "" {
		return a, errors.New(option + ` must be the whole text of a JSON key file, whose "type" is "service_account"`)
	}
	a = GoogleAccount{Project: file.Project, email: file.Email}
	if a.key, err = Key(option, file.Key, ""); err != nil {
		return a, err
	}
	a.tokenURL, err = link.Endpoint("the key's token_uri", cmp.Or(file.TokenURL, "https://oauth2.googleapis.com/token"))
	return a, err
}

// escapeBreaks restores the \n of a key file that was pasted into SQL's quotes.
func escapeBreaks(text string) string {
	parts := strings.Split(text, `"`)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "\n", `\n`)
	}
	return strings.Join(parts, `"`)
}

// GrantToGoogle asks Google for a service account's token.
func (c *Client) GrantToGoogle(ctx context.Context, a GoogleAccount, scope string) (Token, error) {
	return c.GrantByKey(ctx, a.tokenURL, a.key, map[string]string{"iss": a.email, "aud": a.tokenURL, "scope": scope})
}

// GrantToPrincipal asks Microsoft Entra ID for the token of the service principal
// in the options authority, tenant_id, client_id and client_secret.
func (c *Client) GrantToPrincipal(ctx context.Context, s remote.Settings, scope string) (Token, error) {
	return c.Grant(ctx, strings.TrimRight(s["authority"], "/")+"/"+url.PathEscape(s["tenant_id"])+"/oauth2/v2.0/token", url.Values{
		"grant_type": {"client_credentials"}, "client_id": {s["client_id"]}, "client_secret": {s["client_secret"]}, "scope": {scope},
	})
}
