package sqlfront_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/engine"
)

func as(user string) func(*mysql.Config) {
	return func(c *mysql.Config) { c.User, c.Passwd = user, "pw" }
}

func TestNobodyLearnsOfWhatIsNotTheirs(t *testing.T) {
	s := startServer(t, engine.Config{})
	root := s.connect(t)
	root.run("CREATE DATABASE secret_db", "CREATE TABLE secret_db.secret_pay (id INT, secret_field INT)", "INSERT INTO secret_db.secret_pay VALUES (1, 500)",
		"CREATE TABLE secret_table (id INT)", "CREATE TABLE open (id INT)", "CREATE VIEW totals AS SELECT SUM(secret_field) AS total FROM secret_db.secret_pay",
		"CREATE DATASET outer_totals AS WITH c AS (SELECT total FROM totals) SELECT * FROM c", "CREATE DATASET kept SOURCE (SELECT id FROM secret_table)",
		"CREATE DATA CHANGE TASK secret_task INSERT INTO open SOURCE TABLE secret_db.secret_pay", "RUN DATA CHANGE TASK secret_task",
		"CREATE CONNECTION secret_hook TYPE WEBHOOK OPTIONS (url = 'http://127.0.0.1:1/')",
		"CREATE USER secret_user", "CREATE USER ann IDENTIFIED BY 'pw'", "GRANT TABLE EDITOR ON open TO ann",
		"GRANT SELECT ON outer_totals TO ann", "GRANT SELECT ON kept TO ann")
	startUpload(t, s, "INSERT INTO secret_table")
	ann := s.connect(t, as("ann"))
	statements := []string{
		"SHOW DATABASES", "SHOW FULL TABLES", "SHOW TABLE STATUS", "SHOW DATA CHANGE TASKS", "SHOW DATASETS", "SHOW CONNECTIONS", "SHOW GRANTS",
		"SHOW FULL PROCESSLIST", "SHOW CREATE DATASET outer_totals", "SHOW CREATE DATASET kept", "SHOW CREATE VIEW outer_totals",
		"SHOW ACTIVITY 1", "SHOW ACTIVITY 3", "SHOW REJECTED ROWS FOR ACTIVITY 3", "SELECT * FROM opeb", "ALTER TABLE open ADD x INT, DROP id",
		"EXPLAIN SELECT * FROM outer_totals",
	}
	for _, database := range []string{"information_schema", "prism_system"} {
		for _, table := range ann.rows("SHOW TABLES FROM " + database) {
			statements = append(statements, "SELECT * FROM "+database+".`"+table[0]+"`")
		}
	}
	for _, statement := range statements {
		result, err := ann.try(statement)
		assert.NotRegexp(t, "secret_(db|pay|field|table|task|hook|user)", spell(result.rows)+fmt.Sprint(err), statement)
	}
	for _, form := range []string{"SELECT * FROM %s", "DO (SELECT COUNT(*) FROM %s)", "DESCRIBE %s", "DELETE FROM %s", "DROP TABLE %s", "TRUNCATE %s", "GRANT SELECT ON %s TO ann"} {
		assert.Equal(t, strings.ReplaceAll(ann.fails(fmt.Sprintf(form, "no_such_table")), "no_such", "secret"), ann.fails(fmt.Sprintf(form, "secret_table")))
	}
	assert.Equal(t, "500", ann.value("SELECT total FROM outer_totals"), "a view reads as the user who saved it")
	assert.Equal(t, "total", ann.value("SELECT column_name FROM information_schema.columns WHERE table_name = 'outer_totals'"))
	assert.Contains(t, ann.fails("KILL "+root.value("SELECT CONNECTION_ID()")), "1094")
}

func TestRightsAreCheckedAtEachUse(t *testing.T) {
	s := startServer(t, engine.Config{})
	root := s.connect(t)
	root.run("CREATE USER ann IDENTIFIED BY 'pw', bob@localhost IDENTIFIED BY 'pw'", "GRANT 'Prism: Tables Create', 'prism datasets: create' TO ann",
		"CREATE TABLE pay (id INT)", "INSERT INTO pay VALUES (1)", "GRANT SELECT ON pay TO ann")
	ann, bob := s.connect(t, as("ann")), s.connect(t, as("bob"))
	ann.run("CREATE TABLE mine AS SELECT * FROM pay", "CREATE DATA CHANGE TASK k INSERT INTO mine SOURCE TABLE pay",
		"CREATE VIEW v AS SELECT * FROM pay", "GRANT SELECT ON v TO bob", "GRANT RUN ON DATA CHANGE TASK k TO bob")
	assert.Equal(t, [][]string{
		{"GRANT USAGE ON *.* TO `bob`@`%`"}, {"GRANT SELECT ON `prism`.`v` TO `bob`@`%`"}, {"GRANT RUN ON DATA CHANGE TASK `prism`.`k` TO `bob`@`%`"},
	}, bob.rows("SHOW GRANTS FOR CURRENT_USER()"))
	bob.run("CREATE TEMPORARY TABLE pay (id INT)", "INSERT INTO pay VALUES (666)", "RUN DATA CHANGE TASK k", "SHOW REJECTED ROWS FOR ACTIVITY LAST")
	assert.Equal(t, "1", bob.value("SELECT * FROM v"))
	assert.Equal(t, "2", ann.value("SELECT SUM(id) FROM mine"), "a task does not read its runner's temporary tables")

	ann.run("BEGIN", "SELECT * FROM pay")
	root.run("REVOKE SELECT ON pay FROM ann")
	ann.fails("SELECT * FROM pay")
	bob.fails("SELECT * FROM v")
	assert.Contains(t, bob.fails("RUN DATA CHANGE TASK k"), "no longer has the rights")
	assert.Contains(t, root.fails("DROP USER ann"), "task prism.k")

	root.run("GRANT SELECT ON mine TO bob", "DROP TABLE mine", "CREATE TABLE mine (id INT)")
	bob.fails("SELECT * FROM mine")

	root.run("CREATE USER cy IDENTIFIED BY 'pw'")
	cy := s.connect(t, as("cy"))
	root.run("DROP USER cy", "CREATE USER cy IDENTIFIED BY 'other'", "GRANT SELECT ON mine TO cy")
	assert.Contains(t, cy.fails("SHOW PROCESSLIST"), "has been dropped", "a session does not pass to a namesake")

	bob.run("SET PASSWORD = 'new'")
	s.restart(t).connect(t, as("bob"), func(c *mysql.Config) { c.Passwd = "new" }).run("SELECT 1")
}

func TestARunnerNeitherReplacesNorLearnsOfATablesRows(t *testing.T) {
	server := startServer(t, engine.Config{})
	root := server.connect(t)
	root.run("CREATE TABLE pay (id INT, secret INT)", "INSERT INTO pay VALUES (1, 0)", "CREATE TABLE copied (id INT)",
		"CREATE DATA CHANGE TASK k INSERT INTO copied SOURCE TABLE pay",
		"CREATE USER bob IDENTIFIED BY 'pw'", "GRANT RUN ON DATA CHANGE TASK k TO bob", "GRANT 'Prism: Tables Create' TO bob")
	bob := server.connect(t, as("bob"))
	bob.run("CREATE TEMPORARY TABLE pay (id INT)", "INSERT INTO pay VALUES (666)")
	assert.NotContains(t, strings.Join(bob.rows("RUN DATA CHANGE TASK k")[0], " "), "secret")
	assert.Equal(t, "1", root.value("SELECT id FROM copied"))
	assert.Contains(t, root.value("SELECT message FROM prism_system.activities WHERE task_name = 'k'"), "secret")
}
