package syntax

import (
	"regexp"
	"strings"
)

// A translator finds what a text in some mode says otherwise than the default mode would.
type translator struct {
	parser
	backslashes, quotes, pipes []edit
	defining                   bool // within CREATE TABLE, where LIKE is no operator
	depth                      int
}

func (m Mode) translate(text string) *translator {
	t := &translator{parser: parser{lexer: m.lexer(text), mode: m}}
	t.next()
	t.defining = t.sees("CREATE TABLE", "CREATE TEMPORARY TABLE")
	t.until()
	return t
}

// pass moves on by a token, and translates that one.
func (t *translator) pass() Token {
	token := t.next()
	switch {
	case token.Kind == String && strings.Contains(token.Text, `\`):
		t.backslashes = append(t.backslashes, edit{token.Start, token.End, strings.ReplaceAll(token.Text, `\`, `\\`)})
	case token.Kind == Quoted && token.Text[0] == '"':
		t.quotes = append(t.quotes, edit{token.Start, token.End, Quote(token.Value())})
	case token.isAny("SELECT"):
		t.defining = false
	}
	return token
}

// leadingWords may stand before an expression, and so before a parenthesis that is not a call's.
var leadingWords = []string{
	"SELECT", "DISTINCT", "DISTINCTROW", "ALL", "SQL_CALC_FOUND_ROWS", "SQL_NO_CACHE", "STRAIGHT_JOIN", "FROM", "FOR", "ON", "WHERE", "BY", "HAVING",
	"AND", "OR", "XOR", "NOT", "IN", "ESCAPE", "REGEXP", "RLIKE", "BETWEEN", "DIV", "INTERVAL", "WHEN", "THEN", "ELSE", "LEADING", "TRAILING", "BOTH",
}

// until passes all up to and with one of the closing tokens.
func (t *translator) until(closing ...string) {
	if t.depth++; t.depth > maxChain {
		t.refuse(errTooDeep) // which ends the text here, and Measure reports
	}
	for t.token.Kind != End && !t.token.isAny(closing...) {
		switch {
		case t.token.isAny("LIKE") && !t.defining:
			t.like()
		case t.startsOperand():
			if t.concatenation(); t.token.isAny("+", "-", "!", "MOD") { // which here start no operand
				t.pass()
			}
		default:
			t.pass()
		}
	}
	t.pass()
	t.depth--
}

func (t *translator) startsOperand() bool {
	if t.token.Kind == Symbol {
		return t.token.isAny("(", "{", "?", "@", ".", "+", "-", "~", "!")
	}
	return t.token.Kind != End && !t.token.isAny(leadingWords...)
}

// like takes the meaning from a pattern's backslashes, unless an ESCAPE names one.
func (t *translator) like() {
	t.pass()
	first, edits := t.token, len(t.backslashes)
	switch t.concatenation(); {
	case t.token.isAny("ESCAPE"):
	case first == t.last && first.Kind == String: // as in a SHOW, which takes no ESCAPE
		t.backslashes = append(t.backslashes[:edits], edit{first.Start, first.End, strings.ReplaceAll(first.Text, `\`, `\\\\`)})
	default:
		t.backslashes = append(t.backslashes, edit{t.last.End, t.last.End, " ESCAPE ''"})
	}
}

// concatenation passes an operand, and any that || joins to it.
func (t *translator) concatenation() {
	start, joined := t.token.Start, false
	for t.operand(); t.mode.PipesAsConcat && t.spells("||"); t.operand() {
		comma := edit{t.token.Start, t.token.End + 1, ","}
		if t.lexer.Text[t.last.End:comma.start] == " " {
			comma.start--
		}
		t.pipes, joined = append(t.pipes, comma), true
		t.pass()
		t.pass()
	}
	if joined {
		call := "CONCAT("
		if start > 0 && isWordByte(t.lexer.Text[start-1]) {
			call = " " + call
		}
		t.pipes = append(t.pipes, edit{start, start, call}, edit{t.last.End, t.last.End, ")"})
	}
}

// operand passes a value, with the operators that bind tighter than || does.
func (t *translator) operand() {
	for t.token.isAny("+", "-", "~", "!", "BINARY") {
		t.pass()
	}
	for more := t.startsOperand(); more; more = t.continuesOperand() {
		switch named, token := t.last.isAny(".", "@"), t.pass(); {
		case token.isAny("(", "{"):
			t.until(")", "}")
		case token.isAny("CASE") && !named:
			t.until("END")
		}
	}
}

// continuesOperand reports whether the next token belongs with the last.
func (t *translator) continuesOperand() bool {
	switch last, next := t.last, t.token; {
	case next.Kind == End:
		return false
	case next.isAny(".", "COLLATE", "OVER"), last.isAny(".", "COLLATE", "OVER", "@", "+", "-", ">"), t.spells("->"):
		return true
	case next.isAny("("):
		return last.Kind == Word || last.Kind == Quoted
	case next.isAny("+", "-"):
		return next.Start == last.End && exponentEnd.MatchString(t.lexer.Text[max(0, last.Start-2):last.End])
	default:
		return next.Kind != Symbol && continuesConstant(last, next)
	}
}

// exponentEnd matches what is before the sign in 1e-3 or 1.5e-3.
var exponentEnd = regexp.MustCompile(`(^|\W)\d+\.?[eE]$`)

// spells reports whether the text goes on with an operator of several symbols.
func (t *translator) spells(operator string) bool {
	return t.token.Kind == Symbol && strings.HasPrefix(t.lexer.Text[t.token.Start:], operator)
}
