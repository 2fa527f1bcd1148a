package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A browser posts the console's forms, for one user.
type browser struct {
	client     http.Client
	url, token string
}

var (
	tokenOnPage   = regexp.MustCompile(`name="csrf" value="([^"]*)"`)
	failureOnPage = regexp.MustCompile(`role="alert">([^<]+)`)
)

func signIn(ctx context.Context, s *site, w *way) (*browser, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	b, login := &browser{client: http.Client{Jar: jar}, url: s.url}, s.loginFor(w)
	return b, b.submit(ctx, "/signin?next=/query", url.Values{"user": {login.User}, "password": {login.Passwd}})
}

// submit posts a form that has no file, and fails if the page that answers tells of a failure.
func (b *browser) submit(ctx context.Context, to string, form url.Values) error {
	form.Set("csrf", b.token)
	_, page, err := b.post(ctx, to, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
	if failure := failureOnPage.FindSubmatch(page); failure != nil {
		return fmt.Errorf("%s: %s", to, failure[1])
	}
	return err
}

// post follows any redirection, and returns the page at its end.
func (b *browser) post(ctx context.Context, to, kind string, body io.Reader) (address string, page []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.url+to, body)
	if err != nil {
		return "", nil, err
	}
	request.Header.Set("Content-Type", kind)
	response, err := b.client.Do(request)
	if err != nil {
		return "", nil, err
	}
	defer response.Body.Close()
	if page, err = io.ReadAll(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", to, response.Status)
	}
	if token := tokenOnPage.FindSubmatch(page); token != nil {
		b.token = string(token[1])
	}
	return response.Request.URL.Path, page, err
}

// runByConsole signs in, and sends the file with the Run dialog of the task's page.
func runByConsole(ctx context.Context, s *site, w *way) error {
	b, err := signIn(ctx, s, w)
	if err != nil {
		return err
	}
	file, err := os.Open(filepath.Join(s.dir, w.file))
	if err != nil {
		return err
	}
	defer file.Close()
	kind, body := asPart(file, [2]string{"csrf", b.token}, [2]string{"parameter." + parameterName, w.parameter})
	address, page, err := b.post(ctx, "/tasks/k/run", kind, body)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(address, "/activities/") {
		return fmt.Errorf("the run did not start: %s", failureOnPage.Find(page))
	}
	return step(ctx, s.DB, "WAIT FOR PIPELINE "+path.Base(address))()
}

// sendByConsole signs in, and runs a statement on the Query page.
func sendByConsole(ctx context.Context, s *site, w *way, statement string) error {
	b, err := signIn(ctx, s, w)
	if err != nil {
		return err
	}
	return b.submit(ctx, "/query", url.Values{"sql": {statement}})
}
