package catalog

import (
	"slices"
	"strings"
	"sync"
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
	// ascii has the keys of the characters that most texts are made of, which are then only copied.
	ascii *[utf8.RuneSelf]shortKey
}

// A shortKey is that of a character which has one weight. It is empty for any other, and for a space that may be padding.
type shortKey struct {
	bytes [3]byte
	size  uint8
}

// collators has, by collation, the one that new ones are copies of.
var collators sync.Map

// Collator returns a new one.
func (c Collation) Collator() *Collator {
	found, _ := collators.Load(c)
	first, ok := found.(Collator)
	if !ok {
		first = c.newCollator()
		collators.Store(c, first)
	}
	return &first
}

func (c Collation) newCollator() Collator {
	table := c.weights()
	made := Collator{table: table, pads: c.PadsSpace(), levels: c == "utf8mb4_0900_as_ci", space: table.AppendPrimary(nil, ' ')[0]}
	made.ascii = new([utf8.RuneSelf]shortKey)
	for r := range made.ascii {
		if weighed := table.AppendPrimary(nil, rune(r)); len(weighed) == 1 && (!made.pads || weighed[0] != made.space) {
			key := &made.ascii[r]
			key.size = uint8(copy(key.bytes[:], appendWeight(nil, weighed[0])))
		}
	}
	return made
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
	key, rest := c.appendASCII(key, text)
	c.weights = slices.Grow(c.weights[:0], len(rest))
	for _, r := range string(rest) {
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

// appendASCII adds the keys of a text's first characters, as long as they are short ones, and returns the rest.
func (c *Collator) appendASCII(key, text []byte) (longer, rest []byte) {
	for i, b := range text {
		if b >= utf8.RuneSelf || c.ascii[b].size == 0 {
			return key, text[i:]
		}
		short := &c.ascii[b]
		key = append(key, short.bytes[0], short.bytes[1], short.bytes[2])[:len(key)+int(short.size)]
	}
	return key, nil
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
