package erase

import (
	"encoding/hex"
	"encoding/json"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
)

// embedsTexts reports whether a type's values are not text, and yet may have texts within them.
func embedsTexts(t catalog.Type) bool { return t.Kind == catalog.JSON || t.IsBytes() }

// textsIn lists the texts by which a cell may be quoted. A cell that its type cannot read is itself the one.
func textsIn(t catalog.Type, cell string) []string {
	switch {
	case t.Kind == catalog.JSON:
		var document any
		if json.Unmarshal([]byte(cell), &document) == nil {
			return appendStrings(nil, document)
		}
	case t.IsBytes():
		if bytes, err := hex.DecodeString(cell); err == nil && utf8.Valid(bytes) {
			return []string{cell, string(bytes)}
		}
	}
	return []string{cell}
}

// appendStrings adds a document's strings, but not its keys, which are no one's.
func appendStrings(texts []string, document any) []string {
	switch document := document.(type) {
	case string:
		return append(texts, document)
	case []any:
		for _, element := range document {
			texts = appendStrings(texts, element)
		}
	case map[string]any:
		for _, member := range document {
			texts = appendStrings(texts, member)
		}
	}
	return texts
}
