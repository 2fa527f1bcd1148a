package web_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// withPipeline makes tables, views and tasks that feed one another from a file to an export.
func (s *site) withPipeline() {
	s.Helper()
	s.serverFile("sales.csv", "id,region,amount\n1,1,10\n")
	s.sql("CREATE TABLE sales (id INT EXTERNAL ID, region INT, amount INT)", "CREATE TABLE regions (id INT EXTERNAL ID, name TEXT)",
		"CREATE TABLE mart (name VARCHAR(20) EXTERNAL ID, total INT)", "CREATE TABLE big (id INT)",
		"CREATE DATA CHANGE TASK load_sales UPSERT INTO sales SOURCE FILE 'sales.csv'",
		"CREATE DATA CHANGE TASK load_regions UPSERT INTO regions SOURCE UPLOAD",
		"CREATE VIEW big_sales AS WITH big AS (SELECT * FROM sales WHERE amount > 5) SELECT * FROM big",
		"CREATE DATA CHANGE TASK build_mart UPSERT INTO mart SOURCE (SELECT name, SUM(amount) AS total FROM big_sales s JOIN regions r ON r.id = s.region GROUP BY name)",
		"CREATE DATASET ranking AS SELECT name, total FROM mart WHERE total > (SELECT MIN(amount) FROM sales)", "PUBLISH DATASET ranking AS ranked",
		"RUN DATA CHANGE TASK load_sales")
}

func TestLineage(t *testing.T) {
	s := newSite(t)
	s.withPipeline()
	var flows []string
	for _, row := range s.rows("SELECT CONCAT_WS(' ', from_kind, from_name, '>', to_kind, to_name) FROM prism_system.lineage") {
		flows = append(flows, row[0])
	}
	assert.ElementsMatch(t, []string{
		"file sales.csv > task load_sales", "task load_sales > table sales", "upload > task load_regions", "task load_regions > table regions",
		"table sales > view big_sales", "view big_sales > task build_mart", "table regions > task build_mart", "task build_mart > table mart",
		"table mart > dataset ranking", "table sales > dataset ranking", "dataset ranking > table ranked",
	}, flows)

	p := s.person("root")
	page := p.get("/lineage/sales").text()
	assert.Contains(t, page, "sales.csv File feeds load_sales load_sales Task Success feeds sales sales Table feeds big_sales, ranking big_sales View")
	assert.Contains(t, page, "build_mart Task Never run feeds mart")
	assert.NotContains(t, page, "regions", "which neither feeds it nor is fed by it")
	assert.Contains(t, p.get("/lineage/big").text(), "Nothing is known to feed it")

	s.sql("CREATE DATA CHANGE TASK feedback UPDATE regions SOURCE (SELECT total AS id, name FROM mart)")
	circle := p.get("/lineage/mart").body
	places := regexp.MustCompile(`<foreignObject x="\d+" y="\d+"`).FindAllString(circle, -1)
	assert.Len(t, slices.Compact(places), 12, "each has a place of its own")
	assert.Len(t, regexp.MustCompile(`marker-end`).FindAllString(circle, -1), 12)

	s.user("viewer", "SELECT ON mart", "SELECT ON ranking", "SELECT ON ranked")
	viewer := s.person("viewer")
	assert.Contains(t, viewer.get("/lineage/mart").text(), "Nothing is known", "a definition is for its editors")
	assert.Contains(t, viewer.get("/lineage/ranked").text(), "ranking Dataset feeds ranked")
	assert.Equal(t, 404, s.send(viewer.client, "GET", "/lineage/sales", body{}).status)
}
