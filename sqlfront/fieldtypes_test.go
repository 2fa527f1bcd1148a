package sqlfront_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

const createKinds = `CREATE TABLE t (id INT, size ENUM('S', '=M', ''), days SET('mon', 'tue'), opens TIME(3), born YEAR,
	active BIT, mask BIT(64), photo BLOB, code BINARY(2), doc JSON, zip INT(5) ZEROFILL, rate FLOAT(4,2) DEFAULT 4.5)`

func TestEachTypeLoadsBackFromEachFormat(t *testing.T) {
	db := startExporter(t, nil)
	db.run(createKinds, "CREATE TABLE back LIKE t", `INSERT INTO t (id, size, days, opens, born, active, mask, photo, code, doc, zip) VALUES
		(1, '=M', 'tue,mon', '-838:59:58.5', 2155, 1, 0xFFFFFFFFFFFFFFFF, 'cafe', 0x1E05, '{"a": [1e15, "\\n\\"é"]}', 501),
		(2, '', '', '8:15', 0, 0, 0, '', 0x0012, '"123"', 0),
		(3, 'S', NULL, NULL, NULL, NULL, NULL, 0x80000A, NULL, 'null', NULL),
		(4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '-1.0', NULL),
		(5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)`)
	want := db.rows("SELECT * FROM t ORDER BY id")
	for _, pushdown := range []string{"ON", "OFF"} {
		db.run("SET prism_pushdown = " + pushdown)
		for _, ending := range []string{"csv", "xlsx", "parquet", "jsonl"} {
			name := pushdown + "." + ending
			db.run(fmt.Sprintf("RUN EXPORT (SELECT * FROM t) TO FILE '%s' OPTIONS (exact = true)", name),
				fmt.Sprintf("RUN DATA CHANGE TRUNCATE AND INSERT INTO back SOURCE FILE '%s' OPTIONS (exact = true)", name))
			assert.Equal(t, want, db.rows("SELECT * FROM back ORDER BY id"), name)
		}
	}
}

func TestEachTypeCrossesTheBinaryProtocol(t *testing.T) {
	db := startServer(t, engine.Config{}).connect(t)
	db.run(createKinds)
	photo := []byte("\x00\xff'\\")
	db.rows("INSERT INTO t VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, DEFAULT)", 1, "tue,mon", "-100:02:03.5", 1999, true, uint64(1)<<63, photo, "é", `{"b":1,"a":2}`, 501)
	want := [][]string{{"1", "S", "mon,tue", "-100:02:03.500", "1999", "\x01", "\x80\x00\x00\x00\x00\x00\x00\x00", string(photo), "é", `{"a": 2, "b": 1}`, "501", "4.5"}}
	for _, pushdown := range []string{"ON", "OFF"} {
		db.run("SET prism_pushdown = " + pushdown)
		assert.Equal(t, want, db.rows("SELECT * FROM t WHERE photo = ? AND code = ? AND opens < ? AND active = ? AND size = ?", photo, "é", "0:00", true, "S"))
	}

	rows, err := db.QueryContext(t.Context(), "SELECT * FROM t")
	require.NoError(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	var names []string
	for _, c := range columns {
		names = append(names, c.DatabaseTypeName())
	}
	require.NoError(t, rows.Err())
	assert.Equal(t, []string{"INT", "ENUM", "SET", "TIME", "YEAR", "BIT", "BIT", "BLOB", "BINARY", "JSON", "UNSIGNED INT", "DOUBLE"}, names)
}

func TestTheStoreComputesWithEachType(t *testing.T) {
	db := startServer(t, engine.Config{}).connect(t)
	db.run(createKinds)
	for _, query := range []string{
		"SELECT doc->>'$.a[0].b' AS b, COUNT(*) FROM t WHERE JSON_EXTRACT(doc, '$.c') IS NOT NULL AND doc->>'$.n' > 1 GROUP BY b",
		"SELECT * FROM t WHERE size = 'S' ORDER BY size, days, opens, photo",
		"SELECT code, SUM(TIME_TO_SEC(opens)) FROM t WHERE code IN (0x0102, 'ab') AND opens > '8:00' AND active AND born = 1999 GROUP BY code",
		"SELECT a.id FROM t a JOIN t b ON a.code = b.photo AND a.opens = b.opens WHERE a.mask > 1 AND a.zip = 501",
	} {
		plan := db.rows("EXPLAIN " + query)
		assert.Equal(t, "Pushed down", plan[0][0], query)
	}
}

func TestAFieldOfBytesGetsThoseThatTheClientSent(t *testing.T) {
	db := startServer(t, engine.Config{}).connect(t)
	db.run("CREATE TABLE t (b BLOB)", "SET NAMES latin1", "INSERT INTO t VALUES ('\xe9\xff'), (_binary '\xe9\xff')")
	db.rows("INSERT INTO t VALUES (?)", []byte("\xe9\xff"))
	db.run("UPDATE t SET b = '\xe9\xff' LIMIT 1")
	assert.Equal(t, [][]string{{"E9FF", "3"}}, db.rows("SELECT HEX(b), COUNT(*) FROM t WHERE b = '\xe9\xff' GROUP BY b"))
}
