package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

const (
	apiPath   = "/api/prismAnalytics/v3/acme_impl1"
	tokenPath = "/ccx/oauth2/acme_impl1/token"
	formType  = "application/x-www-form-urlencoded"
)

type object = map[string]any

// A script calls the API in the way that Workday's Python client does.
type script struct {
	*site
	credentials url.Values
	token       string
}

func (s *site) script(user string) *script {
	s.Helper()
	row := s.rows("CREATE API CLIENT " + user + "_client FOR " + user)[0]
	c := &script{site: s, credentials: url.Values{"grant_type": {"refresh_token"}, "client_id": {row[0]}, "client_secret": {row[1]}, "refresh_token": {row[2]}}}
	c.signIn()
	return c
}

func (c *script) askToken() reply {
	return c.send(c.plain(), "POST", tokenPath, body{formType, []byte(c.credentials.Encode())})
}

func (c *script) signIn() {
	c.Helper()
	c.token = at(c.decode(c.askToken(), http.StatusOK), "access_token")
}

// try sends a body as it is, text as JSON, and any other value encoded.
func (c *script) try(method, path string, content any) reply {
	c.Helper()
	b := body{kind: "application/json"}
	switch content := content.(type) {
	case nil:
	case body:
		b = content
	case string:
		b.content = []byte(content)
	default:
		var err error
		b.content, err = json.Marshal(content)
		require.NoError(c, err)
	}
	return c.send(c.plain(), method, apiPath+path, b, "Authorization", "Bearer "+c.token)
}

func (c *script) decode(r reply, status int) (value any) {
	c.Helper()
	require.Equal(c, status, r.status, "%s: %s", r.path, r.body)
	require.NoError(c, json.Unmarshal([]byte(r.body), &value), r.body)
	return value
}

func (c *script) get(path string) any {
	c.Helper()
	return c.decode(c.try("GET", path, nil), http.StatusOK)
}

func (c *script) post(path string, content any) any {
	c.Helper()
	return c.decode(c.try("POST", path, content), http.StatusCreated)
}

// refused checks the shape of an error, and that it has some words.
func (c *script) refused(r reply, status int, words string) {
	c.Helper()
	failure := c.decode(r, status)
	require.NotEmpty(c, at(failure, "error"))
	require.NotEmpty(c, at(failure, "errors.0.code"))
	require.Contains(c, dig(failure, "errors.0"), "field")
	require.Contains(c, at(failure, "errors.0.error"), words)
}

// dig follows a path of keys and indexes, and gives nil where it leads nowhere.
func dig(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		o, _ := value.(object)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = o[key]
		}
	}
	return value
}

func at(value any, path string) string {
	if found := dig(value, path); found != nil {
		return fmt.Sprint(found)
	}
	return ""
}

func (c *script) tableID(name string) string {
	c.Helper()
	return at(c.get("/tables?name="+name), "data.0.id")
}

// bucketFor derives a bucket from a table, with the key marked whatever the operation.
func (c *script) bucketFor(name, operation string) object {
	c.Helper()
	table := dig(c.get("/tables?limit=100&offset=0&type=full&name="+name), "data.0")
	fields := slices.DeleteFunc(dig(table, "fields").([]any), func(f any) bool { return strings.HasPrefix(at(f, "name"), "WPA_") })
	for _, f := range fields {
		f := f.(object)
		f["useAsOperationKey"] = f["externalId"].(bool)
		for _, key := range []string{"id", "displayName", "required", "externalId"} {
			delete(f, key)
		}
	}
	return object{
		"name": "cli_" + name, "operation": object{"id": "Operation_Type=" + operation}, "targetDataset": object{"id": at(table, "id")},
		"schema": object{"schemaVersion": object{"id": "Schema_Version=1.0"}, "fields": fields, "parseOptions": object{
			"fieldsDelimitedBy": ",", "fieldsEnclosedBy": `"`, "headerLinesToIgnore": 1,
			"charset": object{"id": "Encoding=UTF-8"}, "type": object{"id": "Schema_File_Type=Delimited"},
		}},
	}
}

func gzipFile(text string) body { return multipartOf(part{"file", "data.csv.gz", zipped(text)}) }

// load takes files through a new bucket, and returns it once it has ended.
func (c *script) load(bucket object, files ...string) any {
	c.Helper()
	path := "/buckets/" + at(c.post("/buckets", bucket), "id")
	for _, text := range files {
		c.post(path+"/files", gzipFile(text))
	}
	c.sql("WAIT FOR ACTIVITY " + at(c.post(path+"/complete", nil), "activityId"))
	return c.get(path + "?format=full")
}
