package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// startsRemark finds a line that starts with --note or //note. MySQL has no such
// comment, but other databases do. Nobody means one by --1 or --(x).
func (l *Lexer) startsRemark() bool {
	rest := l.Text[l.pos:]
	if !strings.HasPrefix(rest, "--") && !strings.HasPrefix(rest, "//") || strings.IndexAny(rest[2:min(3, len(rest))], digits+".(?@") == 0 {
		return false
	}
	before := strings.TrimRight(l.Text[:l.pos], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// maySubtract reports whether MySQL could take a comment's line for arithmetic, as it cannot a row of dashes.
func maySubtract(line string) bool {
	operand := strings.TrimLeft(line, "-+~!")
	return strings.HasPrefix(line, "--") && operand != "" && (isWordByte(operand[0]) || strings.IndexByte("`'\"(.@?", operand[0]) >= 0)
}

// MeasureSent is Measure for what a client sends. It also refuses a statement with a line such as --id
// within it, which MySQL subtracts and other databases leave out. In saved SQL such a line is a comment.
func MeasureSent(text string, mode Mode) (Span, error) {
	span, err := Measure(text, mode)
	if err != nil || !span.ambiguous {
		return span, err
	}
	return span, catalog.Syntax.Errorf("a line of the statement starts with -- and no space, so it could be a comment or a subtraction; write '-- note' for a comment, or '- -x' to subtract")
}
