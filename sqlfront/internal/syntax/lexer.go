package syntax

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// attributes opens the comment in which SHOW CREATE TABLE keeps what MySQL has
// no words for. MySQL skips it for its version, and mysqldump copies it.
const attributes = "/*!99999 PRISM"

// A Kind is a sort of token.
type Kind int

// The kinds of token.
const (
	End Kind = iota
	Word
	Quoted // a name in backticks
	String
	Number
	Symbol
	Unclosed // a string, name or comment that the text ends in
)

// A Token is a word, value or symbol, and where it is in the text.
type Token struct {
	Kind       Kind
	Text       string // as written
	Start, End int
}

// Is reports whether the token is a keyword, in any case, or a symbol.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, text)
}

func (t Token) isAny(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(text) == len(t.Text) && t.Is(text) })
}

// Value is a string's or a name's text, without quotes and escapes.
func (t Token) Value() string {
	if t.Kind != String && t.Kind != Quoted {
		return t.Text
	}
	var b strings.Builder
	quote, text := t.Text[0], t.Text[1:len(t.Text)-1]
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == quote {
			i++
		} else if c == '\\' && t.Kind == String {
			i++
			if c = text[i]; c == '%' || c == '_' {
				b.WriteByte('\\')
			} else if at := strings.IndexByte("0bnrtZ", c); at >= 0 {
				c = "\x00\b\n\r\t\x1a"[at]
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}

// A Lexer cuts MySQL's text into tokens. It passes over comments, but reads
// those that MySQL would run.
type Lexer struct {
	Text       string
	ANSIQuotes bool // double quotes enclose names
	verbatim   bool // a backslash escapes nothing
	pos        int
	running    bool // within /*! … */
	ambiguous  bool // it has passed a comment that MySQL may take for arithmetic
}

// Next returns the next token.
func (l *Lexer) Next() Token {
	if !l.skip() {
		return l.token(Unclosed, len(l.Text))
	}
	text, end := l.Text, l.pos+1
	if l.pos == len(text) {
		return l.token(End, l.pos)
	}
	switch c := text[l.pos]; {
	case c == '`', c == '"' && l.ANSIQuotes:
		return l.quoted(Quoted)
	case c == '\'', c == '"':
		return l.quoted(String)
	case !isWordByte(c):
		return l.token(Symbol, end)
	}
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	if strings.Trim(text[l.pos:end], digits) != "" {
		return l.token(Word, end)
	}
	if end < len(text) && text[end] == '.' {
		end = len(text) - len(strings.TrimLeft(text[end+1:], digits))
	}
	return l.token(Number, end)
}

const digits = "0123456789"

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (l *Lexer) token(kind Kind, end int) Token {
	t := Token{kind, l.Text[l.pos:end], l.pos, end}
	l.pos = end
	return t
}

func (l *Lexer) quoted(kind Kind) Token {
	text, quote := l.Text, l.Text[l.pos]
	for i := l.pos + 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && kind == String && !l.verbatim, text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return l.token(kind, i+1)
		}
	}
	return l.token(Unclosed, len(text))
}

// skip passes spaces and comments, and returns false in one that is not closed.
func (l *Lexer) skip() bool {
	for l.pos < len(l.Text) {
		rest := l.Text[l.pos:]
		switch c := rest[0]; {
		case c <= ' ':
			l.pos++
		case c == '#', strings.HasPrefix(rest, "--") && (len(rest) == 2 || rest[2] <= ' '), l.startsRemark():
			line, _, _ := strings.Cut(rest, "\n")
			l.pos += len(line)
			l.ambiguous = l.ambiguous || maySubtract(line)
		case l.running && strings.HasPrefix(rest, "*/"):
			l.pos, l.running = l.pos+2, false
		case !strings.HasPrefix(rest, "/*"):
			return true
		case strings.HasPrefix(rest, attributes):
			l.pos, l.running = l.pos+len(attributes), true
		case strings.HasPrefix(rest, "/*!") && !strings.HasPrefix(rest, "/*!99999"):
			l.pos, l.running = len(l.Text)-len(strings.TrimLeft(rest[3:], digits)), true
		default:
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return false
			}
			l.pos += end + 4
		}
	}
	return true
}

// Limits on one statement. The planner recurses, and a stack that overflows
// ends the process.
const (
	maxNesting = 500
	maxChain   = 40_000
)

var errTooDeep = catalog.Syntax.Errorf("the statement is too deep: parentheses nest up to 500 times, and an expression has up to 40,000 words; use IN (…), or a table")

// A Span is the first statement of a text.
type Span struct {
	End        int // of the statement, before its semicolon
	Next       int // where the one after it starts
	Parameters int // question marks
	ambiguous  bool
}

// Measure finds the end of the first statement, and refuses one that is too deep to plan.
func Measure(text string, mode Mode) (span Span, err error) {
	l := mode.lexer(text)
	var outer []int // the chain at each open parenthesis
	chain, base, joined := 0, 0, 0
	l.skip()
	l.ambiguous = false // nothing is subtracted before a statement starts
	for t := l.Next(); ; t = l.Next() {
		switch chain++; {
		case t.Kind == End, t.Is(";"):
			span.End, span.Next, span.ambiguous = t.Start, t.End, l.ambiguous
			return span, err
		case t.Kind == Word:
			if t.Is("SELECT") || t.Is("JOIN") { // which chain across commas
				joined += 4
			}
		case t.Kind != Symbol:
		case t.Text == "?":
			span.Parameters++
		case t.Text == ",":
			chain = base
		case t.Text == "(":
			outer, base = append(outer, base), chain
		case t.Text == ")" && len(outer) > 0:
			chain, base, outer = base, outer[len(outer)-1], outer[:len(outer)-1]
		}
		if err == nil && (len(outer) > maxNesting || chain+joined > maxChain) {
			err = errTooDeep
		}
	}
}
