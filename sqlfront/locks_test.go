package sqlfront_test

import (
	"context"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront"
)

func startCounters(t *testing.T) (s *testServer, a, b client) {
	t.Helper()
	s = startServer(t, engine.Config{})
	a, b = s.connect(t), s.connect(t)
	a.run("CREATE TABLE t (n INT)", "CREATE TABLE u (n INT)", "INSERT INTO t VALUES (0)", "CREATE VIEW v AS SELECT * FROM t")
	return s, a, b
}

// findsLocked reports whether another connection has a table.
func (c client) findsLocked(table string) bool {
	c.run("BEGIN")
	defer c.run("ROLLBACK")
	_, err := c.try("SELECT * FROM " + table + " FOR UPDATE NOWAIT")
	if err != nil {
		assert.ErrorContains(c.t, err, "Error 3572")
	}
	return err != nil
}

func TestReadingUnderALockLosesNoUpdate(t *testing.T) {
	s, a, _ := startCounters(t)
	var writers sync.WaitGroup
	for _, way := range []struct{ begin, read, end string }{
		{"BEGIN", "SELECT n FROM t FOR UPDATE", "COMMIT"},
		{"SET autocommit = 0", "SELECT n FROM v FOR UPDATE", "COMMIT"},
		{"LOCK TABLES t WRITE", "SELECT n FROM t", "UNLOCK TABLES"},
	} {
		c := s.connect(t)
		writers.Go(func() {
			for range 10 {
				c.run(way.begin, "SELECT * FROM u")
				c.run("UPDATE t SET n = 1 + "+c.value(way.read), way.end)
			}
		})
	}
	writers.Go(func() {
		for range 10 {
			a.run("UPDATE t SET n = n + 1")
		}
	})
	writers.Wait()
	assert.Equal(t, "40", a.value("SELECT n FROM t"))
}

func TestForUpdateLocksUntilTheTransactionEnds(t *testing.T) {
	s, a, b := startCounters(t)
	a.run("PREPARE p FROM 'SELECT * FROM t FOR UPDATE'")
	for _, statement := range []string{
		"SELECT * FROM t FOR UPDATE", "SELECT * FROM prism.T AS x FOR UPDATE OF x SKIP LOCKED", "SELECT * FROM v FOR UPDATE",
		"SELECT n INTO @n FROM t FOR UPDATE", "SET @n = (SELECT n FROM t FOR UPDATE)", "SELECT * FROM u JOIN t USING (n) FOR UPDATE",
		"WITH w AS (SELECT * FROM t) SELECT 1 UNION SELECT * FROM w FOR UPDATE", "SELECT SUM(COUNT(*)) OVER () FROM t FOR UPDATE",
		"INSERT INTO u SELECT * FROM t FOR UPDATE", "SELECT * FROM t FOR SHARE", "EXECUTE p", "CALL prism_execute('SELECT * FROM t FOR UPDATE')",
	} {
		a.run("BEGIN", statement)
		assert.True(t, b.findsLocked("t"), statement)
		a.run("ROLLBACK")
		assert.False(t, b.findsLocked("t"), statement)
	}

	a.run("BEGIN")
	a.rows("SELECT * FROM t WHERE n = ? FOR UPDATE", 0)
	a.run("SAVEPOINT s", "INSERT INTO u VALUES (1)", "ROLLBACK TO SAVEPOINT s")
	a.fails("SELECT * FROM missing")
	a.fails("SELECT (SELECT n FROM t UNION ALL SELECT n FROM t)") // in the store
	assert.True(t, b.findsLocked("t"))
	assert.False(t, b.findsLocked("u"))
	assert.Equal(t, "0", b.value("SELECT n FROM t"), "readers do not wait")
	a.run("COMMIT")
	assert.False(t, b.findsLocked("t"))

	a.run("CREATE USER reader IDENTIFIED BY 'pw'", "GRANT SELECT ON t TO reader", "SELECT * FROM t FOR UPDATE")
	assert.False(t, b.findsLocked("t"), "outside a transaction")
	a.run("START TRANSACTION READ ONLY", "SELECT * FROM t FOR UPDATE")
	s.connect(t, as("reader")).run("LOCK TABLES t WRITE", "SET autocommit = 0", "SELECT * FROM t FOR UPDATE")
	assert.False(t, b.findsLocked("t"), "by one who cannot change it")

	a.run("BEGIN", "SELECT * FROM t FOR UPDATE")
	require.NoError(t, a.Close())
	b.run("UPDATE t SET n = 1")
}

