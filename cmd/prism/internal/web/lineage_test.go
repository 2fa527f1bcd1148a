package web_test

import (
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
}
