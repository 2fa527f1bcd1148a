package catalog

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog/internal/weights"
)

// Wherever texts are compared, sorted or hashed in a collation, their keys stand in
// for them. A key is plain text, so no operator needs to know about collations.

// A Collator makes the keys of one collation. It is for one goroutine.
type Collator struct {
	table        *weights.Table
	pads, levels bool
	space        rune   // the weight of one
	weights      []rune // of the last text
}

// Collator returns a new one.
func (c Collation) Collator() *Collator {
	table := c.weights()
	return &Collator{table: table, pads: c.PadsSpace(), levels: c == "utf8mb4_0900_as_ci", space: table.AppendPrimary(nil, ' ')[0]}
}

func (c Collation) weights() *weights.Table {
	switch c {
	case "utf8mb4_0900_ai_ci":
		return weights.Unicode900()
	case "utf8mb4_0900_as_ci":
		return weights.Unicode900Accents()
	case "utf8mb4_unicode_520_ci", "utf8mb3_unicode_520_ci":
		return weights.Unicode520()
	case "utf8mb4_unicode_ci", "utf8mb3_unicode_ci":
		return weights.Unicode400()
	case "utf8mb4_general_ci", "utf8mb3_general_ci":
		return weights.General()
	case "latin1_swedish_ci", "ascii_general_ci":
		return weights.Latin1Swedish()
	case "latin1_bin":
		return weights.Latin1()
	}
	return weights.CodePoints()
}

// Key returns a text whose bytes are equal, and sort, as the given one does in the collation.
func (c Collation) Key(text string) string { return string(c.Collator().AppendKey(nil, []byte(text))) }

// Fold replaces each character of a text by one that stands for all that equal it.
// LIKE compares such texts, since it takes one character at a time.
func (c Collation) Fold(text string) string {
	if !c.IgnoresCase() {
		return text
	}
	return strings.Map(c.weights().Like, text)
}

// AppendFold adds the Fold of a text.
func (c *Collator) AppendFold(folded, text []byte) []byte {
	for _, r := range string(text) {
		folded = utf8.AppendRune(folded, c.table.Like(r))
	}
	return folded
}

// AppendKey adds the Key of a text.
func (c *Collator) AppendKey(key, text []byte) []byte {
	c.weights = slices.Grow(c.weights[:0], len(text))
	for _, r := range string(text) {
		c.weights = c.table.AppendPrimary(c.weights, r)
	}
	if c.pads {
		return c.appendPadded(key)
	}
	if c.levels { // accents decide only between texts whose letters are all equal
		c.weights = append(c.weights, 0)
		for _, r := range string(text) {
			c.weights = append(c.weights, c.table.Secondary(r)...)
		}
	}
	for _, weight := range c.weights {
		key = appendWeight(key, weight)
	}
	return key
}

// appendPadded spells the weights as if endless spaces followed them. A tab sorts before
// a space, so each space has a mark for how the rest compares with those.
func (c *Collator) appendPadded(key []byte) []byte {
	spaces := 0
	for _, weight := range c.weights {
		if weight == c.space {
			spaces++
			continue
		}
		mark := byte('>')
		if weight < c.space {
			mark = '<'
		}
		for ; spaces > 0; spaces-- {
			key = append(appendWeight(key, c.space), mark)
		}
		key = appendWeight(key, weight)
	}
	return append(appendWeight(key, c.space), '=')
}

// appendWeight spells a weight in UTF-8, whose bytes sort as its characters do. It
// passes over NUL and the surrogates, and takes two characters where they run out.
func appendWeight(key []byte, weight rune) []byte {
	const firstSurrogate, surrogates = 0xD800, 0x800
	r := weight + 1
	if r >= firstSurrogate {
		r += surrogates
	}
	if r >= utf8.MaxRune {
		key, r = utf8.AppendRune(key, utf8.MaxRune), r-utf8.MaxRune+1
	}
	return utf8.AppendRune(key, r)
}
