package web_test

import (
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A person uses the console's forms, with no script.
type person struct {
	*site
	client *http.Client
	token  string
}

func (s *site) person(user string) *person {
	s.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(s, err)
	p := &person{site: s, client: &http.Client{Transport: s.transport, Jar: jar}}
	p.token = regexp.MustCompile(`name="csrf" value="(\w+)"`).FindStringSubmatch(p.post("/signin", "user", user, "password", password).body)[1]
	return p
}

func (p *person) cookie() string {
	at, _ := url.Parse(p.url)
	return p.client.Jar.Cookies(at)[0].String()
}

// text is what a page says.
func (r reply) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(r.body, " "))), " ")
}

func (p *person) good(r reply) reply {
	p.Helper()
	require.True(p, r.status == http.StatusOK && !strings.Contains(r.body, `role="alert"`), "%s: %s", r.path, r.text())
	return r
}

func (p *person) get(path string) reply {
	p.Helper()
	return p.good(p.send(p.client, "GET", path, body{}))
}

func (p *person) try(path string, pairs ...string) reply {
	form := url.Values{"csrf": {p.token}}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return p.send(p.client, "POST", path, body{formType, []byte(form.Encode())})
}

func (p *person) post(path string, pairs ...string) reply {
	p.Helper()
	return p.good(p.try(path, pairs...))
}

func (p *person) tryUpload(path, content string) reply {
	return p.send(p.client, "POST", path, multipartOf(part{"csrf", "", p.token}, part{"file", "<i>.csv", content}))
}

func (p *person) upload(path, content string) reply {
	p.Helper()
	return p.good(p.tryUpload(path, content))
}

func (p *person) startWizard(pairs ...string) (draft string) {
	p.Helper()
	return strings.TrimSuffix(p.post("/wizard", pairs...).path, "source")
}

// settle gives a page again, once the newest activity has ended.
func (p *person) settle(r reply) reply {
	p.Helper()
	p.sql("WAIT FOR ACTIVITY " + p.value("SELECT MAX(activity_id) FROM prism_system.activities"))
	return p.get(r.path)
}

func (s *site) task(name string) string { return s.rows("SHOW CREATE DATA CHANGE TASK " + name)[0][1] }

func TestReports(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "CREATE TABLE u (id INT)", "INSERT INTO t VALUES (1)")
	s.pass(200 * day)
	today := s.now().UTC().Format("2006-01-02")
	s.sql("INSERT INTO u VALUES (1), (2)", "RUN DATA CHANGE INSERT INTO t SOURCE (SELECT 1 AS id UNION SELECT 1.5)", "RUN DATA CHANGE INSERT INTO t SOURCE TABLE u DRY RUN")
	p, release := s.person("root"), s.hold("INSERT INTO t VALUES (0)")
	queued := "/activities/" + s.value("RUN DATA CHANGE INSERT INTO t SOURCE TABLE u ASYNC")
	assert.Contains(t, p.get(queued).body, "data-running")
	assert.NotContains(t, p.post(queued+"/cancel").body, "data-running")
	release()
	s.pass(2 * day)
	p = s.person("root")
	assert.Contains(t, p.get("/").text(), "Runs 3 Rows changed 3 Rows rejected 1 Failed runs 0")
	listed := func(query string) string {
		return strings.Join(regexp.MustCompile(`#\d+`).FindAllString(p.get("/activities?"+query).text(), -1), "")
	}
	last := "#" + filepath.Base(queued)
	for query, want := range map[string]string{
		"": last + "#3#2#1", "state=Warning": "#3", "table=U": "#2", "dry=1&state=Success": "#4#2#1", "from=" + today: last + "#3#2", "to=2000-01-01": "",
	} {
		assert.Equal(t, want, listed(query), query)
	}
	for range 22 {
		s.sql("INSERT INTO u VALUES (1)")
	}
	assert.Contains(t, p.get("/activities").body, `href="?page=2"`)
	assert.Equal(t, "#1", listed("page=2"))
}
