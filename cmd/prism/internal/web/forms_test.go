package web_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

func attribute(n *html.Node, name string) (value string, present bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

// sent gives what a browser sends for a control that nobody has touched.
func sent(n *html.Node) (value string, isSent bool) {
	value, _ = attribute(n, "value")
	switch kind, _ := attribute(n, "type"); {
	case n.Data == "textarea" && n.FirstChild != nil:
		return n.FirstChild.Data, true
	case n.Data == "select":
		options := slices.DeleteFunc(slices.Collect(n.Descendants()), func(o *html.Node) bool { return o.Data != "option" })
		i := slices.IndexFunc(options, func(o *html.Node) bool { _, selected := attribute(o, "selected"); return selected })
		return attribute(options[max(i, 0)], "value")
	case kind == "checkbox" || kind == "radio":
		_, checked := attribute(n, "checked")
		return value, checked
	case n.Data == "input" && kind != "hidden":
		return strings.NewReplacer("\n", "", "\r", "").Replace(value), true
	}
	return value, n.Data != "button"
}

// trySubmit posts the last form of a page as a browser would, once some of its controls
// have been given values. A name that is given more than once gets all of its values.
func (p *person) trySubmit(page reply, pairs ...string) reply {
	p.Helper()
	document, err := html.Parse(strings.NewReader(page.body))
	require.NoError(p, err)
	var form *html.Node
	for n := range document.Descendants() {
		if n.Type == html.ElementNode && n.Data == "form" {
			form = n
		}
	}
	values, known := url.Values{}, map[string]bool{}
	for n := range form.Descendants() {
		if name, named := attribute(n, "name"); named {
			known[name] = true
			if value, isSent := sent(n); isSent {
				values.Add(name, strings.ReplaceAll(value, "\n", "\r\n"))
			}
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		require.True(p, known[pair[0]], "%s has no control %s: %s", page.path, pair[0], page.text())
		values.Del(pair[0])
	}
	for pair := range slices.Chunk(pairs, 2) {
		values.Add(pair[0], strings.ReplaceAll(pair[1], "\n", "\r\n"))
	}
	path, elsewhere := attribute(form, "action")
	if !elsewhere {
		path = page.path
	}
	return p.send(p.client, "POST", path, body{formType, []byte(values.Encode())})
}

func (p *person) submit(page reply, pairs ...string) reply {
	p.Helper()
	return p.good(p.trySubmit(page, pairs...))
}

// fill opens a form, and submits it.
func (p *person) fill(path string, pairs ...string) reply {
	p.Helper()
	return p.submit(p.get(path), pairs...)
}

// follow opens the first link of a page that has some text, or that label.
func (p *person) follow(page reply, words string) reply {
	p.Helper()
	document, err := html.Parse(strings.NewReader(page.body))
	require.NoError(p, err)
	here, err := url.Parse(page.path)
	require.NoError(p, err)
	for n := range document.Descendants() {
		href, isLink := attribute(n, "href")
		if label, _ := attribute(n, "aria-label"); isLink && n.LastChild != nil && (label == words || n.LastChild.Data == words) {
			there, err := here.Parse(href)
			require.NoError(p, err)
			return p.get(there.RequestURI())
		}
	}
	require.FailNow(p, "no link", "%s has no link %q: %s", page.path, words, page.text())
	return reply{}
}

func TestAwkwardTextInAFormIsRefusedOrStaysText(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, v TEXT)", "INSERT INTO t VALUES (1, 'kept')", "CREATE ROLE r", "CREATE CONNECTION hook TYPE WEBHOOK OPTIONS (url = 'http://127.0.0.1:1/')")
	p := s.person("root")
	for path, good := range map[string][]string{
		"/new/table":                     {"action", "create", "name", "u", "days", "1", "name.0", "a", "type.0", "TEXT", "default.0", ""},
		"/tables/t/add-field":            {"name", "id", "label", "", "format", "", "comment", ""},
		"/tables/t/field?name=v":         {"type", "TEXT", "default", "", "after", "id"},
		"/tables/t/check":                {"condition", "id > 0", "name", ""},
		"/tables/t/unique":               {"fields", "v"},
		"/tables/t/foreign-key?parent=t": {"field.0", "id"},
		"/tables/t/share":                {"grantee", "r", "rights", "SELECT"},
		"/tables/t/mask":                 {"name", "m", "field", "v", "expression", "NULL", "except", ""},
		"/connections/hook/edit":         {"option.url", "", "option.tls_ca", ""},
		"/new/role":                      {"name", "r"},
		"/access/role?name=r":            {"role", "r"},
		"/access/database?name=r":        {"database", "prism", "rights", "SELECT"},
		"/query":                         {"sql", "DO 1"},
	} {
		page := p.get(path)
		for i := 1; i < len(good); i += 2 {
			for _, text := range []string{"", "x`; DROP TABLE t; --", "('\\", "*/ \x00\xff\n"} {
				pairs := slices.Clone(good)
				pairs[i] = text
				r := p.trySubmit(page, pairs...)
				assert.Less(t, r.status, 500, "%s %q: %s", path, pairs, r.text())
			}
		}
	}
	assert.Equal(t, [][]string{{"1", "kept"}}, s.rows("SELECT id, v FROM t"))
}
