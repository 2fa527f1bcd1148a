// Package gcs reads files from Google Cloud Storage, by its JSON API.
package gcs

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/prism/prism/connectors/internal/remote"
	"github.com/prism/prism/connectors/internal/storehttp"
)

// Type is GCS.
func Type() remote.Type {
	return remote.Type{
		Name: "GCS",
		Options: []remote.Option{
			{Name: "bucket", Help: "the bucket's name", Required: true, PerTask: true},
			{Name: "service_account_key", Help: "the text of the account's JSON key file", Required: true, Secret: true},
			{Name: "endpoint", Help: "the service's URL", Default: "https://storage.googleapis.com", Address: true},
			storehttp.CertificateOption(),
		},
		Check: func(s remote.Settings) error {
			if strings.ContainsAny(s["bucket"], "/:") {
				return errors.New("bucket is a name, without gs:// or a path")
			}
			_, err := account(s["service_account_key"])
			return cmp.Or(err, storehttp.Check(s, "endpoint"))
		},
		Files: open,
	}
}

// account reads a key file. Only a service account's will do: Google's other
// kinds name files and programs to take the credentials from.
func account(text string) (*jwt.Config, error) {
	var key struct {
		Type     string `json:"type"`
		Email    string `json:"client_email"`
		ID       string `json:"private_key_id"`
		Key      string `json:"private_key"`
		TokenURL string `json:"token_uri"`
	}
	// SQL has made line breaks of a pasted key's \n, which JSON allows only outside strings.
	if json.Unmarshal([]byte(escapeBreaks(text)), &key) != nil || key.Type != "service_account" || key.Email == "" {
		return nil, errors.New(`service_account_key must be the whole text of a JSON key file, whose "type" is "service_account"`)
	}
	if block, _ := pem.Decode([]byte(key.Key)); block == nil {
		return nil, errors.New("service_account_key holds no private key")
	}
	return &jwt.Config{
		Email: key.Email, PrivateKeyID: key.ID, PrivateKey: []byte(key.Key),
		TokenURL: cmp.Or(key.TokenURL, "https://oauth2.googleapis.com/token"), Scopes: []string{storage.DevstorageReadOnlyScope},
	}, nil
}

func escapeBreaks(text string) string {
	parts := strings.Split(text, `"`)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "\n", `\n`)
	}
	return strings.Join(parts, `"`)
}

type bucket struct {
	name    string
	objects *storage.ObjectsService
	http    *http.Client
}

func open(ctx context.Context, s remote.Settings) (remote.Files, error) {
	key, err := account(s["service_account_key"])
	if err != nil {
		return nil, err
	}
	client, err := storehttp.Client(s)
	if err != nil {
		return nil, err
	}
	signed := *client
	signed.Transport = &signer{key: key, base: client}
	service, err := storage.NewService(ctx, option.WithHTTPClient(&signed), option.WithEndpoint(strings.TrimSuffix(s["endpoint"], "/")+"/storage/v1/"))
	if err != nil {
		return nil, err
	}
	return &bucket{s["bucket"], service.Objects, client}, nil
}

func (b *bucket) List(ctx context.Context, prefix string, deep bool, visit func(remote.Object) error) error {
	request := b.objects.List(b.name).Prefix(prefix).Fields("nextPageToken", "items(name,size,updated,generation)")
	if !deep {
		request.Delimiter("/")
	}
	for {
		page, err := request.Context(ctx).Do()
		if err != nil {
			return explain(err)
		}
		for _, item := range page.Items {
			modified, _ := time.Parse(time.RFC3339, item.Updated) // or zero, for unknown
			if err := visit(remote.Object{Name: item.Name, Size: int64(item.Size), Modified: modified, Version: strconv.FormatInt(item.Generation, 10)}); err != nil {
				return err
			}
		}
		if page.NextPageToken == "" {
			return nil
		}
		request.PageToken(page.NextPageToken)
	}
}

func (b *bucket) Open(ctx context.Context, o remote.Object, offset int64) (io.ReadCloser, error) {
	generation, err := strconv.ParseInt(o.Version, 10, 64)
	if err != nil {
		return nil, err
	}
	request := b.objects.Get(b.name, o.Name).Generation(generation).Context(ctx)
	if offset > 0 {
		request.Header().Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	answer, err := request.Download() //nolint:bodyclose // the caller closes it
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok && refusal.Code == http.StatusNotFound {
		return nil, remote.ErrChanged
	} else if err != nil {
		return nil, explain(err)
	}
	return storehttp.Body(answer.Body, answer.Header.Get("Content-Range"), offset)
}

func (b *bucket) Close() error {
	b.http.CloseIdleConnections()
	return nil
}

func explain(err error) error {
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return storehttp.Refusal(refusal.Code, refusal.Message)
	}
	return storehttp.Failure(err)
}

// A signer gives each request a token, which it fetches within that request's context.
type signer struct {
	key   *jwt.Config
	base  *http.Client
	token *oauth2.Token
}

func (s *signer) RoundTrip(r *http.Request) (_ *http.Response, err error) {
	if !s.token.Valid() {
		// Package jwt makes its request without a context.
		bound := *s.base
		bound.Transport = roundTripper(func(login *http.Request) (*http.Response, error) {
			return s.base.Transport.RoundTrip(login.WithContext(r.Context()))
		})
		if s.token, err = s.key.TokenSource(context.WithValue(r.Context(), oauth2.HTTPClient, &bound)).Token(); err != nil {
			if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
				var body struct {
					Code        string `json:"error"`
					Description string `json:"error_description"`
				}
				_ = json.Unmarshal(refusal.Body, &body) // the status says enough
				refusal.ErrorCode, refusal.ErrorDescription = body.Code, body.Description
			}
			return nil, err
		}
	}
	r = r.Clone(r.Context())
	// An object that is stored compressed would otherwise come unpacked, and with no ranges.
	if s.token.SetAuthHeader(r); r.URL.Query().Get("alt") == "media" {
		r.Header.Set("Accept-Encoding", "gzip")
	}
	return s.base.Transport.RoundTrip(r)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
