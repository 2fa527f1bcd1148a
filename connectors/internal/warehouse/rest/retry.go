package rest

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prism/prism/connectors/internal/remote"
	"github.com/prism/prism/connectors/internal/warehouse/link"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// A Refusal is an answer whose status is not success.
type Refusal struct {
	Status        int
	Code, Message string // the service's own, if it gave any
	Passing       bool   // the call is worth making again
	after         time.Duration
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("the service answered %d %s", r.Status, cmp.Or(r.Code, http.StatusText(r.Status)))
	if r.Message != "" {
		text += fmt.Sprintf(": %.1000s", r.Message)
	}
	return text
}

// Refused returns the refusal that err is, or else an empty one.
func Refused(err error) Refusal {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return *r
	}
	return Refusal{}
}

func (c *Client) refusal(ctx context.Context, response *http.Response) error {
	body, err := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	if err != nil {
		return link.Explain(ctx, err)
	}
	r := &Refusal{Status: response.StatusCode}
	switch r.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		r.Passing = true
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		r.after = time.Duration(seconds) * time.Second
	}
	var oauth struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}
	if json.Unmarshal(body, &oauth) == nil {
		r.Code, r.Message = oauth.Error, oauth.Description
	}
	if r.Status/100 == 3 {
		r.Message = "redirects are not followed; check the connection's endpoint"
	} else if c.explain != nil {
		c.explain(r, body)
	}
	if r.Passing {
		return remote.Transient(r)
	}
	return r
}

// noAnswer explains a call that got no status. It may pass unless the address or
// the certificate is wrong: net/http has no type for a connection that drops between calls.
func noAnswer(ctx context.Context, err error) error {
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, lookup := errors.AsType[*net.DNSError](err)
	if err = link.Explain(ctx, err); certificate || lookup || ctx.Err() != nil {
		return err
	}
	return remote.Transient(err)
}

// retry gives up at once on a service that has never answered. Nothing is lost
// then, and the caller is the one to decide whether to start again.
func (c *Client) retry(ctx context.Context, try func() error) error {
	for tries, pause := 0, firstPause; ; tries, pause = tries+1, min(2*pause, longestPause) {
		err := try()
		if tries == c.retries || !c.reached.Load() || !errors.Is(err, remote.ErrTransient) {
			return err
		}
		jittered := pause/2 + rand.N(pause/2) //nolint:gosec // it only spreads the load
		if err := sleep(ctx, min(max(jittered, Refused(err).after), longestPause)); err != nil {
			return err
		}
	}
}

// Poll asks whether a query has finished until it has, or the timeout has passed.
func (c *Client) Poll(ctx context.Context, finished func(context.Context) (bool, error)) error {
	late := fmt.Errorf("the query did not finish within %v; if it needs longer, raise the option timeout", c.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, remote.Transient(late))
	defer cancel()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		if done, err := finished(ctx); done || err != nil {
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// Tidy makes a call that frees something at the service, even if ctx has ended.
// It does not wait long or mind failure, since the service frees it too, in time.
func Tidy(ctx context.Context, f Fetcher, call Call) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = f.Fetch(ctx, call)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
