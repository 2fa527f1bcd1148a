// Package jsonl reads records of JSON: an object on each line, objects one after
// another, an array of them, or such an array inside an object. The fields are
// the keys of all the records, in the order in which they first appear.
package jsonl

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/format/header"
	"github.com/prism/prism/connectors/source"
)

// maxKey is the longest key, in bytes: 255 characters fit.
const maxKey = 1024

// Options says how to read a file.
type Options struct {
	Encoding  string
	SkipLines int
	// Records is where they are in a document, or nil to find that.
	Records Path
	// Lines says that the file is known as JSON Lines, so that an object at its top is a record.
	Lines bool
	// Known, unless nil, reports whether the load has a use for a field of this name.
	Known func(name string) bool
}

type file struct {
	Options
	name   string
	open   func() (io.ReadCloser, error)
	byLine bool
	path   Path // of a document's records
	notes  []string
	fields []catalog.SourceField
	index  map[string]int // of the field of each key
}

// records gives a file's records as lines of text. Their numbers are those of
// their lines, or in a document count from 1.
type records interface {
	io.Closer
	// next returns a line, which is valid until the next call, or io.EOF.
	next() ([]byte, error)
	// last is the number of the last line read.
	last() int64
}

func (f *file) records() (records, error) {
	if f.byLine {
		return f.lines()
	}
	return f.document()
}

// Open reads a file to its end, since any record may bring a new key. An empty
// array has no fields.
func Open(name string, open func() (io.ReadCloser, error), o Options) (*source.Source, error) {
	f := &file{Options: o, name: name, open: open, index: map[string]int{}}
	if err := f.findLayout(); err != nil {
		return nil, err
	}
	if err := f.findFields(); err != nil {
		return nil, err
	}
	return &source.Source{Fields: f.fields, Notes: f.notes, Keyed: true, Open: f.read}, nil
}

func (f *file) findFields() error {
	r, err := f.records()
	if err != nil {
		return err
	}
	defer r.Close()
	record := object{newKeys: true}
	var cause error
	var objects int64
	var holders []int64 // by field, how many objects in a row have it, from the first
	for {
		line, err := r.next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
		if isBlank(line) {
			continue
		}
		if err := record.cut(line); err == nil && !record.newKeys {
			continue // whether or not it is JSON, it tells nothing new
		}
		if err := record.read(line); err != nil {
			if cause == nil {
				cause = fmt.Errorf("%s: %w", f.place(r.last()), err)
			}
			continue
		}
		record.newKeys = false
		for _, m := range record.members {
			field, err := f.fieldOf(m.key)
			if err != nil {
				return fmt.Errorf("%s: %w", f.place(r.last()), err)
			}
			if field == len(holders) {
				holders = append(holders, 0)
			}
			if holders[field] == objects {
				holders[field]++
			}
		}
		objects++
	}
	for i := range f.fields {
		f.fields[i].Sparse = holders[i] < objects
	}
	if len(f.fields) == 0 && (f.byLine || r.last() > 0) {
		return catalog.BadSource.Errorf("it holds no JSON object with a key: %w", cmp.Or(cause, errors.New("it is empty")))
	}
	return nil
}

func (f *file) place(number int64) string {
	if f.byLine {
		return fmt.Sprint("line ", number)
	}
	return fmt.Sprint("record ", number)
}

// fieldOf adds a field if the key is new.
func (f *file) fieldOf(key []byte) (int, error) {
	field, ok := f.index[string(key)]
	switch {
	case ok:
		return field, nil
	case len(f.fields) == catalog.MaxFields:
		return 0, catalog.OverLimit.Errorf("the file has more keys than the 1000 fields that a table holds")
	case len(key) > maxKey:
		return 0, catalog.OverLimit.Errorf("a key is longer than 1024 bytes")
	}
	field = len(f.fields)
	f.index[string(key)], f.fields = field, append(f.fields, header.Field(string(key), field))
	return field, nil
}

type reader struct {
	records
	file *file
}

func (f *file) read() (source.Reader, error) {
	r, err := f.records()
	if err != nil {
		return nil, err
	}
	return &reader{r, f}, nil
}

func (r *reader) Next(b *source.Block) error {
	b.Reset(r.file.name, r.last()+1, len(r.file.fields))
	for ; len(b.Text) < source.BlockSize && b.LineCount < source.MaxLines(b.Width); b.LineCount++ {
		line, err := r.next()
		if err == io.EOF && b.LineCount > 0 {
			break
		}
		if err != nil {
			return err
		}
		b.Text = append(append(b.Text, line...), '\n')
	}
	b.Decode = r.file.decode
	return nil
}

// decode cuts a block's lines into cells. Those that it has to respell go
// after the lines, so that a flaw can show its line as it was sent.
func (f *file) decode(b *source.Block) {
	b.UTF8 = f.Encoding == "" || utf8.Valid(b.Text) // without a name, charset has checked
	var record object
	for start, number := 0, b.FirstLine; number < b.FirstLine+b.LineCount; number++ {
		line, _, _ := bytes.Cut(b.Text[start:], []byte("\n"))
		if first := len(b.Cells); !isBlank(line) {
			err := record.read(line)
			if err == nil {
				err = f.addRecord(b, start, record.members)
			}
			if err == nil {
				b.Lines = append(b.Lines, number)
			} else {
				message := fmt.Sprintf("%v: %.2000s", err, strings.ToValidUTF8(string(line), "\ufffd"))
				b.Flaws = append(b.Flaws, source.Flaw{Line: number, Code: catalog.Malformed, Message: message, Values: b.Values(b.Cells[first:])})
				b.Cells = b.Cells[:first]
			}
		}
		start += len(line) + 1
	}
}

var errRepeated = catalog.Malformed.Errorf("its key appears twice")

func (f *file) addRecord(b *source.Block, lineStart int, members []member) error {
	first := len(b.Cells)
	b.Cells = slices.Grow(b.Cells, b.Width)[:first+b.Width]
	record := b.Cells[first:]
	for i := range record {
		record[i] = source.Absent()
	}
	for i := range members {
		m := &members[i]
		if m.field < 0 {
			field, ok := f.index[string(m.key)]
			if !ok {
				return catalog.Malformed.Errorf("the key %q is new since the file was first read", m.key)
			}
			m.field = field
		}
		if start, end := lineStart+m.start, lineStart+m.end; record[m.field] == source.Absent() {
			record[m.field] = cell(b, start, end)
		} else {
			record[m.field] = b.StoreBad(b.Text[start:end], errRepeated)
		}
	}
	return nil
}

// cell returns the cell of the value at b.Text[start:end]. An array or an
// object stays JSON text.
func cell(b *source.Block, start, end int) source.Cell {
	c := source.Cell{Start: int32(start), End: int32(end)}
	switch value := b.Text[start:end]; {
	case value[0] == 'n':
		return source.Null()
	case value[0] == '"':
		text, err := source.UnquoteJSON(value)
		if err != nil {
			return b.StoreBad(value, err)
		}
		if len(text) != len(value)-2 {
			return b.Store(text)
		}
		c.Start, c.End = c.Start+1, c.End-1
	case value[0] <= '9':
		b.Mark(c, source.Number)
	}
	return c
}
