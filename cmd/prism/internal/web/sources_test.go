package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withLake gives a site the connection lake, to S3 on a loopback port.
func (s *site) withLake() {
	const orders = "order_id;total\n1;12.50\n2;7.00\n"
	backend := s3mem.New()
	require.NoError(s, backend.CreateBucket("files"))
	_, err := backend.PutObject("files", "in/orders.csv", map[string]string{}, strings.NewReader(orders), int64(len(orders)), nil)
	require.NoError(s, err)
	store := httptest.NewServer(gofakes3.New(backend).Server())
	s.Cleanup(store.Close)
	s.sql("CREATE CONNECTION lake TYPE S3 OPTIONS (endpoint = '" + store.URL + "', bucket = 'files', access_key_id = 'id', secret_access_key = 'hush')")
}

func TestTheWizardReadsThroughAConnection(t *testing.T) {
	s := newSite(t)
	s.withLake()
	s.sql("CREATE TABLE orders (order_id INT EXTERNAL ID, total DECIMAL(9,2))")
	s.user("ann", "TABLE EDITOR ON orders", "'Prism: Manage Connection'")
	s.user("bo", "TABLE EDITOR ON orders")
	p := s.person("ann")
	assert.Contains(t, p.post("/connections/lake/test").text(), "works")
	for i, test := range []struct{ selector, text, total string }{
		{"PATTERN", "in/*.csv", "19.50"},
		{"OBJECT", "in/orders.csv", "19.50"},
		{"QUERY", "SELECT * FROM `in/orders.csv` WHERE total > 10", "12.50"},
	} {
		draft, name := p.startWizard(), fmt.Sprint("k", i)
		offer := p.get(draft + "source?kind=connection&connection=lake")
		assert.Contains(t, offer.text(), "in/orders.csv")
		assert.NotContains(t, offer.body, "hush")
		form := []string{"kind", "connection", "connection", "lake", "selector", test.selector, "text", test.text}
		options := p.post(draft+"source", form...).text()
		assert.Contains(t, options, "order_id total 1 12.50")
		assert.Equal(t, test.selector != "QUERY", strings.Contains(options, "Delimiter"))
		p.post(draft+"options", "action", "next")
		p.post(draft+"target", "table", "orders", "operation", "TRUNCATE AND INSERT")
		review := p.onToReview(draft, "name", name, "trigger", "clock", "cron", "@daily", "zone", "Europe/Paris")
		p.settle(p.submit(review, "action", "save-run"))
		assert.Equal(t, test.total, s.value("SELECT SUM(total) FROM orders"))
		assert.Contains(t, s.task(name), "SOURCE CONNECTION `lake` "+test.selector+" '"+test.text+"' SCHEDULE '@daily' TIME ZONE 'Europe/Paris'")
		assert.Contains(t, p.post("/wizard", "task", name).text(), test.text)

		bo := s.person("bo")
		refusal := bo.try(bo.startWizard()+"source", form...).text()
		assert.Contains(t, refusal, "No connections to read from")
		assert.NotContains(t, refusal, "12.50")
	}
}

func TestAWideTableGetsAPageOfItsOwnSize(t *testing.T) {
	s := newSite(t)
	names := make([]string, 200)
	for i := range names {
		names[i] = fmt.Sprint("f", i)
	}
	s.sql("CREATE TABLE t (" + strings.Join(names, " TEXT, ") + " TEXT)")
	p := s.person("root")
	draft := p.startWizard()
	p.upload(draft+"source", strings.Join(names, ",")+"\nin "+strings.Join(names, ",in ")+"\n")
	p.post(draft+"source", "kind", "upload")
	p.post(draft+"options", "action", "next")
	assert.Less(t, strings.Count(p.post(draft+"target", "table", "t", "operation", "INSERT").body, "<option"), 2*len(names))
	assert.Contains(t, p.try(draft+"mapping", "typed.f0", "g").text(), "the source has no field")
	p.post(draft+"mapping", "action", "next", "typed.f0", "f9", "typed.f1", "")
	p.onToReview(draft)
	p.runUnsaved(draft)
	assert.Equal(t, [][]string{{"in f9", "NULL", "in f199"}}, s.rows("SELECT f0, f1, f199 FROM t"))
}

func TestAServiceThatFailsIsNotTheSendersFault(t *testing.T) {
	s := newSite(t)
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(store.Close)
	s.sql("CREATE CONNECTION lake TYPE S3 OPTIONS (endpoint = '"+store.URL+"', bucket = 'files', access_key_id = 'id', secret_access_key = 'hush')",
		"CREATE TABLE t (a INT)", "CREATE DATA CHANGE TASK pull INSERT INTO t SOURCE CONNECTION lake PATTERN '*.csv'")
	p := s.person("root")
	query := func(text string) reply { return p.try(p.startWizard()+"source", "kind", "query", "text", text) }
	failed := query("SELECT * FROM source('lake', 'SELECT * FROM `a.csv`')")
	assert.Equal(t, http.StatusBadGateway, failed.status)
	assert.Contains(t, failed.text(), "the service answered 403")
	assert.Equal(t, http.StatusBadRequest, query("SELECT ABS(1, 2)").status)

	c := s.script("root")
	c.refused(c.try("GET", "/dataChanges/"+at(c.get("/dataChanges"), "data.0.id")+"/validate", nil), http.StatusBadRequest, "403")
}
