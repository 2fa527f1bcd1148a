package console

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/prism/prism/catalog"
)

// encodingRows is how far into the files the wizard looks for text that tells the encodings apart.
const encodingRows = 1000

// An encodingSample is a cell of the files as an encoding reads it.
type encodingSample struct {
	choice
	Text string
}

// encodingSamples shows the first cell that is not UTF-8 in each encoding, for the user to pick the one that reads well.
func (v *visit) encodingSamples(d *draft) (samples []encodingSample) {
	c := d.runnable()
	if !c.Source.IsFiles() || option(c.Options, "encoding") != "" {
		return nil
	}
	// Named as the encoding, UTF-8 lets other bytes through to be rejected.
	options := append(slices.Clone(c.Options), catalog.Option{Name: "encoding", Value: "utf-8"})
	reading := d.spell(catalog.Change{Source: c.Source, Options: options, Fields: c.Fields, Parameters: c.Parameters})
	grid, err := v.db.Query(v.Context(), fmt.Sprintf("PREVIEW %s LIMIT %d", reading, encodingRows))
	if err != nil { // the page shows what is wrong
		return nil
	}
	texts := grid.Columns
	for _, cell := range slices.Concat(grid.Cells...) {
		if cell != nil {
			texts = append(texts, *cell)
		}
	}
	i := slices.IndexFunc(texts, func(text string) bool { return !utf8.ValidString(text) })
	if i < 0 {
		return nil
	}
	for _, offered := range legacyEncodings() {
		encoding, _ := htmlindex.Get(offered.Value) // which knows each of them
		if text, err := encoding.NewDecoder().String(texts[i]); err == nil {
			samples = append(samples, encodingSample{offered, text})
		}
	}
	return samples
}
