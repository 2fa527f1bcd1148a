package sqlfront_test

import (
	"testing"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/sqlfront"
)

func TestFailedLoginsAreRecordedWithinBounds(t *testing.T) {
	s, _ := startWithClock(t)
	fail := func(user string) {
		_, answer := dialRaw(t, s.address, rawLogin{user: user, password: "wrong", method: mysql.CachingSha2Password})
		assert.EqualValues(t, 1045, answer.code)
	}
	const failures = "SELECT user_name, detail, COUNT(*) FROM prism_system.events WHERE action = 'FAILED LOGIN' GROUP BY 1, 2 ORDER BY MIN(event_id)"
	fail(sqlfront.Root)
	fail("my-password")
	assert.Equal(t, [][]string{{"root", "from 127.0.0.1", "1"}, {"NULL", "from 127.0.0.1", "1"}}, s.connect(t).rows(failures))

	for range 40 {
		fail(sqlfront.Root)
	}
	s = s.restart(t)
	c := s.connect(t)
	assert.Equal(t, [][]string{
		{"root", "from 127.0.0.1", "29"}, {"NULL", "from 127.0.0.1", "1"}, {"root", "attempts not listed one by one: 12", "1"},
	}, c.rows(failures))
	assert.Equal(t, "0", c.value("SELECT COUNT(*) - COUNT(DISTINCT event_id) FROM prism_system.events"))
	assert.Empty(t, inFiles(t, s.config.Dir, "my-password"))
}
