package web_test

import (
	"archive/zip"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p *person) query(sql string, pairs ...string) reply {
	return p.try("/query", append(pairs, "sql", sql, "editor", "one")...)
}

// awaitStatements waits until so many statements that have some text are running.
func (s *site) awaitStatements(text, count string) {
	s.Helper()
	running := "SELECT COUNT(*) FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND info LIKE '%" + text + "%'"
	for deadline := time.Now().Add(time.Minute); s.value(running) != count; time.Sleep(5 * time.Millisecond) {
		require.True(s, time.Now().Before(deadline), "there are never %s statements with %s", count, text)
	}
}

func TestTheQueryPageRunsWithTheUsersRights(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE DATABASE hr", "CREATE TABLE hr.t (id INT EXTERNAL ID, v TEXT)", "CREATE TABLE secret (pay INT)")
	s.user("ann", "SELECT, INSERT ON hr.t")
	p := s.person("ann")
	p.get("/query?sql=" + url.QueryEscape("INSERT INTO hr.t VALUES (9, 'by a link')"))

	page := p.query("INSERT IGNORE INTO t VALUES (1, '<i>;'), (2, NULL), (1, 'again');\nSET @n = 0;\nSELECT * FROM t WHERE id > @n ORDER BY id;\nDELETE FROM t; SELECT 1; SELECT 2", "database", "hr")
	assert.Regexp(t, `Rows affected: 2\. .*2 rows .* id v 1 <i>; 2 null .*Line 4: DELETE command denied.*\(error 1142\) 2 statements did not run`, page.text())
	assert.Contains(t, page.body, `class="notice warning"`)
	assert.NotContains(t, page.body, "<i>")
	assert.Contains(t, p.query("SELECT * FROM secret").text(), "error 1146")

	assert.Contains(t, p.query("BEGIN; INSERT INTO hr.t VALUES (3, 'lost')").text(), "rolled back")
	assert.Contains(t, p.query("SET autocommit = 0; INSERT INTO hr.t VALUES (3, 'lost')").text(), "rolled back")
	assert.NotContains(t, p.query("BEGIN; INSERT INTO hr.t VALUES (4, 'kept'); COMMIT").text(), "rolled back")
	assert.Equal(t, [][]string{{"1"}, {"2"}, {"4"}}, s.rows("SELECT id FROM hr.t ORDER BY id"))

	assert.Contains(t, p.query("INSERT INTO hr.t VALUES (5, ''), (6, ''); SELECT ROW_COUNT() AS n").text(), " n 2", "the page's own statements go unnoticed")

	for sql, refusal := range map[string]string{
		" -- nothing": "Type a statement", strings.Repeat("DO 1;", 101): "up to 100 statements", "LOAD DATA LOCAL INFILE 'a.csv' INTO TABLE hr.t": "cannot reach a LOCAL FILE",
	} {
		assert.Contains(t, p.query(sql).text(), refusal)
	}
}

func TestTheQueryPageShowsPartOfALargeResultAndDownloadsAll(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (i INT)", "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40) SELECT i FROM n")
	p := s.person("root")
	const pairs = "SELECT a.i, b.i AS j, '=é' AS v FROM t a, t b ORDER BY 1, 2"
	page := p.query(pairs + "; " + pairs).text()
	assert.Equal(t, 2, strings.Count(page, "1,000 rows"))
	assert.Equal(t, 2, strings.Count(page, "Only the first rows"))
	assert.Contains(t, p.query("SELECT REPEAT('x', 1000000) FROM t").text(), "8 rows")

	csv := p.query(pairs+"; -- all of them", "download", "csv")
	assert.Equal(t, `attachment; filename="query.csv"`, csv.header.Get("Content-Disposition"))
	assert.True(t, strings.HasPrefix(csv.body, "\uFEFFi,j,v\n1,1,'=é\n"), csv.body)
	assert.Equal(t, 1601, strings.Count(csv.body, "\n"))
	book := p.query(pairs, "download", "xlsx").body
	_, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	require.NoError(t, err)

	for _, sql := range []string{"SET @a = 1; SELECT @a", "DELETE FROM t", "SELECT 1) TO FILE 'x.csv' -- ", "SELECT 1 AS a, 2 AS a"} {
		refused := p.query(sql, "download", "csv")
		assert.Equal(t, http.StatusBadRequest, refused.status, sql)
		assert.Empty(t, refused.header.Get("Content-Disposition"))
	}
}

func TestCancelingAQuery(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)")
	p, other := s.person("root"), s.person("root")
	release := s.hold("INSERT INTO t VALUES (0)")
	const script = "INSERT INTO t VALUES (111); INSERT INTO t VALUES (2)"
	var page reply
	var running sync.WaitGroup
	running.Go(func() { page = p.query(script) })
	s.awaitStatements("(111)", "1")
	assert.Equal(t, http.StatusConflict, p.query("SELECT 1").status, "a double click runs nothing twice")
	other.try("/query/cancel", "editor", "one")
	s.awaitStatements("(111)", "1")
	p.try("/query/cancel", "editor", "one")
	running.Wait()
	assert.Contains(t, page.text(), "(error 1317) 1 statement did not run")

	ctx, leave := context.WithCancel(t.Context())
	request, err := http.NewRequestWithContext(ctx, "POST", s.url+"/query", strings.NewReader(url.Values{"csrf": {p.token}, "sql": {script}}.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", formType)
	running.Go(func() {
		_, err := p.client.Do(request) //nolint:bodyclose // there is none
		assert.ErrorIs(t, err, context.Canceled)
	})
	s.awaitStatements("(111)", "1")
	leave()
	running.Wait()
	s.awaitStatements("(111)", "0")
	release()
	assert.Empty(t, s.rows("SELECT * FROM t"))
}
