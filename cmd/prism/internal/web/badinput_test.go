package web_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// awkward is text that a careless or hostile client might send anywhere.
var awkward = []string{"", "-1", "99999999999999999999", "a.b.c", "x`; DROP TABLE t; --", `'\`, "*/ \x00\xff\n", "WPA_RowID", strings.Repeat("é", 3000)}

// spoil calls try with the document as it is when each of its values in turn is replaced.
func spoil(document any, try func()) {
	wrong := []any{nil, -1, 1 << 40, true, []any{nil}, object{}, awkward[4], awkward[6]}
	switch d := document.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(d)) {
			kept := d[key]
			for _, d[key] = range wrong {
				try()
			}
			d[key] = kept
			spoil(kept, try)
		}
	case []any:
		if len(d) > 0 {
			spoil(d[len(d)-1], try)
		}
	}
}

func TestBadAPIRequestsGetTheErrorShape(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, v DECIMAL(5,2) DEFAULT 1)", "CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE LOCAL FILE 'a.csv'", "CREATE TABLE u LIKE t")
	c := s.script("root")
	check := func(r reply) {
		t.Helper()
		require.Less(t, r.status, 500, "%s: %s", r.path, r.body)
		if r.status >= 400 {
			c.refused(r, r.status, "")
		}
	}
	table, bucket := "/tables/"+c.tableID("u"), c.bucketFor("t", "Upsert")
	task := "/dataChanges/" + at(c.get("/dataChanges"), "data.0.id")
	c.get(task + "/validate")
	paths := []string{"/tables", table, "/buckets", "/buckets/" + at(c.post("/buckets", bucket), "id") + "/files", "/dataChanges", task + "/activities", "/nothing"}
	for _, path := range paths {
		for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
			for _, content := range []any{nil, "null", "[]", "{", `{"fileContainerWid": "'"}`, body{"multipart/form-data; boundary=x", []byte("--x\r\nno")}} {
				check(c.try(method, path, content))
			}
		}
	}
	for _, text := range awkward {
		for _, path := range []string{
			"/tables/$", "/tables?name=$", "/tables?limit=$", "/buckets?offset=$", "/dataChanges?type=$", "/buckets/$", "/buckets/$/errorFile",
			"/dataChanges/$/validate", task + "/activities/$", "/fileContainers/$/files",
		} {
			check(c.try("GET", strings.ReplaceAll(path, "$", url.QueryEscape(text)), nil))
		}
		check(s.send(s.plain(), "POST", tokenPath, body{formType, []byte(text)}))
	}
	c.refused(c.try("POST", "/tables", strings.Repeat(" ", 4<<20+1)), http.StatusRequestEntityTooLarge, "4 MiB")
	c.refused(c.try("DELETE", table, nil), http.StatusMethodNotAllowed, "GET or PATCH or PUT")

	definition := c.get(table + "?type=full").(object)
	definition["fields"] = definition["fields"].([]any)[:2]
	spoil(definition, func() { check(c.try("PUT", table, definition)) })
	var sent any
	require.NoError(t, json.Unmarshal([]byte(staffSchema), &sent))
	spoil(sent, func() {
		check(c.try("POST", "/tables", sent))
		s.sql("DROP TABLE IF EXISTS staff")
	})
	spoil(bucket, func() { check(c.try("POST", "/buckets", bucket)) })
	assert.Equal(t, "0", s.value("SELECT COUNT(*) FROM t"))
}

func TestBadConsoleRequestsAreExplained(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, v TEXT)", "CREATE VIEW w AS SELECT 1 AS id")
	p := s.person("root")
	check := func(r reply) {
		t.Helper()
		require.Less(t, r.status, 500, "%s: %s", r.path, r.text())
	}
	draft := p.startWizard()
	p.upload(draft+"source", "id,v\n1,a\n")
	for _, text := range awkward {
		for _, path := range []string{
			"/$", "/static/$", "/tables/$", "/tables/w", "/tables?q=$", "/tables/t?tab=$", "/tables/t?tab=activities&page=$", "/datasets/$", "/tasks/$", "/activities/$",
			"/activities/$/errors.csv", "/activities?from=$", "/activities?state=$&table=$", "/wizard/$/source", draft + "$", draft + "source?kind=$",
			draft + "source?kind=connection&connection=$", "/signin?next=$",
		} {
			check(s.send(p.client, "GET", strings.ReplaceAll(path, "$", url.QueryEscape(text)), body{}))
		}
		check(p.try("/wizard", "task", text))
		check(p.try("/connections/" + url.PathEscape(text) + "/test"))
		check(p.try(p.tryUpload(p.startWizard("table", text)+"source", text).path, "kind", "upload"))
		for _, kind := range []string{"catalog", "query", "server", "connection"} {
			check(p.try(p.startWizard()+"source", "kind", kind, "text", text, "connection", text, "selector", text, "prompts", text))
		}
		draft = p.startWizard()
		p.upload(draft+"source", "id,v\n1,a\n")
	}
	var passed []func()
	for _, step := range []struct {
		name       string
		good, each []string
	}{
		{"source", []string{"kind", "upload"}, nil},
		{"options", []string{"action", "next"}, []string{"option.delimiter", "option.header", "option.skip_lines", "another.21", "type.v", "format.v"}},
		{"target", []string{"kind", "new", "name", "made"}, []string{"name"}},
		{"target", []string{"kind", "existing", "table", "t", "operation", "UPDATE"}, []string{"table", "operation"}},
		{"mapping", []string{"action", "next", "map.v", "expression", "expr.v", "v"}, []string{"map.id", "expr.v"}},
		{"settings", []string{"action", "next"}, []string{"name", "errors", "skip"}},
		{"review", []string{"action", "again"}, []string{"version"}},
	} {
		for _, field := range step.each {
			for _, text := range awkward {
				form := slices.Clone(step.good)
				if i := slices.Index(form, field); i%2 == 0 {
					form = slices.Delete(form, i, i+2)
				}
				check(p.try(draft+step.name, append(form, field, text)...))
			}
		}
		draft = p.startWizard() // which the steps so far take as far as the next, with nothing awkward in it
		p.upload(draft+"source", "id,v\n1,a\n")
		passed = append(passed, func() { check(p.try(draft+step.name, step.good...)) })
		for _, pass := range passed {
			pass()
		}
	}
	assert.Equal(t, draft+"review", p.review(draft).path)
	assert.Equal(t, "0", s.value("SELECT COUNT(*) FROM t"))
}
