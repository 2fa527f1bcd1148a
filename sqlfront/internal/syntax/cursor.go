package syntax

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
)

// A parser reads one statement. After its first error every token is End, so
// that the rules need not check for one.
type parser struct {
	lexer    Lexer
	mode     Mode
	token    Token
	last     Token // the one before
	database string
	discreet bool // the text may hold a secret, so no error quotes it
	err      error
}

func (p *parser) next() Token {
	p.last = p.token
	if p.err == nil {
		p.token = p.lexer.Next()
	}
	return p.last
}

func (p *parser) refuse(err error) {
	if p.err == nil {
		p.err, p.token = err, Token{Start: p.token.Start, End: p.token.Start}
	}
}

// fail reports that something else was expected.
func (p *parser) fail(expected string) {
	text := p.lexer.Text
	line, rest := 1+strings.Count(text[:p.token.Start], "\n"), text[p.token.Start:]
	switch kind := p.token.Kind; {
	case kind == End:
		p.refuse(catalog.Syntax.Errorf("syntax error at the end of the statement: expected %s", expected))
	case kind == Unclosed:
		p.refuse(catalog.Syntax.Errorf("syntax error on line %d: a quote or comment is not closed", line))
	case p.discreet:
		column := utf8.RuneCountInString(text[strings.LastIndexByte(text[:p.token.Start], '\n')+1:p.token.Start]) + 1
		p.refuse(catalog.Syntax.Errorf("syntax error on line %d at character %d: expected %s", line, column, expected))
	default:
		p.refuse(catalog.Syntax.Errorf("syntax error on line %d near '%.40s': expected %s", line, rest, expected))
	}
}

// accept passes the given words and symbols if they all come next.
func (p *parser) accept(words string) bool {
	saved := *p
	for word := range strings.FieldsSeq(words) {
		if !p.next().Is(word) {
			*p = saved
			return false
		}
	}
	return true
}

// sees reports whether any of the phrases comes next.
func (p *parser) sees(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		ahead := *p
		return ahead.accept(phrase)
	})
}

// either passes the first of the phrases that comes next, and returns it.
func (p *parser) either(phrases ...string) string {
	if i := slices.IndexFunc(phrases, p.accept); i >= 0 {
		return phrases[i]
	}
	return ""
}

func (p *parser) expect(phrases ...string) string {
	found := p.either(phrases...)
	if found == "" {
		p.fail(strings.Join(phrases, " or "))
	}
	return found
}

func (p *parser) identifier() string {
	if p.token.Kind != Word && p.token.Kind != Quoted || p.token.Value() == "" {
		p.fail("a name")
	}
	return p.next().Value()
}

func (p *parser) name() catalog.Name {
	name := catalog.Name{Database: p.database, Name: p.identifier()}
	if p.accept(".") {
		return catalog.Name{Database: name.Name, Name: p.identifier()}
	}
	if name.Database == "" {
		p.refuse(catalog.NoDatabaseSelected.Errorf("No database selected; send USE %s first", catalog.DefaultDatabase))
	}
	return name
}

func (p *parser) string() string {
	if p.token.Kind != String {
		p.fail("text in quotes")
	}
	return p.next().Value()
}

func (p *parser) integer() int64 {
	n, err := strconv.ParseInt(p.token.Text, 10, 64)
	if p.token.Kind != Number || err != nil {
		p.fail("a whole number")
	}
	p.next()
	return n
}

// size reads a count that is small enough to compute with.
func (p *parser) size() int { return int(min(p.integer(), 1<<30)) }

var scientific = regexp.MustCompile(`^\d+(\.\d*)?[eE][-+]?\d+\b`)

func (p *parser) seesScientific() bool { return scientific.MatchString(p.lexer.Text[p.token.Start:]) }

// constant reads a string, a number with its sign, or a word.
func (p *parser) constant() string {
	start := p.token.Start
	if p.token.Kind == String || p.token.Kind == Word && !p.seesScientific() {
		return p.next().Value()
	}
	p.either("-", "+")
	p.accept(".")
	if end := p.token.Start + len(scientific.FindString(p.lexer.Text[p.token.Start:])); end > p.token.Start {
		for p.token.Kind != End && p.token.End < end { // the lexer has cut it at the exponent
			p.next()
		}
	} else if p.token.Kind != Number {
		p.fail("a value")
		return ""
	}
	return strings.ReplaceAll(p.lexer.Text[start:p.next().End], " ", "")
}

// list reads items with commas between.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// enclosed reads a list in parentheses.
func enclosed[T any](p *parser, item func() T) []T {
	p.expect("(")
	defer p.expect(")")
	return list(p, item)
}

// names reads field names, with or without parentheses.
func (p *parser) names() []string {
	if p.sees("(") {
		return enclosed(p, p.header)
	}
	return list(p, p.header)
}

// sql returns the text up to a closing parenthesis or one of the phrases that
// is not within parentheses or a CASE.
func (p *parser) sql(what string, until ...string) string {
	start, parentheses, cases := p.token.Start, 0, 0
	for p.token.Kind != End && (parentheses+cases > 0 || !p.sees(")") && (p.last.Is(".") || !p.sees(until...))) {
		if p.token.Kind == Unclosed {
			p.fail(what)
		}
		qualified := p.last.Is(".")
		switch t := p.next(); {
		case t.Is("("):
			parentheses++
		case t.Is(")"):
			parentheses = max(0, parentheses-1)
		case parentheses > 0 || qualified:
		case t.Is("CASE"):
			cases++
		case t.Is("END") && cases > 0:
			cases--
		}
	}
	if p.last.End <= start || p.err != nil {
		p.fail(what)
		return ""
	}
	return p.lexer.Text[start:p.last.End]
}

func (p *parser) parenthesized(what string) string {
	p.expect("(")
	defer p.expect(")")
	return p.sql(what)
}
