// Package storehttp is what the stores that speak HTTP have in common: how
// they are reached, and which of their failures may pass.
package storehttp

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/prism/prism/connectors/internal/remote"
)

// CertificateOption names the authorities that Client trusts.
func CertificateOption() remote.Option {
	return remote.Option{Name: "tls_ca", Help: "the certificates to trust in place of the system's, as PEM", Address: true}
}

// Client returns a client that uses no proxy, follows no redirect, and leaves
// a compressed body as it is.
func Client(s remote.Settings) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if pem := s["tls_ca"]; pem != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(pem)) {
			return nil, errors.New("tls_ca holds no certificate; give the text of a PEM file")
		}
	}
	return &http.Client{
		Transport:     &http.Transport{TLSClientConfig: config, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// Check reports a bad tls_ca, or the first of the named options that is set
// and is no URL.
func Check(s remote.Settings, urls ...string) error {
	for _, name := range urls {
		u, err := url.Parse(s[name])
		if s[name] != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.User != nil || u.RawQuery != "") {
			return fmt.Errorf("%s must start with https:// or http://, name a host, and hold no password or query", name)
		}
	}
	_, err := Client(s)
	return err
}

// Refusal is the error for an answer that is no success. Its details are the
// service's own code and message.
func Refusal(status int, details ...string) error {
	text := fmt.Sprintf("the service answered %d %s", status, http.StatusText(status))
	for _, detail := range details {
		if detail, _, _ = strings.Cut(detail, "\n"); detail != "" && detail != http.StatusText(status) {
			text += fmt.Sprintf(": %.300s", strings.TrimSuffix(detail, "."))
		}
	}
	switch {
	case status == http.StatusPreconditionFailed:
		return remote.ErrChanged
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return errors.New(text + "; check the credentials, and what they may read")
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= 500 && status != http.StatusNotImplemented:
		return remote.Transient(errors.New(text))
	}
	return errors.New(text)
}

// Failure is the error for a request that the store gave no whole answer to.
// It leaves out the URL, which may hold a signature.
func Failure(err error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("cannot sign in: %w", Refusal(refused.Response.StatusCode, refused.ErrorCode, refused.ErrorDescription))
	}
	request, sent := errors.AsType[*url.Error](err)
	if sent {
		err = request.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, network := errors.AsType[net.Error](err)
	if lookup, ok := errors.AsType[*net.DNSError](err); untrusted || ok && lookup.IsNotFound || errors.Is(err, http.ErrSchemeMismatch) {
		return err
	}
	if sent || network || errors.Is(err, io.ErrUnexpectedEOF) {
		return remote.Transient(err)
	}
	return err
}

// Body returns the body of an answer to a request for an object from an
// offset, once its Content-Range shows that it starts there.
func Body(body io.ReadCloser, contentRange string, offset int64) (io.ReadCloser, error) {
	if offset > 0 && !strings.HasPrefix(contentRange, fmt.Sprintf("bytes %d-", offset)) {
		_ = body.Close()
		return nil, errors.New("the download was cut off, and the service cannot resume it")
	}
	return reader{body}, nil
}

type reader struct{ io.ReadCloser }

func (r reader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		err = remote.Transient(err)
	}
	return n, err
}
