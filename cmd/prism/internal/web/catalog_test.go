package web_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSearchIsByWordsAndKeptAcrossTabs(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE claims (id INT) DISPLAY NAME 'Payroll Claims (2026)'", "CREATE TABLE payroll_2025 (id INT) DISPLAY NAME '100% paid'",
		"CREATE VIEW payroll_2026_eu AS SELECT id FROM claims", "CREATE VIEW other AS SELECT 1 AS n", "CREATE DATASET derived AS SELECT 1 AS n")
	p := s.person("root")
	found := p.get("/tables?q=2026+PAYROLL")
	assert.Contains(t, found.text(), "Tables 1 Views 1 Datasets 0 Tasks 0 Connections 0 Dropped 0")
	assert.Contains(t, found.text(), "Payroll Claims (2026)")
	assert.NotContains(t, found.text(), "payroll_2025")
	assert.Contains(t, found.body, `href="/views?q=2026&#43;PAYROLL"`)
	assert.Contains(t, p.get("/tables?q=%25").text(), "Tables 1 Views 0")

	views := p.get("/views")
	assert.Contains(t, views.text(), "Database other prism payroll_2026_eu prism", "a dataset is not among them")
	assert.Contains(t, p.follow(views, "other").text(), "Open in Query n 1")
	assert.Contains(t, p.get("/tables/other?tab=definition").text(), "SELECT 1 AS n", "a link need not know what it names")
}

func TestListsArePaged(t *testing.T) {
	s := newSite(t)
	for i := range 52 {
		s.sql(fmt.Sprintf("CREATE VIEW v%02d AS SELECT 1 AS n", i))
	}
	p := s.person("root")
	first := p.get("/views?q=v")
	assert.Contains(t, first.text(), "v49 prism 1 to 50 of 52 Next")
	second := p.follow(first, "Next")
	assert.Contains(t, second.text(), "Database v50 prism v51 prism 51 to 52 of 52 Previous")
	assert.Contains(t, second.path, "q=v")
	assert.Contains(t, p.get("/views?page=9").text(), "past the end")
}
