package connectors

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/prism/prism/connectors/internal/remote"
)

// webhook is the type that Prism writes to, and reads nothing from.
func webhook() remote.Type {
	return remote.Type{
		Name:    "WEBHOOK",
		Options: []remote.Option{{Name: "url", Help: "where to post, as 'https://…'", Required: true, Secret: true}},
		Check: func(s remote.Settings) error {
			if u, err := url.Parse(s["url"]); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
				return errors.New("a WEBHOOK's url must start with https:// or http://, and name a host")
			}
			return nil
		},
	}
}

// Post sends JSON to a webhook, once.
func (s *Service) Post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.settings["url"], bytes.NewReader(body))
	if err != nil || s.Shape() != Webhook {
		return fmt.Errorf("connection %s is no WEBHOOK", s.connection.Name)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil { // whose own text holds the URL
		return s.blame(ctx, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("connection %s answered %s", s.connection.Name, response.Status)
	}
	return nil
}
