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

var restTask = []string{"CREATE DATA CHANGE TASK k INSERT INTO t SOURCE UPLOAD"}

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

// byREST signs in, uploads the entries, runs a task with them and waits for it.
func byREST(ctx context.Context, s *site) error {
	const api, asJSON = "/api/prismAnalytics/v3/bench", "application/json"
	var id, secret, refresh string
	if err := s.QueryRowContext(ctx, "CREATE API CLIENT bench FOR root").Scan(&id, &secret, &refresh); err != nil {
		return err
	}
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {id}, "client_secret": {secret}, "refresh_token": {refresh}}
	c := &restClient{url: s.url}
	c.token = c.send(ctx, http.MethodPost, "/ccx/oauth2/bench/token", "application/x-www-form-urlencoded", strings.NewReader(form.Encode())).Token
	tasks := c.send(ctx, http.MethodGet, api+"/dataChanges", asJSON, nil).Data
	container := c.send(ctx, http.MethodPost, api+"/fileContainers", asJSON, nil).ID
	file, err := os.Open(filepath.Join(s.dir, "entries.csv"))
	if err = errors.Join(err, c.err); err != nil {
		return err
	}
	defer file.Close()
	kind, body := asPart(file)
	c.send(ctx, http.MethodPost, api+"/fileContainers/"+container+"/files", kind, body)
	run := c.send(ctx, http.MethodPost, api+"/dataChanges/"+tasks[0].ID+"/activities", asJSON, strings.NewReader(`{"fileContainerWid": "`+container+`"}`))
	if c.err != nil {
		return c.err
	}
	return step(ctx, s.DB, "WAIT FOR ACTIVITY "+run.ID, "DROP API CLIENT bench")()
}

// asPart wraps a file as the one part of a form.
func asPart(file *os.File) (kind string, body io.Reader) {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_, _ = form.CreateFormFile("file", filepath.Base(file.Name())) // a buffer does not fail
	head := frame.Len()
	_ = form.Close()
	return form.FormDataContentType(), io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), file, bytes.NewReader(frame.Bytes()[head:]))
}
