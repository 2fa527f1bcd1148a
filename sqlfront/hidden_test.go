package sqlfront_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

// marked matches every value that is hidden from ann, and no other.
var marked = regexp.MustCompile(`(?i)hush|8675309|1913-`)

const markedFields = "id BIGINT EXTERNAL ID, org TEXT, name TEXT, grade BIGINT, rate DECIMAL(30,2), hired DATE, pay BIGINT, note TEXT"

// markedFile has rows of org a, in which only pay and note are marked, and rows that are marked throughout.
// In each round some rows change, and two are rejected.
func markedFile(round int) string {
	random := rand.New(rand.NewPCG(uint64(round), 1))
	text := "id,org,name,grade,rate,hired,pay,note\n"
	for i := range 20 {
		n := random.IntN(2)
		text += fmt.Sprintf("%d,a,name %d,%d,%[2]d.50,2020-01-0%[3]d,86753090%[2]d,hush %[2]d\n", i, n, n+1)
		text += fmt.Sprintf("86753090%d,hush org,hush %d,86753090%[2]d,86753090%[2]d0000000000.25,1913-01-0%d,8675309,hush\n", i, n, n+1)
	}
	return text + "8675309,hush org,hush,hush,1,1913-01-01,1,hush\n99,a,name,1,1,2020-01-01,hush,hush\n"
}

// startHiding makes the table staff, with a history, rejects, a held run, and tasks that have read it.
// The table twin has just what ann sees of it.
func startHiding(t *testing.T) (s *testServer, root client) {
	t.Helper()
	dir := t.TempDir()
	for round := range 3 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(round, ".csv")), []byte(markedFile(round)), 0o600))
	}
	s = startServer(t, engine.Config{ImportDir: dir})
	root = s.connect(t)
	root.run("CREATE TABLE staff ("+markedFields+")", "CREATE TABLE leads (login TEXT, org TEXT)", "INSERT INTO leads VALUES ('ann', 'a'), ('hush', 'hush org')",
		"RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '0.csv'", "RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '1.csv'",
		"CREATE TABLE twin ("+markedFields+")", "INSERT INTO twin SELECT id, org, name, grade, rate, hired, NULL, LEFT(note, 1) FROM staff WHERE org = 'a'",
		"CREATE TABLE small (id TINYINT, name VARCHAR(6))", "CREATE DATA CHANGE TASK shrink INSERT INTO small SOURCE TABLE staff MAX ERRORS 100%", "RUN DATA CHANGE TASK shrink",
		"CREATE TABLE badges (id BIGINT, FOREIGN KEY (id) REFERENCES staff (id))", "INSERT INTO badges VALUES (1)",
		"CREATE SQL SECURITY INVOKER VIEW staff_view AS SELECT * FROM staff", "CREATE SQL SECURITY INVOKER VIEW twin_view AS SELECT * FROM twin",
		"CREATE USER ann IDENTIFIED BY 'pw', bob IDENTIFIED BY 'pw'", "CREATE ROLE clerks", "GRANT clerks TO ann, bob",
		"GRANT 'Prism: Tables Create', 'Prism Datasets: Create', 'Prism: Manage Connection' TO clerks",
		"CREATE ROW POLICY own ON staff EXCEPT bob USING (org IN (SELECT org FROM leads WHERE login = SUBSTRING_INDEX(USER(), '@', 1) AND login <> 'hush'))",
		"CREATE MASK no_pay ON staff (pay) AS (NULL)", "CREATE MASK initial ON staff (note) AS (LEFT(note, 1))")
	for _, table := range []string{"staff", "twin", "small", "badges", "staff_view", "twin_view"} {
		root.run("GRANT TABLE EDITOR ON " + table + " TO clerks")
	}
	for _, failing := range []string{
		"RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '2.csv' HOLD", "RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '2.csv' MAX ERRORS 0",
		"INSERT INTO staff SELECT * FROM staff WHERE org <> 'a'",
	} {
		root.fails(failing)
	}
	return s, root
}

// outcome is all that a client learns of a statement.
func (c client) outcome(statement string) (rows string, err error) {
	result, err := c.try(statement)
	return fmt.Sprint(spell(result.rows), c.rows("SHOW WARNINGS")), err
}

