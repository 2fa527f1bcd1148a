package sqlfront_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/engine"
)

func TestAGrantOpensOneConnection(t *testing.T) {
	s := startServer(t, engine.Config{})
	root, store := s.connect(t), startS3(t)
	store.put("hr/a.csv", "id,extra\n1,fine\nx,of hr\n")
	store.put("finance/a.csv", "id,extra\n2,fine\nx,of finance\n")
	create := func(name string) string {
		return "CREATE OR REPLACE CONNECTION " + name + " TYPE S3 OPTIONS (" + store.options + ", writable = true, directory = '" + name + "')"
	}
	root.run(create("hr"), create("finance"), "CREATE TABLE t (id INT)", "CREATE USER ann IDENTIFIED BY 'pw'", "CREATE ROLE `use`", "GRANT use TO ann",
		"GRANT TABLE EDITOR ON t TO ann", "GRANT USE ON CONNECTION HR TO `use`")
	rejectsOf := func(connection string) string {
		return "SHOW REJECTED ROWS FOR ACTIVITY " + root.rows("RUN DATA CHANGE INSERT INTO t SOURCE CONNECTION " + connection + " OBJECT 'a.csv'")[0][0]
	}
	ofHR, ofFinance := rejectsOf("hr"), rejectsOf("finance")

	ann := s.connect(t, as("ann"))
	assert.Equal(t, [][]string{{"hr", "S3"}}, ann.rows("SHOW CONNECTIONS"))
	assert.Contains(t, ann.rows("SHOW GRANTS"), []string{"GRANT USE ON CONNECTION `hr` TO `ann`@`%`"})
	assert.Contains(t, ann.rows(ofHR)[0], "of hr")
	assert.NotContains(t, ann.rows(ofFinance)[0], "of finance")
	ann.run("CREATE DATA CHANGE TASK pull INSERT INTO t SOURCE CONNECTION hr PATTERN '*.csv' OPTIONS (timeout = '2m', delimiter = ',')", "RUN DATA CHANGE TASK pull")
	for _, statement := range []string{
		"DESCRIBE SOURCE CONNECTION finance OBJECT 'a.csv'", "DESCRIBE SOURCE CONNECTION nothing OBJECT 'a.csv'",
		"DESCRIBE SOURCE CONNECTION hr OBJECT 'a.csv' OPTIONS (directory = 'finance')", "DESCRIBE SOURCE CONNECTION hr OBJECT 'a.csv' OPTIONS (bucket = 'other')",
		"DESCRIBE SOURCE CONNECTION hr OBJECT '../finance/a.csv'", "SELECT * FROM source('hr', 'SELECT id FROM `../finance/*.csv`')",
		"RUN EXPORT TABLE t TO CONNECTION hr 'out.csv'", "SHOW CREATE CONNECTION hr",
	} {
		assert.Contains(t, ann.fails(statement), "1227", statement)
	}

	root.run("GRANT WRITE ON CONNECTION finance TO ann", create("finance"))
	assert.Contains(t, ann.rows("RUN EXPORT TABLE t TO CONNECTION finance 'out.csv'")[0], "Wrote out.csv", "a connection that is replaced keeps its grants")
	ann.fails("SHOW OBJECTS FROM CONNECTION finance")

	root.run("REVOKE USE ON CONNECTION hr FROM `use`", "DROP CONNECTION finance", create("finance"))
	assert.Empty(t, ann.rows("SHOW CONNECTIONS"))
	assert.NotContains(t, ann.rows(ofHR)[0], "of hr")
	ann.fails("RUN DATA CHANGE TASK pull")
	assert.Contains(t, root.fails("GRANT SELECT ON CONNECTION hr TO ann"), "USE and WRITE")
	assert.Contains(t, root.fails("GRANT USE ON CONNECTION nothing TO ann"), "there is no connection")
}