func TestADeadlockOverReadsEndsOneTransaction(t *testing.T) {
	_, a, b := startCounters(t)
	a.run("BEGIN", "SELECT * FROM t FOR UPDATE")
	b.run("BEGIN", "SELECT * FROM u FOR UPDATE")
	outcomes := make(chan error)
	for c, table := range map[client]string{a: "u", b: "t"} {
		go func() {
			_, err := c.try("SELECT * FROM " + table + " FOR UPDATE")
			outcomes <- err
		}()
	}
	lost, won := <-outcomes, <-outcomes
	if lost == nil {
		lost, won = won, lost
	}
	require.NoError(t, won)
	assert.Regexp(t, "1213.*rolled back", lost)
}

func TestLockTablesLastsUntilUnlocked(t *testing.T) {
	_, a, b := startCounters(t)
	a.run("BEGIN", "INSERT INTO u VALUES (1)", "LOCK TABLES t WRITE, u READ LOCAL", "ROLLBACK")
	assert.Equal(t, "1", b.value("SELECT COUNT(*) FROM u"), "it commits")
	assert.True(t, b.findsLocked("u"), "a writer cannot keep a snapshot")

	a.run("/*!40000 ALTER TABLE t DISABLE KEYS */", "TRUNCATE t", "INSERT INTO t VALUES (7)", "COMMIT")
	assert.Equal(t, "7", b.value("SELECT n FROM t"), "each statement commits as usual")
	a.run("CREATE DATA CHANGE TASK more AS MERGE INTO t USING u ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (u.n)")
	assert.Contains(t, a.fails("RUN DATA CHANGE TASK more"), "Error 1192")
	b.run("RUN DATA CHANGE TASK more ASYNC")
	assert.Contains(t, a.fails("WAIT FOR ACTIVITY "+b.rows("SHOW ACTIVITY LAST")[0][0]), "Error 1192")
	assert.True(t, b.findsLocked("t"))
	assert.Equal(t, "1", a.value("SELECT COUNT(*) FROM t"))
	a.run("SET autocommit = 0", "INSERT INTO t VALUES (8)", "UNLOCK TABLES", "SET autocommit = 1")
	b.run("WAIT FOR ACTIVITY LAST")
	assert.Equal(t, "16", b.value("SELECT SUM(n) FROM t"))

	for _, statement := range []string{"UNLOCK TABLES", "LOCK TABLES u WRITE", "LOCK TABLES t READ", "BEGIN"} {
		a.run("LOCK TABLES v AS x WRITE")
		assert.True(t, b.findsLocked("t"))
		a.run(statement)
		assert.False(t, b.findsLocked("t"), statement)
	}
	a.run("INSERT INTO u VALUES (2)", "UNLOCK TABLES", "ROLLBACK")
	assert.Equal(t, "1", b.value("SELECT COUNT(*) FROM u"), "with nothing locked, it does not commit")
	assert.Contains(t, a.fails("LOCK TABLES t WRITE, missing WRITE"), "Error 1146")
	assert.False(t, b.findsLocked("t"))

	a.run("LOCK TABLES t WRITE")
	require.NoError(t, a.Close())
	b.run("UPDATE t SET n = 1")
}

func TestReadLocksKeepTheTablesAsTheyWere(t *testing.T) {
	s, a, b := startCounters(t)
	a.run("CREATE USER reader IDENTIFIED BY 'pw'", "GRANT SELECT ON t TO reader", "GRANT TABLE EDITOR ON u TO reader")
	reader := s.connect(t, as("reader"))
	const counts = "SELECT CONCAT((SELECT COUNT(*) FROM t), ' ', (SELECT COUNT(*) FROM u))"
	for _, c := range []client{a, reader} {
		for _, autocommit := range []string{"0", "1"} {
			before := b.value(counts)
			c.run("SET autocommit = "+autocommit, "LOCK TABLES t READ /*!32311 LOCAL */, u READ")
			b.run("INSERT INTO t VALUES (1)", "INSERT INTO u VALUES (1)")
			for _, statement := range []string{"DO 1", "COMMIT", "ROLLBACK", "SHOW TABLE STATUS", "SELECT * FROM u FOR UPDATE"} {
				c.run(statement)
				assert.Equal(t, before, c.value(counts), statement)
			}
			for _, statement := range []string{"DELETE FROM u", "TRUNCATE u", "CREATE TEMPORARY TABLE x (n INT)"} {
				assert.Contains(t, c.fails(statement), "Error 1099", statement)
			}
			assert.Equal(t, before, c.value(counts))
			c.run("UNLOCK TABLES")
			assert.Equal(t, b.value(counts), c.value(counts))
		}
	}
	assert.Contains(t, reader.fails("LOCK TABLES u WRITE, t READ"), "Error 1235")
}

