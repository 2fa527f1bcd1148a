//go:build integration

package sqlfront_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// alphabetOf returns characters that a character set has: some that often meet, and the rest.
func alphabetOf(characterSet string) (common, rest []rune) {
	last := map[string]rune{"ascii": 0x7e, "latin1": 0xff, "utf8mb3": 0x33ff, "utf8mb4": 0x1f9ff}[characterSet]
	for _, r := range "aAsSeE  \t_%éÉßæåäü\u0301\u200bıİйиﬁ％가🍣🍺" {
		if r <= last {
			common = append(common, r)
		}
	}
	for r := ' '; r <= last; r++ {
		if r < 0x7f || 0xa0 < r && r < 0x3400 || r > 0x1d000 && r%16 == 0 {
			rest = append(rest, r)
		}
	}
	return common, rest
}

func TestRealMySQLCollatesAlike(t *testing.T) {
	const rows = 1500
	server, random := startServer(t, engine.Config{}), rand.New(rand.NewPCG(1, 2))
	oracle, on, off := startMySQL(t)(t), server.connect(t), server.connect(t)
	oracle.run("CREATE DATABASE prism", "USE prism")
	off.run("SET prism_pushdown = OFF")
	for _, collation := range catalog.Collations() {
		common, rest := alphabetOf(collation.CharacterSet())
		values := make([]string, rows)
		for id := range values {
			text := make([]rune, random.IntN(4))
			for i := range text {
				from := [][]rune{common, rest}[id%2]
				text[i] = from[random.IntN(len(from))]
			}
			values[id] = fmt.Sprintf("(%d, %s)", id, syntax.QuoteText(string(text)))
		}
		for _, c := range []client{oracle, on} {
			c.run(fmt.Sprintf("CREATE TABLE %[1]s (id INT, s VARCHAR(60)) COLLATE %[1]s", collation),
				fmt.Sprintf("INSERT INTO %s VALUES %s", collation, strings.Join(values, ", ")))
		}
		for _, form := range []string{
			"SELECT id, DENSE_RANK() OVER (ORDER BY s) FROM %s ORDER BY id",
			"SELECT id, s = 'a', s < 'SS', s LIKE '%%e%%', s LIKE '_a%%', s LIKE '%%\\%%', s LIKE 'a ' FROM %s ORDER BY id",
		} {
			query := fmt.Sprintf(form, collation)
			want := answer(t, oracle, query)
			assert.Equal(t, want, answer(t, on, query), "with pushdown: %s", query)
			assert.Equal(t, want, answer(t, off, query), "without pushdown: %s", query)
		}
	}
}
