package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRejectsAreMendedInThePage(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, pay DECIMAL(9,2), note VARCHAR(20))",
		"CREATE DATA CHANGE TASK k TRUNCATE AND INSERT INTO t SOURCE UPLOAD OPTIONS (decimal_separator = ',') MAX ERRORS 100 PERCENT")
	s.user("runner", "RUN ON DATA CHANGE TASK k")
	p := s.person("runner")
	first := p.settle(p.upload("/tasks/k/run", "id;pay;note\n1;1,50;ok\n2;lots;\"a\r\nb\"\n3;x;=1+1\n4;y;<b>\n5;5;a note that is far too long\n")).path
	form := first + "/rejects"
	assert.Contains(t, p.get(form).body, `name="row.2.2" value="&lt;b&gt;"`)
	assert.Contains(t, p.try(form, "numbering", "3.0", "row.0.1", "lots").text(), "Mend a row first")
	assert.Equal(t, http.StatusConflict, p.try(form, "numbering", "2.0", "row.0.1", "2").status)

	second := p.settle(p.post(form, "numbering", "3.0", "row.0.1", "1.200,50", "row.0.2", "a\nb", "row.1.1", "still wrong", "row.2.1", "y"))
	assert.Contains(t, second.text(), "Read 2 Inserted 1 Updated 0 Unchanged 0 Deleted 0 Skipped 0 Rejected 1")
	assert.Contains(t, second.text(), "Corrects Activity 1")
	assert.Contains(t, p.get(second.path+"/rejects").body, `value="still wrong"`)
	assert.Regexp(t, "Corrected by Activity 2 .* 3 still open .* 3 Corrected pay", p.get(first).text())
	assert.NotContains(t, p.get(form).body, "lots")

	stale := p.try(form, "numbering", "3.0", "row.0.1", "9", "row.2.1", "4,25")
	assert.Contains(t, stale.text(), "has been corrected since the page was shown")
	assert.Contains(t, stale.body, `value="4,25"`, "what was typed is kept")

	p.settle(p.post(second.path+"/rejects", "numbering", "3.0", "row.0.1", ""))
	assert.Empty(t, p.offers(second.path), "a later correction has taken its place")
	s.sql("ALTER TABLE t MODIFY note VARCHAR(50)")
	p.settle(p.post(form, "numbering", "3.0", "row.2.1", "4,25", "row.3.retry", "1"))
	assert.Equal(t, [][]string{
		{"1", "1.50", "ok"}, {"2", "1200.50", "a\r\nb"}, {"3", "NULL", "=1+1"}, {"4", "4.25", "<b>"}, {"5", "5.00", "a note that is far too long"},
	}, s.rows("SELECT * FROM t ORDER BY id"))
	assert.Empty(t, p.offers(first))
	assert.Empty(t, s.person("root").offers(first), "nor can it be undone before its corrections")
}

func TestOpenRejectsArePaged(t *testing.T) {
	s := newSite(t)
	file := "id,n\n0,0\n"
	for id := range 30 {
		file += fmt.Sprintf("%d,bad%[1]d\n", id+1)
	}
	s.serverFile("t.csv", file)
	s.sql("CREATE TABLE t (id INT, n INT)", "RUN DATA CHANGE INSERT INTO t SOURCE FILE 't.csv'")
	p := s.person("root")
	p.settle(p.post("/activities/1/rejects", "numbering", "2.0", "row.0.1", "1", "row.1.1", "2", "row.28.1", "29"))
	page := p.get("/activities/1/rejects?page=2")
	assert.Contains(t, page.text(), "26 to 27 of 27")
	assert.Equal(t, 2, strings.Count(page.body, `value="bad`))
	assert.Regexp(t, `(?s)name="row.27.1" value="bad28".*name="row.29.1" value="bad30"`, page.body)
	assert.Equal(t, "32", s.value("SELECT SUM(n) FROM t"))
}

func TestAnEditDoesNotPassToAnotherRowAfterAnErasure(t *testing.T) {
	s := newSite(t)
	s.serverFile("t.csv", "id,n\n1,1\n2,x\n3,y\n4,z\n")
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, n INT)", "RUN DATA CHANGE UPSERT INTO t SOURCE FILE 't.csv'")
	p := s.person("root")
	assert.Contains(t, p.get("/activities/1/rejects").body, `name="numbering" value="2.0"`)
	s.sql("ERASE FROM t WHERE id = 2")
	assert.Empty(t, p.offers(s.newestActivity()), "an erasure cannot be undone")

	refused := p.try("/activities/1/rejects", "numbering", "2.0", "row.1.1", "33")
	assert.Contains(t, refused.text(), "some rejects were erased")
	assert.NotContains(t, refused.body, `value="33"`)
	p.settle(p.post("/activities/1/rejects", "numbering", "2.1", "row.0.1", "33"))
	assert.Equal(t, [][]string{{"1", "1"}, {"3", "33"}}, s.rows("SELECT * FROM t ORDER BY id"))
	assert.Contains(t, p.get("/activities/1").text(), "1 still open")
}
