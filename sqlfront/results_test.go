package sqlfront_test

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// failsLate overflows after some megabytes.
const failsLate = "SELECT id, RPAD(name, 200, '.'), id * 7e303 FROM (SELECT * FROM big ORDER BY id LIMIT 30000) AS t"

// eachConnection runs a test with each protocol, with and without TLS and pushdown. Arguments make a statement prepared.
func eachConnection(t *testing.T, s *testServer, test func(t *testing.T, c client, condition string, args ...any)) {
	t.Helper()
	for _, secure := range []string{"false", "skip-verify"} {
		for _, pushdown := range []string{"ON", "OFF"} {
			t.Run(fmt.Sprint("tls ", secure, " pushdown ", pushdown), func(t *testing.T) {
				c := s.connect(t, func(c *mysql.Config) { c.TLSConfig, c.MultiStatements = secure, true })
				c.run("SET prism_pushdown = " + pushdown)
				test(t, c, "")
				test(t, c, " WHERE 1 = ?", 1)
			})
		}
	}
}

func count(rows *sql.Rows) (n int) {
	for rows.Next() {
		n++
	}
	return n
}

func TestAFailureWithinAResultKeepsTheConnection(t *testing.T) {
	s, _, _ := startBigServer(t)
	eachConnection(t, s, func(t *testing.T, c client, condition string, args ...any) {
		t.Helper()
		id := c.value("SELECT CONNECTION_ID()")
		rows, err := c.QueryContext(t.Context(), failsLate+condition, args...)
		require.NoError(t, err)
		defer rows.Close()
		assert.Greater(t, count(rows), 10000)
		assert.ErrorContains(t, rows.Err(), "Error 1690 (22003): ")
		assert.Equal(t, id, c.value("SELECT CONNECTION_ID()"+condition, args...))
	})
}

func TestAFailureWithinAResultStopsTheStatementsAfterIt(t *testing.T) {
	s, _, _ := startBigServer(t)
	c := s.connect(t, func(c *mysql.Config) { c.MultiStatements = true })
	c.run("SET prism_pushdown = OFF", "BEGIN", "DELETE FROM digits WHERE n > 0")
	rows, err := c.QueryContext(t.Context(), "SELECT 1; "+failsLate+"; DELETE FROM digits")
	require.NoError(t, err)
	defer rows.Close()
	assert.Equal(t, 1, count(rows))
	require.True(t, rows.NextResultSet())
	assert.Greater(t, count(rows), 10000)
	assert.ErrorContains(t, rows.Err(), "Error 1690")
	c.run("COMMIT")
	assert.Equal(t, "1", c.value("SELECT COUNT(*) FROM digits"))
}

func TestKillQueryWithinAResultKeepsTheConnection(t *testing.T) {
	s, killer, _ := startBigServer(t)
	eachConnection(t, s, func(t *testing.T, c client, condition string, args ...any) {
		t.Helper()
		id := c.value("SELECT CONNECTION_ID()")
		rows, err := c.QueryContext(t.Context(), "SELECT RPAD(name, 500, '.') FROM big, digits a, digits b, digits c"+condition, args...)
		require.NoError(t, err)
		defer rows.Close()
		require.True(t, rows.Next())
		killer.run("KILL QUERY " + id)
		count(rows)
		assert.ErrorContains(t, rows.Err(), "Error 1317")
		assert.Equal(t, id, c.value("SELECT CONNECTION_ID()"))
	})
}

// A cursor speaks the part of the protocol that go-sql-driver does not, on a connection that it has logged in.
type cursor struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
	id   []byte
}

func (c *cursor) send(command byte, parts ...[]byte) {
	payload := []byte{command}
	for _, part := range parts {
		payload = append(payload, part...)
	}
	_, err := c.conn.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))), payload...))
	require.NoError(c.t, err)
}

func (c *cursor) packet() []byte {
	header := make([]byte, 4)
	_, err := io.ReadFull(c.in, header)
	require.NoError(c.t, err)
	payload := make([]byte, binary.LittleEndian.Uint32(header)&0xffffff)
	_, err = io.ReadFull(c.in, payload)
	require.NoError(c.t, err)
	return payload
}

// untilEnd reads packets up to an EOF or an ERR, which is the last that it returns.
func (c *cursor) untilEnd() (packets [][]byte) {
	for len(packets) == 0 || packets[len(packets)-1][0] < 0xfe {
		packets = append(packets, c.packet())
	}
	return packets
}

// over is an option that makes a connection the cursor's.
func (c *cursor) over(conn net.Conn) func(*mysql.Config) {
	c.conn, c.in = conn, bufio.NewReader(conn)
	return func(config *mysql.Config) {
		config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	}
}

func (c *cursor) open(query string) (packets [][]byte) {
	const prepare, execute, readOnly = 0x16, 0x17, 1
	c.send(prepare, []byte(query))
	ok := c.packet()
	for range ok[5] { // the columns, with no EOF since the driver does without
		c.packet()
	}
	c.id = ok[1:5]
	c.send(execute, c.id, []byte{readOnly, 1, 0, 0, 0})
	return c.untilEnd()
}

// fetchAll returns the first column of a query, which is an INT, and the number of any error.
func (c *cursor) fetchAll(query string) (ids []uint32, failure uint16) {
	const fetch, lastRowSent = 0x1c, 0x80
	packets := c.open(query)
	for end := packets[len(packets)-1]; ; end = packets[len(packets)-1] {
		if end[0] == 0xff {
			return ids, binary.LittleEndian.Uint16(end[1:])
		} else if end[3]&lastRowSent != 0 {
			return ids, 0
		}
		c.send(fetch, c.id, binary.LittleEndian.AppendUint32(nil, 700))
		packets = c.untilEnd()
		for _, row := range packets[:len(packets)-1] {
			ids = append(ids, binary.LittleEndian.Uint32(row[2:]))
		}
	}
}

func TestCursorsGiveEveryRowOrTheFailure(t *testing.T) {
	s, _, _ := startBigServer(t)
	raw := &cursor{t: t}
	conn, err := net.Dial("tcp", s.address)
	require.NoError(t, err)
	c := s.connect(t, raw.over(conn))
	want := make([]uint32, 30000)
	for i := range want {
		want[i] = uint32(i)
	}

	ids, failure := raw.fetchAll(failsLate)
	assert.EqualValues(t, 1690, failure)
	assert.Greater(t, len(ids), 10000)
	ids, failure = raw.fetchAll("SELECT id, RPAD(name, 200, '.') FROM big ORDER BY id")
	assert.Zero(t, failure)
	assert.Equal(t, want, ids)
	_, failure = raw.fetchAll("SELECT id, id * 1e308 FROM big")
	assert.EqualValues(t, 1690, failure)
	assert.Equal(t, "1", c.value("SELECT 1"))
}
