package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/internal/format/spell"
)

// A Style says how to write delimited text.
type Style struct {
	Delimiter, LineEnd string
	Quote              string // empty for none
	Header             bool
	Null               string
	Decimal, Thousands string
	// Time, unless nil, spells dates and times.
	Time func(dst []byte, at time.Time, t catalog.Type) ([]byte, error)
	// IsFormula, unless nil, tells the texts that get an apostrophe, so that no spreadsheet runs them.
	IsFormula func(text []byte) bool
}

// A Writer writes a line for each row.
type Writer struct {
	*spell.Writer
	style   Style
	fields  []catalog.SourceField
	cells   []cellWriter
	special [256]bool // the bytes for which a cell is quoted
	guarded atomic.Int64
}

// A cellWriter appends a value that is not NULL.
type cellWriter func(dst []byte, v *batch.Vector, row int) ([]byte, error)

// NewWriter starts a file.
func NewWriter(to io.Writer, fields []catalog.SourceField, style Style) (*Writer, error) {
	w := &Writer{style: style, fields: fields}
	w.Writer = spell.NewWriter(to, w.appendRows)
	special := "\r\n" + style.Delimiter
	if style.Quote != "" { // a reader may split on any of the usual delimiters, and stop at a Ctrl-Z
		special += style.Quote + ",;\t|\x1a"
	}
	for _, c := range []byte(special) {
		w.special[c] = true
	}
	var header []byte
	for i, f := range fields {
		w.cells = append(w.cells, w.writerOf(f.Type))
		if !style.Header {
			continue
		}
		if i > 0 {
			header = append(header, style.Delimiter...)
		}
		var err error
		if header, err = w.appendText(header, []byte(f.Name)); err != nil {
			return nil, fmt.Errorf("the heading %q: %w", f.Name, err)
		}
	}
	if !style.Header {
		return w, nil
	}
	_, err := to.Write(append(header, style.LineEnd...))
	return w, err
}

// Close ends the file, which takes nothing.
func (*Writer) Close() error { return nil }

// Guarded is how many cells have got an apostrophe.
func (w *Writer) Guarded() int64 { return w.guarded.Load() }

func (w *Writer) appendRows(dst []byte, b batch.Batch, first int64) (_ []byte, err error) {
	for row := range b.Len() {
		start, isBlank := len(dst), w.style.Null == ""
		for i := range b {
			if i > 0 {
				dst = appendShort(dst, w.style.Delimiter)
			}
			if b[i].Nulls[row] {
				dst = append(dst, w.style.Null...)
				continue
			}
			isBlank = false
			if dst, err = w.cells[i](dst, &b[i], row); err != nil {
				return nil, catalog.BadValue.Errorf("row %d, %s: %w", first+int64(row), w.fields[i].Name, err)
			}
		}
		if isBlank {
			if dst, err = w.markBlank(dst, start); err != nil {
				return nil, catalog.BadValue.Errorf("row %d: %w", first+int64(row), err)
			}
		}
		dst = appendShort(dst, w.style.LineEnd)
	}
	return dst, nil
}

// appendShort spares a single byte the call that copies a string.
func appendShort(dst []byte, text string) []byte {
	if len(text) == 1 {
		return append(dst, text[0])
	}
	return append(dst, text...)
}

// markBlank keeps a line of nothing but delimiters from being taken for no row. Outside text and bytes, "" is NULL too.
func (w *Writer) markBlank(dst []byte, start int) ([]byte, error) {
	i := slices.IndexFunc(w.fields, func(f catalog.SourceField) bool { return !f.Type.IsText() && !f.Type.IsBytes() })
	if i < 0 || w.style.Quote == "" {
		return nil, errors.New("it has nothing but NULL, and a blank line is no row; leave it out, or give OPTIONS (null = 'NULL')")
	}
	return slices.Insert(dst, start+i*len(w.style.Delimiter), w.style.Quote[0], w.style.Quote[0]), nil
}

// amount matches money, which is no formula even with a sign before it.
var amount = regexp.MustCompile(`^-?[0-9.]+ [A-Z]{3}$`)

func (w *Writer) writerOf(t catalog.Type) cellWriter {
	s := &w.style
	respelled := s.Decimal != "." || s.Thousands != ""
	switch {
	case t.Kind == catalog.Currency:
		return func(dst []byte, v *batch.Vector, row int) ([]byte, error) {
			if text := v.Text(row); amount.Match(text) {
				return w.appendCell(dst, s.respell(text))
			}
			return w.appendText(dst, v.Text(row))
		}
	case batch.LayoutOf(t) == batch.Texts:
		return func(dst []byte, v *batch.Vector, row int) ([]byte, error) { return w.appendText(dst, v.Text(row)) }
	case t.IsNumber() && respelled:
		return func(dst []byte, v *batch.Vector, row int) ([]byte, error) {
			return w.appendCell(dst, s.respell(spell.Value(dst[len(dst):], v, row)))
		}
	case t.IsTime() && s.Time != nil:
		return func(dst []byte, v *batch.Vector, row int) ([]byte, error) {
			text, err := s.Time(nil, v.Time(row), t)
			if err != nil {
				return nil, err
			}
			return w.appendText(dst, text)
		}
	case s.Null != "" || w.isSpecial([]byte("0123456789+-.: truefalse")):
		return func(dst []byte, v *batch.Vector, row int) ([]byte, error) {
			return w.appendCell(dst, spell.Value(nil, v, row))
		}
	}
	return func(dst []byte, v *batch.Vector, row int) ([]byte, error) { return spell.Value(dst, v, row), nil }
}

// respell returns a number, which may have an exponent or a currency after it, with the style's separators.
func (s *Style) respell(number []byte) []byte {
	unsigned := bytes.TrimPrefix(number, []byte("-"))
	rest := bytes.TrimLeft(unsigned, "0123456789")
	whole := unsigned[:len(unsigned)-len(rest)]
	text := append(make([]byte, 0, 2*len(number)), number[:len(number)-len(unsigned)]...)
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%3 == 0 {
			text = append(text, s.Thousands...)
		}
		text = append(text, digit)
	}
	if fraction, ok := bytes.CutPrefix(rest, []byte(".")); ok {
		text, rest = append(text, s.Decimal...), fraction
	}
	return append(text, rest...)
}

func (w *Writer) appendText(dst, text []byte) ([]byte, error) {
	// A formula starts with a sign or a space, and those come before the letters.
	if len(text) > 0 && text[0] <= '@' && w.style.IsFormula != nil && w.style.IsFormula(text) {
		w.guarded.Add(1)
		text = append([]byte{'\''}, text...)
	}
	return w.appendCell(dst, text)
}

func (w *Writer) appendCell(dst, text []byte) ([]byte, error) {
	s := &w.style
	switch {
	case s.Null != "" && string(text) == s.Null:
		return nil, fmt.Errorf("%q would be read as NULL; give the option null another text", text)
	case len(text) > 0 && !w.isSpecial(text) && (text[0] != ' ' || s.Quote == ""):
		return append(dst, text...), nil
	case s.Quote == "":
		return nil, fmt.Errorf("%.100q is empty, or has a delimiter or a line end, and so needs quotes; leave out quote = ''", text)
	}
	quote := s.Quote[0]
	dst = append(dst, quote)
	for _, c := range text {
		if c == quote {
			dst = append(dst, quote)
		}
		dst = append(dst, c)
	}
	return append(dst, quote), nil
}

func (w *Writer) isSpecial(text []byte) bool {
	for _, c := range text {
		if w.special[c] {
			return true
		}
	}
	return false
}
