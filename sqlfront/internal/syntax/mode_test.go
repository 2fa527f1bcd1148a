package syntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/sqlfront/internal/syntax"
)

func TestPlain(t *testing.T) {
	ansi := syntax.Mode{ANSIQuotes: true, PipesAsConcat: true}
	for text, want := range map[string]string{
		`"a""b" = t."c\" /* "x" || */ '"||\''`:        "`a\"b` = t.`c\\` /* \"x\" || */ '\"||\\''",
		`a || b||"c" | d`:                             "CONCAT(a, b,`c`) | d",
		`1 - a || -2 * -b || c`:                       `1 - CONCAT(a, -2) * CONCAT(-b, c)`,
		`a != !b || c MOD (1) || MOD(d, 2)`:           `a != CONCAT(!b, c) MOD CONCAT((1), MOD(d, 2))`,
		`SELECT(a)||f(b || c) FROM t WHERE NOT(d)||e`: `SELECT CONCAT((a),f(CONCAT(b, c))) FROM t WHERE NOT CONCAT((d),e)`,
		`CASE a WHEN b || c THEN t.end END || t.case`: `CONCAT(CASE a WHEN CONCAT(b, c) THEN t.end END, t.case)`,
		`SUM(a) OVER (ORDER BY b) || RANK() OVER w`:   `CONCAT(SUM(a) OVER (ORDER BY b), RANK() OVER w)`,
		`j->>'$.a' || @@session.x || @y || ? || .5`:   `CONCAT(j->>'$.a', @@session.x, @y, ?, .5)`,
		`DATE '2024-01-01' || 'a' 'b' COLLATE c AS d`: `CONCAT(DATE '2024-01-01', 'a' 'b' COLLATE c) AS d`,
		`a LIKE b || '%' AND CAST(c AS BINARY) || d`:  `a LIKE CONCAT(b, '%') AND CONCAT(CAST(c AS BINARY), d)`,
		"a -- note\n|| b":                             "CONCAT(a -- note\n, b)",
		`1||2,e-3||a1e-4`:                             `CONCAT(1,2),e-CONCAT(3,a1e)-4`,
		`1e-3 || 1.5E+2 || 2e3`:                       `CONCAT(1e-3, 1.5E+2, 2e3)`,
	} {
		assert.Equal(t, want, ansi.Plain(text))
		assert.Equal(t, text, syntax.Mode{}.Plain(text))
	}
}

func TestATextOfAnyDepthIsTranslatedOrLeftToBeRefused(t *testing.T) {
	text := strings.Repeat("(", 1<<20)
	assert.Equal(t, text, syntax.Mode{PipesAsConcat: true}.Plain(text))
}
