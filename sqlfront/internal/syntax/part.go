package syntax

import (
	"strings"
	"time"

	"github.com/prism/prism/catalog"
)

// Parts of statements, for the clients that put them together.

// part reads a whole text by one rule.
func part[T any](text string, rule func(*parser) T) (T, error) {
	p := &parser{lexer: Lexer{Text: text}}
	p.next()
	value := rule(p)
	if p.token.Kind != End {
		p.fail("nothing more")
	}
	return value, p.err
}

// ParseType reads a field's type.
func ParseType(text string) (catalog.Type, error) { return part(text, (*parser).fieldType) }

// ParseLimit reads a number of rows, or a percentage.
func ParseLimit(text string) (*catalog.Limit, error) { return part(text, (*parser).limit) }

// ParseDuration reads a time such as 10m or 1d.
func ParseDuration(text string) (time.Duration, error) {
	return part(QuoteText(text), (*parser).duration)
}

// ParseFragment returns a query or an expression without the comments and the
// semicolon around it. It refuses one that would not stay within parentheses.
func ParseFragment(text string) (string, error) {
	inner, err := part(text, func(p *parser) string {
		defer p.accept(";")
		return p.sql("SQL", ";")
	})
	if err != nil {
		return "", err
	}
	return part("("+inner+")", func(p *parser) string { return p.parenthesized("SQL") })
}

// FormatChange writes a change as it is seen from a database. One that has no
// operation starts at its SOURCE.
func FormatChange(c *catalog.Change, database string) string {
	l := printer{database}.work(c)
	l.add(formatParameters(c.Parameters)...)
	return strings.Join(l, " ")
}