// Many of the probes fail or warn for a marked value, and for no other. So a reader must get
// the very answer that a table without those values gives, with or without pushdown.
func TestAReaderGetsWhatATableOfTheVisibleRowsWouldGive(t *testing.T) {
	s, _ := startHiding(t)
	ann := s.connect(t, as("ann"))
	probes := []string{
		"$.id * 92233720368547758 > 0", "$.grade * 92233720368547758 > 5", "$.pay * 92233720368547758 > 0", "$.grade + 9223372036854775000 > 0",
		"$.rate * $.rate * 1000 > 0", "$.rate = 0.500000000000000000000000000000", "EXP($.grade) > 3", "POW($.grade, 300) > 1",
		"CAST($.rate AS DECIMAL(4,2)) > 1", "CAST($.note AS DATE) IS NULL", "$.hired - INTERVAL 1990 YEAR IS NOT NULL", "SQRT(1000 - $.grade) > 1",
		"$.grade = (SELECT MAX(grade) FROM TABLE_)", "(SELECT grade FROM TABLE_ x WHERE x.org = $.org AND (x.id = 1 OR x.id > 100)) > 0",
		"$.name LIKE 'h%'", "$.pay IS NULL", "$.note > 'h'", "$.id > 15", "MD5($.name) > '8'", "$.name REGEXP '^h'", "YEAR($.hired) < 2000",
	}
	shapes := []string{
		"SELECT * FROM TABLE_ t WHERE PROBE ORDER BY id",
		"SELECT COUNT(*), MAX(t.name), SUM(t.pay), SUM(PROBE) FROM TABLE_ t",
		"SELECT t.id FROM TABLE_ t JOIN TABLE_ u ON u.id = t.id AND PROBE ORDER BY 1",
		"SELECT t.id FROM badges b LEFT JOIN TABLE_ t ON PROBE ORDER BY 1",
		"SELECT id FROM (SELECT id, PROBE AS p FROM TABLE_ t) d WHERE p ORDER BY 1",
		"SELECT d.id, p FROM (SELECT id, PROBE AS p FROM TABLE_ t) d JOIN badges USING (id)",
		"SELECT PROBE AS p, COUNT(*) FROM TABLE_ t GROUP BY p HAVING p",
		"SELECT id FROM badges WHERE id IN (SELECT id FROM TABLE_ t WHERE PROBE)",
		"SELECT id FROM (SELECT * FROM TABLE_ UNION ALL SELECT * FROM TABLE_) t WHERE PROBE ORDER BY 1",
		"SELECT id, RANK() OVER (ORDER BY PROBE, pay, id) FROM TABLE__view t ORDER BY 1",
		"SELECT id FROM TABLE_ AS OF NOW(6) t WHERE PROBE ORDER BY 1",
		"INSERT INTO small (id) SELECT id FROM TABLE_ t WHERE PROBE",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, probe := range probes {
		// The plain filter is where a store moves most, so each probe gets that, and two other shapes.
		for _, shape := range []string{shapes[0], shapes[1+random.IntN(5)], shapes[6+random.IntN(len(shapes)-6)]} {
			ann.run("SET prism_pushdown = " + []string{"ON", "ON", "ON", "OFF"}[random.IntN(4)])
			statement := strings.ReplaceAll(shape, "PROBE", "("+strings.ReplaceAll(probe, "$", "t")+")")
			got, err := ann.outcome(strings.ReplaceAll(statement, "TABLE_", "staff"))
			want, wantErr := ann.outcome(strings.ReplaceAll(statement, "TABLE_", "twin"))
			assert.NotRegexp(t, marked, fmt.Sprint(got, err), statement)
			assert.Equal(t, fmt.Sprint(want, wantErr), fmt.Sprint(got, err), statement)
			assert.True(t, err == nil || strings.HasPrefix(statement, "INSERT"), "%s: %v", statement, err) // which fails where a query warns
		}
	}
}

func TestNoRouteShowsAHiddenValue(t *testing.T) {
	s, root := startHiding(t)
	ann := s.connect(t, as("ann"))
	routes := []string{
		"SHOW HISTORY OF staff WHERE TRUE", "SHOW HISTORY OF staff WHERE pay > 0 OR grade * 92233720368547758 > 0",
		"SHOW TRINO QUERY FOR staff", "SHOW CREATE TABLE staff", "SHOW TABLE STATUS", "SHOW ROW POLICIES", "SHOW MASKS ON staff", "SHOW DATA CHANGE TASKS",
		"EXPLAIN SELECT * FROM staff", "EXPLAIN PLAN SELECT MD5(name) FROM staff_view", "DESCRIBE SOURCE TABLE staff", "PREVIEW SOURCE TABLE staff",
		"RUN EXPORT TABLE staff TO LOCAL FILE 'a.csv'", "RUN EXPORT (SELECT * FROM staff_view) TO LOCAL FILE 'a.jsonl'",
		"CREATE EXPORT TASK news CHANGES OF staff TO FILE 'a.csv'",
		"CREATE TABLE copied AS SELECT * FROM staff", "CREATE TABLE alike LIKE staff", "RUN DATA CHANGE INSERT INTO alike SOURCE TABLE staff",
		"CREATE DATASET kept SOURCE TABLE staff", "CREATE DATASET derived AS SELECT * FROM staff", "PUBLISH DATASET derived AS published",
		"RUN DATA CHANGE INSERT INTO small SOURCE TABLE staff", "SHOW REJECTED ROWS FOR ACTIVITY LAST", "RUN DATA CHANGE TASK shrink",
		"RUN DATA CHANGE INSERT INTO small SOURCE (SELECT 1 AS id) MAP (name = (SELECT MAX(note) FROM staff))",
		"MERGE INTO twin USING staff s ON twin.id = s.id WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, s.name)",
		"INSERT INTO staff (id) VALUES (1)", "DELETE FROM staff", "ALTER TABLE staff ADD UNIQUE (name)", "ALTER TABLE staff ADD CHECK (pay < 5)", "DROP TABLE staff",
		"ALTER TABLE twin ADD FOREIGN KEY (id) REFERENCES staff (id)", "SELECT * FROM staff FOR UPDATE",
		"ERASE FROM staff WHERE pay > 0 DRY RUN", "SHOW DEFINITIONS",
		"PREVIEW DATA CHANGE TASK shrink", "RUN DATA CHANGE INSERT INTO small SOURCE TABLE staff DRY RUN AS TASK shrink",
		"PREVIEW DATA CHANGE UPSERT INTO staff SOURCE TABLE twin", "PREVIEW DATA CHANGE TRUNCATE AND INSERT INTO twin SOURCE TABLE staff",
	}
	for _, id := range root.rows("SELECT activity_id FROM prism_system.activities") {
		for _, form := range []string{
			"SHOW ACTIVITY %s", "WAIT FOR ACTIVITY %s", "SHOW REJECTED ROWS FOR ACTIVITY %s", "SHOW CHANGES FOR ACTIVITY %s", "SHOW CHANGES FOR ACTIVITY %s SUMMARY",
			"SELECT * FROM staff AS OF %s", "SELECT * FROM staff_view AS OF %s",
		} {
			routes = append(routes, fmt.Sprintf(form, id[0]))
		}
	}
	shown := 0
	check := func(statement string) {
		rows, err := ann.outcome(statement)
		assert.NotRegexp(t, marked, fmt.Sprint(rows, err), statement)
		assert.NotContains(t, fmt.Sprint(err), "1064", statement)
		if strings.Contains(rows, "name 1") {
			shown++
		}
	}
	for _, statement := range routes {
		check(statement)
	}
	for _, database := range []string{"prism", "prism_system", "information_schema"} { // with all that the routes have made
		for _, table := range ann.rows("SHOW TABLES FROM " + database) {
			check("SELECT * FROM " + database + ".`" + table[0] + "`")
		}
	}
	assert.Greater(t, shown, 20, "the routes do show what is not hidden")
	assert.Equal(t, [][]string{{"staff", "NULL"}, {"twin", "20"}},
		ann.rows("SELECT table_name, table_rows FROM information_schema.tables WHERE table_name IN ('staff', 'twin') ORDER BY 1"))

	// Bob sees every row, and so the only marked values that he must miss are those of org a.
	bob := s.connect(t, as("bob"))
	for _, id := range root.rows("SELECT activity_id FROM prism_system.activities WHERE table_name = 'staff'") {
		rows, _ := bob.outcome("SHOW REJECTED ROWS FOR ACTIVITY " + id[0])
		assert.NotRegexp(t, `2020-01-01.*hush`, rows)
	}
}

func TestAFailingPolicyOrMaskQuotesNothing(t *testing.T) {
	s, root := startHiding(t)
	ann := s.connect(t, as("ann"))
	for _, restriction := range []string{"MASK no_pay ON staff (pay) AS (pay * 92233720368547758)", "ROW POLICY own ON staff USING (grade * grade * grade < 0)"} {
		root.run("CREATE OR REPLACE " + restriction)
		for _, statement := range []string{
			"SELECT * FROM staff", "SELECT MD5(pay) FROM staff", "SHOW HISTORY OF staff WHERE TRUE", "RUN EXPORT TABLE staff TO LOCAL FILE 'a.csv'",
			"INSERT INTO twin (id, pay) SELECT id + 100, pay FROM staff", "RUN DATA CHANGE UPSERT INTO twin SOURCE TABLE staff",
		} {
			problem := ann.fails(statement)
			assert.NotRegexp(t, marked, problem, statement)
			assert.Contains(t, problem, "is not shown", statement)
		}
	}
}

func TestAPolicyBindsAnOpenTransactionAndOutlastsARestart(t *testing.T) {
	s := startServer(t, engine.Config{})
	root := s.connect(t)
	root.run("CREATE TABLE w (id INT)", "INSERT INTO w VALUES (1), (2)", "CREATE USER ann IDENTIFIED BY 'pw'", "GRANT SELECT, INSERT ON w TO ann")
	ann := s.connect(t, as("ann"))
	ann.run("PREPARE total FROM 'SELECT SUM(id) FROM w'", "BEGIN", "EXECUTE total")
	root.run("CREATE ROW POLICY `p``q` ON w TO ann, 'Prism: Tables Manage' EXCEPT root USING (id = 1 -- only\n OR id = 5)")
	assert.Equal(t, "1", ann.value("EXECUTE total"))
	assert.Contains(t, ann.fails("INSERT INTO w VALUES (3)"), "binds")
	ann.run("ROLLBACK")

	shown := root.rows("SHOW ROW POLICIES")
	root.run("DROP ROW POLICY `p``q` ON w", shown[0][len(shown[0])-1])
	s = s.restart(t)
	assert.Equal(t, shown, s.connect(t).rows("SHOW ROW POLICIES"))
	assert.Equal(t, "1", s.connect(t, as("ann")).value("SELECT SUM(id) FROM w"))
}