// onFakeClock runs a test with the tables of startCounters, on synctest's clock. The option connects to its server.
func onFakeClock(t *testing.T, test func(t *testing.T, s *testServer, server *sqlfront.Server, inProcess func(*mysql.Config))) {
	t.Helper()
	s, _, _ := startCounters(t)
	s.stop()
	e, err := engine.Open(t.Context(), s.config)
	require.NoError(t, err)
	defer e.Close()
	synctest.Test(t, func(t *testing.T) {
		server, err := sqlfront.New(t.Context(), sqlfront.Config{Engine: e})
		require.NoError(t, err)
		defer func() { assert.NoError(t, server.Close(t.Context())) }()
		test(t, s, server, func(c *mysql.Config) {
			c.DialFunc = func(context.Context, string, string) (net.Conn, error) { return server.Dial(), nil }
		})
	})
}

func TestAFailedQueryLetsNoTransactionSeeTwoStates(t *testing.T) {
	const overflow = "SELECT n + 9223372036854775807 FROM u"
	for _, begin := range []string{"BEGIN", "START TRANSACTION READ ONLY", "SET autocommit = 0"} {
		_, a, b := startCounters(t)
		b.run("INSERT INTO u VALUES (1)", "CREATE TABLE other (n INT)")
		a.run(begin, "SELECT * FROM v")
		a.fails(overflow)
		b.run("INSERT INTO other VALUES (1)")
		assert.Equal(t, "1", a.value("SELECT SUM(n) FROM u"), "nothing that it has read has changed")

		a.fails(overflow)
		b.run("INSERT INTO t VALUES (1)")
		assert.Regexp(t, "1213.*t has changed.*rolled back", a.fails("SELECT COUNT(*) FROM other"), begin)
		assert.Equal(t, b.value("SELECT COUNT(*) FROM t"), a.value("SELECT COUNT(*) FROM t"))
	}

	_, a, b := startCounters(t)
	b.run("INSERT INTO u VALUES (1)")
	a.run("BEGIN")
	a.fails(overflow)
	a.run("UPDATE u SET n = 2")
	assert.Equal(t, "2", a.value("SELECT n FROM u"), "its own change is no conflict")
	a.run("COMMIT", "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "BEGIN")
	a.fails(overflow)
	b.run("UPDATE u SET n = 3")
	assert.Equal(t, "3", a.value("SELECT n FROM u"))
}

func TestAnIdleReaderGoesOnOnlyWhereThatIsSafe(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer, _ *sqlfront.Server, inProcess func(*mysql.Config)) {
		t.Helper()
		explicit, implicit, unaffected := s.connect(t, inProcess), s.connect(t, inProcess), s.connect(t, inProcess)
		explicit.run("BEGIN", "SELECT * FROM u")
		implicit.run("SET autocommit = 0", "SELECT * FROM u")
		unaffected.run("BEGIN", "SELECT * FROM t")
		s.connect(t, inProcess).run("INSERT INTO u VALUES (7)")
		time.Sleep(11 * time.Minute)

		assert.Regexp(t, "1213.*u has changed.*rolled back", explicit.fails("SELECT * FROM t"))
		assert.Equal(t, "7", implicit.value("SELECT n FROM u"))
		assert.Contains(t, implicit.rows("SHOW WARNINGS")[0][2], "left open")
		assert.Equal(t, "7", unaffected.value("SELECT n FROM u"))
	})
}

func TestAnIdleHolderLosesItsConnection(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer, server *sqlfront.Server, inProcess func(*mysql.Config)) {
		t.Helper()
		b := s.connect(t, inProcess)
		for _, statements := range [][]string{{"LOCK TABLES t WRITE"}, {"BEGIN", "SELECT * FROM t FOR UPDATE"}} {
			a := s.connect(t, inProcess)
			a.run(statements...)
			time.Sleep(9 * time.Minute)
			assert.True(t, b.findsLocked("t"))
			b.run("BEGIN", "SELECT * FROM u FOR UPDATE")
			assert.Contains(t, b.fails("SELECT * FROM t FOR UPDATE"), "Error 1205")
			b.run("ROLLBACK")
			time.Sleep(time.Minute)
			assert.False(t, b.findsLocked("t"))
			a.fails("SELECT 1")
		}

		reader := s.connect(t, inProcess)
		reader.run("LOCK TABLES t READ")
		time.Sleep(11 * time.Minute)
		for _, query := range []string{"SELECT COUNT(*) FROM t", "SELECT * FROM t", "SELECT * FROM t"} {
			assert.Contains(t, reader.fails(query), "Error 1213", query)
		}
		reader.run("UNLOCK TABLES", "SELECT * FROM t")

		unread := &cursor{t: t}
		s.connect(t, unread.over(server.Dial())).run("BEGIN")
		unread.open("SELECT REPEAT('x', 2000000) FROM t, (SELECT 1 UNION SELECT 2) AS two FOR UPDATE")
		assert.True(t, b.findsLocked("t"))
		time.Sleep(11 * time.Minute)
		assert.False(t, b.findsLocked("t"))
	})
}
