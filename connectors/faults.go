package connectors

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/link"
	"github.com/prism/prism/connectors/internal/remote"
)

// Work that fails in a way that may pass gets maxAttempts. The pause starts at
// about firstPause, and doubles. It is wakingFactor times as long for a service that is starting.
const (
	maxAttempts  = 5
	firstPause   = 400 * time.Millisecond
	wakingFactor = 20
)

// retry calls attempt until it succeeds, or fails for good. One that has made
// progress starts the count again.
func (s *Service) retry(ctx context.Context, attempt func() (progress bool, err error)) error {
	for failures := 1; ; failures++ {
		progress, err := attempt()
		if progress {
			failures = 1
		}
		if !errors.Is(err, remote.ErrTransient) || errors.Is(err, remote.ErrTimeout) || ctx.Err() != nil {
			return err
		}
		if failures == maxAttempts {
			return fmt.Errorf("%w (tried %d times)", err, maxAttempts)
		}
		pause := s.firstPause << (failures - 1)
		if errors.Is(err, remote.ErrWaking) {
			pause *= wakingFactor
		}
		if err := link.Sleep(ctx, link.Jitter(pause)); err != nil {
			return err
		}
	}
}

// patiently runs work, and stops it if it goes for too long without calling alive.
func patiently(ctx context.Context, patience time.Duration, work func(ctx context.Context, alive func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(patience, func() { cancel(remote.Transient(fmt.Errorf("there was no answer for %s", patience))) })
	defer timer.Stop()
	if err := work(ctx, func() { timer.Reset(patience) }); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// blame lays a failure on the service, unless it is only that ctx has ended.
func (s *Service) blame(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.named(err)
}

// named returns an error that names the connection, and is the service's unless
// it has a reason. It wraps nothing, since a vendor's error may hold a secret.
func (s *Service) named(err error) error {
	if err == nil {
		return nil
	}
	reason := catalog.ReasonOf(err)
	if reason == "" || reason == catalog.FieldCount { // which would pass for the flaw of one row
		reason = catalog.ServiceFailed
	}
	return reason.Errorf("connection %s: %s", s.connection.Name, s.scrub(err.Error()))
}

// longRuns finds the parts of a key file or signed URL that are secret by themselves.
var longRuns = regexp.MustCompile(`[A-Za-z0-9+/%]{32,}`)

// scrub hides the secrets in a text, however a service may have quoted them.
func (s *Service) scrub(text string) string {
	var secrets []string
	for _, o := range s.kind.Options {
		if value := s.settings[o.Name]; o.Secret && value != "" && value != HiddenValue {
			quoted := fmt.Sprintf("%q", value)
			secrets = append(secrets, value, quoted[1:len(quoted)-1], url.QueryEscape(value), url.PathEscape(value))
			for _, user := range []string{s.settings["user"], s.settings["proxy_user"]} {
				secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(user+":"+value)))
			}
			secrets = append(secrets, longRuns.FindAllString(value, -1)...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, secret := range slices.Compact(secrets) {
		text = hide(text, secret)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// hide leaves a short secret where it is part of a longer word: the gaps would spell it.
func hide(text, secret string) string {
	inWord := func(i int) bool {
		return len(secret) < 8 && 0 <= i && i < len(text) && (text[i] == '_' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' || '0' <= text[i] && text[i] <= '9')
	}
	for from := 0; ; {
		at := strings.Index(text[from:], secret)
		if at < 0 {
			return text
		}
		start, end := from+at, from+at+len(secret)
		if from = start + 1; !inWord(start-1) && !inWord(end) {
			text, from = text[:start]+HiddenValue+text[end:], start+len(HiddenValue)
		}
	}
}
