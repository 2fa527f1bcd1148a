//go:build integration

package sqlfront_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// clinicQuestions is what each copy of testdata/clients/clinic.sql must answer alike.
var clinicQuestions = []string{
	"SELECT * FROM owners ORDER BY id",
	"SELECT * FROM animals ORDER BY id",
	"SELECT * FROM visits ORDER BY id",
	"SELECT * FROM readings ORDER BY year",
	"SELECT * FROM bills ORDER BY total",
	"SELECT * FROM large_bills ORDER BY size",
	"SELECT id, settings->>'$.days[1]' FROM owners WHERE email = 'zoe@EXAMPLE.org'",
	"SELECT name FROM animals WHERE name LIKE 'EL%' OR FIND_IN_SET('flu', vaccines) ORDER BY species DESC",
}

const clinicPrograms = `
DELIMITER //
CREATE TRIGGER forget BEFORE DELETE ON animals FOR EACH ROW BEGIN SET @gone = OLD.id; DELETE FROM visits; END//
CREATE PROCEDURE close_books() BEGIN SELECT 1; DELETE FROM visits; END//
`

// A clinic is one copy of that database.
type clinic struct {
	client
	login    []string // the arguments of MySQL's programs
	database string
}

func prismClinic(t *testing.T) clinic {
	t.Helper()
	s := startEmptyServer(t)
	return clinic{s.client, s.login(), "prism"}
}

func (c clinic) dump(t *testing.T, options ...string) string {
	t.Helper()
	return execute(t, "", "mysqldump", slices.Concat(c.login, options, []string{c.database})...)
}

func (c clinic) restore(t *testing.T, dump string, options ...string) {
	t.Helper()
	execute(t, dump, "mysql", slices.Concat(c.login, options, []string{c.database})...)
}

func (c clinic) answers() map[string][][]string {
	answers := map[string][][]string{}
	for _, question := range clinicQuestions {
		answers[question] = c.rows(question)
	}
	return answers
}

// checkGoesOn requires that a copy has the original's counters, defaults and rules.
func (c clinic) checkGoesOn(t *testing.T) {
	t.Helper()
	c.run("INSERT INTO owners (email, `full name`) VALUES ('new@example.org', 'New')", "UPDATE owners SET is_active = FALSE WHERE id = LAST_INSERT_ID()")
	assert.Equal(t, [][]string{{"4", "36", "1"}}, c.rows("SELECT id, LENGTH(public_id), updated_at IS NOT NULL FROM owners WHERE email = 'new@example.org'"))
	c.run("INSERT INTO visits (animal_id, day, starts) VALUES (1, '2024-12-25', '12:00')")
	assert.Equal(t, [][]string{{"1003", "2025-01-08"}}, c.rows("SELECT id, follow_up FROM visits WHERE id = LAST_INSERT_ID()"))
	assert.Contains(t, c.fails("INSERT INTO owners (email, `full name`) VALUES ('KIM@example.org', 'Twin')"), "1062")
	assert.Contains(t, c.fails("INSERT INTO visits (animal_id, starts) VALUES (99, '12:00')"), "1452")
	assert.Contains(t, c.fails("UPDATE visits SET fee = -1"), "3819")
}

func TestRealDumpOfAnApplication(t *testing.T) {
	connect := startMySQL(t)
	login := []string{"--no-defaults", "--host=127.0.0.1", "--port=" + connect(t).value("SELECT @@port"), "--user=root"}
	mysqlClinic := func(database string) clinic {
		c := connect(t)
		c.run("CREATE DATABASE IF NOT EXISTS "+database, "USE "+database)
		return clinic{c, login, database}
	}
	schema, err := os.ReadFile("../testdata/clients/clinic.sql")
	require.NoError(t, err)
	execute(t, string(schema), "mysql", login...)
	original := mysqlClinic("clinic")
	want := original.answers()

	restored, again, back := prismClinic(t), prismClinic(t), mysqlClinic("back")
	restored.restore(t, original.dump(t))
	dump := restored.dump(t)
	again.restore(t, dump)
	back.restore(t, dump)
	for name, c := range map[string]clinic{"from MySQL to Prism": restored, "on to Prism": again, "back to MySQL": back} {
		assert.Equal(t, want, c.answers(), name)
		c.checkGoesOn(t)
	}

	// No statement within a stored program may run as it is refused.
	original.restore(t, clinicPrograms)
	forced := prismClinic(t)
	forced.restore(t, original.dump(t, "--routines"), "--force")
	assert.Equal(t, want, forced.answers())

	checkInsertIDs(t, mysqlClinic("ids").client)
}
