package sqlfront_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

func TestInformationSchemaAnswersAndKeepsSecrets(t *testing.T) {
	s := startServer(t, engine.Config{})
	root := s.connect(t)
	root.run("CREATE DATABASE hr", "CREATE DATABASE secret_db", "CREATE TABLE hr.staff (id INT PRIMARY KEY)",
		"CREATE TABLE secret_db.secret_table (secret_id INT PRIMARY KEY)", "CREATE VIEW secret_db.secret_view AS SELECT 1",
		"CREATE TABLE staff (id INT)", "CREATE TABLE secret_pay (id INT PRIMARY KEY)",
		"CREATE USER ann IDENTIFIED BY 'pw'", "CREATE USER secret_user", "CREATE ROLE clerk", "GRANT clerk TO ann",
		"GRANT SELECT ON staff TO clerk", "GRANT INSERT ON hr.* TO ann", "GRANT TABLE OWNER ON secret_pay TO secret_user")
	ann := s.connect(t, as("ann"))

	tables := root.rows("SHOW TABLES FROM information_schema")
	require.Contains(t, tables, []string{"column_privileges"})
	for _, table := range tables {
		query := "SELECT * FROM information_schema.`" + table[0] + "`"
		root.run(query)
		assert.NotRegexp(t, "secret_(db|table|view|id|pay|user)", fmt.Sprint(ann.rows(query)), query)
	}

	assert.Equal(t, [][]string{{"'ann'@'%'", "def", "prism", "staff", "SELECT", "NO"}}, ann.rows("SELECT * FROM information_schema.TABLE_PRIVILEGES"))
	assert.Equal(t, [][]string{{"'ann'@'%'", "def", "hr", "INSERT", "NO"}}, ann.rows("SELECT * FROM information_schema.schema_privileges"))
	assert.Equal(t, [][]string{{"'ann'@'%'", "def", "USAGE", "NO"}}, ann.rows("SELECT * FROM information_schema.user_privileges"))
	assert.Equal(t, "6", root.value("SELECT COUNT(*) FROM information_schema.table_privileges WHERE grantee LIKE '%secret_user%' AND is_grantable = 'YES'"))
	assert.Equal(t, "6", root.value("SELECT COUNT(*) FROM information_schema.user_privileges p WHERE p.grantee LIKE '%root%'"))
	assert.Regexp(t, "not found|doesn't exist", ann.fails("SHOW KEYS FROM secret_pay WHERE TRUE"))
	assert.Len(t, root.rows("SHOW KEYS FROM hr.staff WHERE Column_name = ?", "id"), 1)
}
