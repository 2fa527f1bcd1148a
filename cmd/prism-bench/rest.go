package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// A reply has what the benchmark needs of any of the REST API's answers.
type reply struct {
	ID    string  `json:"id"`
	Token string  `json:"access_token"`
	Data  []reply `json:"data"`
}

// A restClient sends requests until one fails.
type restClient struct {
	url, token string
	err        error
}

func (c *restClient) send(ctx context.Context, method, path, kind string, body io.Reader) (r reply) {
	if c.err == nil {
		c.err = c.exchange(ctx, method, path, kind, body, &r)
	}
	return r
}

func (c *restClient) exchange(ctx context.Context, method, path, kind string, body io.Reader, r *reply) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", kind)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		text, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s %s: %s", method, path, text)
	}
	return json.NewDecoder(response.Body).Decode(r)
}

// runByREST signs in, uploads the file, and runs the task with it.
func runByREST(ctx context.Context, s *site, w *way) error {
	const api, asJSON = "/api/prismAnalytics/v3/bench", "application/json"
	var id, secret, refresh string
	if err := s.QueryRowContext(ctx, "CREATE API CLIENT bench FOR root").Scan(&id, &secret, &refresh); err != nil {
		return err
	}
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {id}, "client_secret": {secret}, "refresh_token": {refresh}}
	c := &restClient{url: s.url}
	c.token = c.send(ctx, http.MethodPost, "/ccx/oauth2/bench/token", "application/x-www-form-urlencoded", strings.NewReader(form.Encode())).Token
	tasks := c.send(ctx, http.MethodGet, api+"/dataChanges?name=k", asJSON, nil).Data
	container := c.send(ctx, http.MethodPost, api+"/fileContainers", asJSON, nil).ID
	file, err := os.Open(filepath.Join(s.dir, w.file))
	if err = errors.Join(err, c.err); err != nil {
		return err
	}
	defer file.Close()
	kind, body := asPart(file)
	c.send(ctx, http.MethodPost, api+"/fileContainers/"+container+"/files", kind, body)
	parameters := "{}"
	if w.parameter != "" {
		parameters = fmt.Sprintf("{%q: %q}", parameterName, w.parameter)
	}
	request := fmt.Sprintf(`{"fileContainerWid": %q, "parameters": %s}`, container, parameters)
	run := c.send(ctx, http.MethodPost, api+"/dataChanges/"+tasks[0].ID+"/activities", asJSON, strings.NewReader(request))
	if c.err != nil {
		return c.err
	}
	return step(ctx, s.DB, "WAIT FOR PIPELINE "+run.ID, "DROP API CLIENT bench")()
}

// asPart wraps a file as the last part of a form, after some names with their values.
func asPart(file *os.File, values ...[2]string) (kind string, body io.Reader) {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	for _, v := range values {
		_ = form.WriteField(v[0], v[1]) // a buffer does not fail
	}
	_, _ = form.CreateFormFile("file", filepath.Base(file.Name()))
	head := frame.Len()
	_ = form.Close()
	return form.FormDataContentType(), io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), file, bytes.NewReader(frame.Bytes()[head:]))
}
