package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
)

// ErrNotUTF8 is the error of a string of JSON that is not text.
var ErrNotUTF8 = catalog.Malformed.Errorf("a string is not UTF-8")

// shortEscaped is the characters that have a letter for an escape.
const shortEscaped = "\b\f\n\r\t"

// AppendJSONString appends text as a string of JSON. It escapes only what JSON
// requires, as MySQL does, and leaves bytes that are not UTF-8 for the validator to find.
func AppendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < ' ' && strings.IndexByte(shortEscaped, c) >= 0:
			dst = append(dst, '\\', "bfnrt"[strings.IndexByte(shortEscaped, c)])
		case c < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// JSONValueEnd returns the end of the value at pos. In what is not JSON, that is some place up to the text's end.
func JSONValueEnd(text []byte, pos int) int {
	if pos < len(text) && text[pos] == '"' {
		return closingQuote(text, pos) + 1
	}
	for depth := 0; pos < len(text); pos++ {
		switch c := text[pos]; {
		case '"' < c && c < '[' && c != ',': // most of a number
			continue
		case depth == 0 && (c == ',' || c == '}' || c == ']' || c <= ' '):
			return pos
		case c == '"':
			pos = closingQuote(text, pos)
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		default:
			continue
		}
		if depth == 0 {
			return pos + 1
		}
	}
	return pos
}

// closingQuote finds that of the string which opens at pos, or else the text's last byte.
func closingQuote(text []byte, pos int) int {
	for {
		ahead := bytes.IndexByte(text[pos+1:], '"')
		if ahead < 0 {
			return len(text) - 1
		}
		pos += 1 + ahead
		escapes := 0
		for text[pos-1-escapes] == '\\' { // the opening quote stops this
			escapes++
		}
		if escapes%2 == 0 {
			return pos
		}
	}
}

// UnquoteJSON returns the text of a valid JSON string.
func UnquoteJSON(quoted []byte) ([]byte, error) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	if !utf8.Valid(quoted) {
		return nil, ErrNotUTF8
	}
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil {
		return nil, catalog.Malformed.Errorf("%w", err)
	}
	// Unmarshal puts U+FFFD in place of half a surrogate pair.
	if n := strings.Count(text, "\ufffd"); n > 0 && n > bytes.Count(quoted, []byte("\ufffd"))+bytes.Count(bytes.ToLower(quoted), []byte(`\ufffd`)) {
		return nil, catalog.Malformed.Errorf("a string holds half of a surrogate pair, which is no character")
	}
	return []byte(text), nil
}
