package connectors

import (
	"bytes"
	"slices"
	"unicode"
)

// AppendCell appends a text that is not NULL as a cell of a CSV file. One that
// is guarded gets an apostrophe, so that a spreadsheet takes it for text.
func AppendCell(dst, text []byte, guarded bool) []byte {
	if guarded {
		text = append([]byte{'\''}, text...)
	}
	if len(text) > 0 && !slices.ContainsFunc(text, needsQuotes) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for part := range bytes.SplitSeq(text, []byte(`"`)) {
		dst = append(append(dst, part...), `""`...)
	}
	return dst[:len(dst)-1] // the last part is followed by one quote only
}

// needsQuotes counts semicolons and tabs, for the spreadsheets that split on them.
func needsQuotes(c byte) bool {
	const special uint64 = 1<<'"' | 1<<',' | 1<<';' | 1<<'\t' | 1<<'\r' | 1<<'\n'
	return special>>c&1 != 0
}

// IsFormula reports whether a spreadsheet would run a text. After a sign it takes
// a letter to name a function or a cell, so numbers and telephone numbers are none.
func IsFormula(text []byte) bool {
	if len(text) > 0 && text[0] <= ' ' {
		text = bytes.TrimLeft(text, " \t\r\n")
	}
	if len(text) == 0 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		return bytes.ContainsFunc(text, unicode.IsLetter)
	}
	return false
}
