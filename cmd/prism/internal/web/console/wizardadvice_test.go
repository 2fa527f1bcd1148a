package console

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront"
)

// serve starts a server that reads its files from a folder, and logs in as root.
func serve(t *testing.T, imports string) *sql.DB {
	t.Helper()
	ctx, log := context.Background(), slog.New(slog.DiscardHandler)
	e, err := engine.Open(ctx, engine.Config{Dir: t.TempDir(), ImportDir: imports, Log: log})
	require.NoError(t, err)
	server, err := sqlfront.New(ctx, sqlfront.Config{Engine: e, Log: log})
	require.NoError(t, err)
	login := mysql.NewConfig()
	login.User, login.Passwd, login.DBName = sqlfront.Root, "correct horse", "prism"
	login.DialFunc = func(context.Context, string, string) (net.Conn, error) { return server.Dial(), nil }
	require.NoError(t, server.SetPassword(ctx, login.User, login.Passwd))
	connector, err := mysql.NewConnector(login)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() {
		assert.NoError(t, db.Close())
		assert.NoError(t, server.Close(ctx))
		assert.NoError(t, e.Close())
	})
	return db
}

// The patterns depend on the engine's wording, so each is tried on a message that the engine gives.
func TestAdviceNamesControlsInPlaceOfClauses(t *testing.T) {
	const (
		load    = "RUN DATA CHANGE UPSERT INTO t SOURCE FILE '%s' "
		replace = "RUN DATA CHANGE TRUNCATE AND INSERT INTO t SOURCE FILE '%s' "
		save    = "CREATE DATA CHANGE TASK k TRUNCATE AND INSERT INTO t SOURCE FILE '%s' "
	)
	cases := []struct{ statement, file, want string }{
		{load, "id,name\n1,Jos\xe9\n", "name the file's encoding in Source Options$"},
		{load, "i\x00d\x00\n\x001\x00\n\x00", "set “Encoding” to UTF-16"},
		{"DESCRIBE SOURCE FILE '%s'", "1,2\n3,4\n", "set “Header row” to None, or “Lines to skip” set to 0 if"},
		{load, "id,hired\n1,03/04/2024\n", "give hired the date format MM/dd/yyyy in Source Options or give hired the date format dd/MM/yyyy in"},
		{load, "id,pay\n1,\"1,200\"\n", "set “Decimal separator” to Period or “Decimal separator” set to Comma"},
		{load, "id,name\n1,\"\n2,b\n3,\"\n", "set “Quote” to None if .*, or “Quote” set to"},
		{"CREATE DATA CHANGE TASK by_mark UPSERT INTO t SOURCE FILE '%s' INCREMENTAL BY mark; RUN DATA CHANGE TASK by_mark", "id,name,mark\n1,a,2\n", "give mark a type in Source Options"},
		{load + "SKIP WHEN (a < b)", "id,name,a,b\n1,x,2,2024-01-31\n", "give each a type in Source Options"},
		{"RUN DATA CHANGE UPSERT INTO t SOURCE (SELECT 1 AS id, '%s' AS a) MAP (pay = a)", "", `give a the type DECIMAL\(9,3\) in Source Options`},
		{load, "name\nAl\n", "is not mapped; choose a source field in Mapping"},
		{load, "id,Na_me,N ame\n1,b,c\n", "both match name; choose one in Mapping$"},
		{replace, "id\n1\n", "choose a source field in Mapping, or the expression NULL if"},
		{"RUN DATA CHANGE UPDATE t SOURCE FILE '%s' KEY WPA_LoadID", "WPA_LoadID,id\n1,2\n", "leave it unmapped in Mapping"},
		{save + "INCREMENTAL", "", "in Settings, read only the newest file, or limit"},
		{replace, "id,name\n", "if that is meant, tick “Let a source with no rows remove them all” in Settings$"},
		{load + "MAX ERRORS 0", "id,name\n1,a\nx,b\n", `than the limit of 0 allows \(.*\)$`},
		{load + "MAX ERRORS 5 PERCENT", "id,name\n1,a\nx,b\n", "past the limit of 5 PERCENT"},
		{replace, "id,name\n1,a\nx,b\ny,c\n", "and without a limit in Settings a run"},
		{load + "PARAMETERS (p INT)", "id\n", "parameter p has no value; give it one$"},
		{load + "PARAMETERS (p INT DEFAULT NULL)", "id\n", "its DEFAULT is NULL; give it one$"},
		{save + "MAP (name = @p)", "", "add it to the parameters in Source, or write"},
		{save + "; CREATE DATA CHANGE TASK k INSERT INTO t SOURCE UPLOAD", "", "already exists; give this one another name in Settings$"},
		{load + "DRY RUN", "id,name,pay,hired\n1,a,,\nx,b,,\n", "^$"},
		{load + "DRY RUN", "id,name,pay,hired,more\n1,a,,,\nx,b,,,\n", "^Unused source fields: more$"},
	}
	imports := t.TempDir()
	db := serve(t, imports)
	require.Empty(t, messageOf(t, db, "CREATE TABLE t (id INT EXTERNAL ID, name TEXT, pay DECIMAL(9,3), hired DATE)"))
	require.Empty(t, messageOf(t, db, "INSERT INTO t (id, name) VALUES (1, 'Al')"))
	var messages []string
	for i, c := range cases {
		name := fmt.Sprint(i, ".csv")
		require.NoError(t, os.WriteFile(filepath.Join(imports, name), []byte(c.file), 0o600))
		message := messageOf(t, db, fmt.Sprintf(c.statement, name))
		assert.Regexp(t, c.want, advise(message), c.statement)
		messages = append(messages, message)
	}
	for _, c := range controlsForClauses {
		assert.True(t, slices.ContainsFunc(messages, c.clause.MatchString), "no message has %s", c.clause)
	}
}

// messageOf runs statements, and gives the first error or else the message of the newest activity.
func messageOf(t *testing.T, db *sql.DB, statements string) (message string) {
	t.Helper()
	for statement := range strings.SplitSeq(statements, "; ") {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			return err.Error()
		}
	}
	const newest = "SELECT COALESCE((SELECT message FROM prism_system.activities ORDER BY activity_id DESC LIMIT 1), '')"
	require.NoError(t, db.QueryRowContext(t.Context(), newest).Scan(&message))
	return message
}
