package erase

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/store"
)

const (
	// clueWords is how many of a value's words are looked for, since messages cut long values short.
	clueWords = 5
	// A text of fewer bytes than shortestValue is no clue, unless it is a key.
	shortestValue = 3
	// A value of fewer characters than distinctive, such as the key 7, is too common to be taken for a name.
	distinctive = 4
)

// clues finds the texts that quote the erased rows. Such a text has all the parts of one of their
// keys, or one of their texts that no other row has. It goes by whole words, in any case and with any accents.
type clues struct {
	subject, texts []catalog.Field
	// vocabulary has the words of all that is to be searched. A clue with any other is not
	// kept, so that memory does not grow with the number of rows.
	vocabulary map[string]bool
	// values has, by field ID, the texts that become clues unless another row has them.
	values map[int]map[string]bool
	// byWord has each clue under its first word. A clue's phrases are on lines of their own.
	byWord map[string]map[string]bool
}

func newClues(table *catalog.Table) *clues {
	return &clues{
		subject: table.Subject(), texts: textFields(table),
		vocabulary: map[string]bool{}, values: map[int]map[string]bool{}, byWord: map[string]map[string]bool{},
	}
}

func words(text string) []string {
	plain := strings.Map(unaccented, norm.NFD.String(text))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// unaccented drops an accent that has been parted from its letter, and makes a letter small.
func unaccented(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return unicode.ToLower(r)
}

// expect notes a text that will be searched. All must be noted before the first clue.
func (c *clues) expect(text string) {
	for _, word := range words(text) {
		c.vocabulary[word] = true
	}
}

// phrase returns the words by which a value is found, or nil if no text can have it.
func (c *clues) phrase(value string) []string {
	all := words(value)
	all = all[:min(len(all), clueWords)]
	if len(all) == 0 || slices.ContainsFunc(all, func(word string) bool { return !c.vocabulary[word] }) {
		return nil
	}
	return all
}

// add makes a clue of some values together.
func (c *clues) add(values ...string) {
	phrases := make([]string, len(values))
	for i, value := range values {
		phrase := c.phrase(value)
		if phrase == nil {
			return
		}
		phrases[i] = strings.Join(phrase, " ")
	}
	first := words(phrases[0])[0]
	if c.byWord[first] == nil {
		c.byWord[first] = map[string]bool{}
	}
	c.byWord[first][strings.Join(phrases, "\n")] = true
}

// addKey takes the subject in a batch's first columns.
func (c *clues) addKey(b batch.Batch, row int) {
	parts := make([]string, len(c.subject))
	for i := range parts {
		parts[i] = string(b[i].Format(nil, row))
	}
	c.add(parts...)
}

func (c *clues) addValue(f catalog.Field, cell *string) {
	if cell == nil {
		return
	}
	for _, text := range textsIn(f.Type, *cell) {
		if len(text) < shortestValue || c.phrase(text) == nil {
			continue
		}
		if c.values[f.ID] == nil {
			c.values[f.ID] = map[string]bool{}
		}
		c.values[f.ID][strings.ToValidUTF8(text, "")] = true
	}
}

func (c *clues) addRecord(r record) {
	if key, complete := r.read(c.subject); complete && len(key) > 0 {
		c.addKey(key, 0)
	}
	for _, f := range c.texts {
		c.addValue(f, r.text(f))
	}
}

// settle makes clues of the values that none of the rows have which are left in a table.
func (c *clues) settle(ctx context.Context, tx store.Tx, left *apply.Target) error {
	for _, f := range c.texts {
		values := c.values[f.ID]
		for _, search := range searches(left, f, slices.Sorted(maps.Keys(values))) {
			err := store.Each(ctx, tx, search, func(b batch.Batch, row int) error {
				for _, text := range textsIn(f.Type, string(b[0].Format(nil, row))) {
					delete(values, text)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		for value := range values {
			c.add(value)
		}
	}
	return nil
}

// searches returns queries that give at least those stored values of a field that have one of some texts.
func searches(t *apply.Target, f catalog.Field, texts []string) (all []*query.Select) {
	if len(texts) > 0 && embedsTexts(f.Type) {
		column := query.FieldRef("", f)
		return []*query.Select{{Columns: query.Pick(column), From: t.EverStored(), Where: query.Test(query.Not, query.Test(query.IsNull, column))}}
	}
	for some := range slices.Chunk(texts, 1000) {
		all = append(all, t.StillStored(f, some))
	}
	return all
}

// quotedIn reports whether a text has any clue.
func (c *clues) quotedIn(text string) bool { return c.find(text, 1) }

// namedIn reports whether it has one that is distinctive.
func (c *clues) namedIn(text string) bool { return c.find(text, distinctive) }

func (c *clues) find(text string, minLength int) bool {
	all := words(text)
	spaced := " " + strings.Join(all, " ") + " "
	lacks := func(phrase string) bool { return !strings.Contains(spaced, " "+phrase+" ") }
	slices.Sort(all)
	for _, word := range slices.Compact(all) {
		for clue := range c.byWord[word] {
			if len(clue) >= minLength && !slices.ContainsFunc(strings.Split(clue, "\n"), lacks) {
				return true
			}
		}
	}
	return false
}
