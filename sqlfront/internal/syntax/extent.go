package syntax

import "strings"

// closing reads on to the parenthesis that closes one just read.
func (l *Lexer) closing() Token {
	for depth := 1; ; {
		t := l.Next()
		if t.isAny("(", "{") {
			depth++
		} else if t.isAny(")", "}") {
			depth--
		}
		if depth == 0 || t.Kind == End {
			return t
		}
	}
}

// endOfExpression finds the end of the longest expression that starts at the
// next token. That is where an operand is followed by anything but an operator.
func endOfExpression(l Lexer) int {
	last := Token{End: l.pos}
	complete := false    // the last token ends an operand
	cases, units := 0, 0 // the ENDs, and the units of intervals, that are still to come
	for {
		t := l.Next()
		switch {
		case t.Kind == End, t.isAny(",", ")", "}", ";"):
			return last.End
		case t.isAny("(", "{"):
			t, complete = l.closing(), true
		case t.Kind == Symbol:
			complete = t.Is("?")
		case last.isAny(".", "@"):
			complete = true
		case t.Is("CASE"):
			cases, complete = cases+1, false
		case t.Is("INTERVAL"):
			units, complete = units+1, false
		case t.isAny(operatorWords...), cases > 0 && t.isAny("WHEN", "THEN", "ELSE"):
			complete = false
		case !complete, continuesConstant(last, t):
			complete = true
		case units > 0:
			units--
		case cases > 0 && t.Is("END"):
			cases--
		default:
			return last.End
		}
		last = t
	}
}

var operatorWords = []string{
	"AND", "OR", "XOR", "NOT", "IS", "IN", "LIKE", "ESCAPE", "REGEXP", "RLIKE", "BETWEEN", "DIV", "MOD", "COLLATE", "BINARY", "OVER",
}

// continuesConstant recognizes the second token of 1.5e3, 'a' 'b', x'0f', _utf8mb4 'a' or DATE '2024-01-01'.
func continuesConstant(last, t Token) bool {
	if t.Kind != String {
		return last.Kind == Number && t.Start == last.End
	}
	return last.Kind == String || last.isAny("X", "B", "N", "DATE", "TIME", "TIMESTAMP") || strings.HasPrefix(last.Text, "_")
}
