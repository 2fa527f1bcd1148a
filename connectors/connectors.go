// Package connectors finds files and reads rows from them, whatever their
// compression, encoding and format. It judges no value: cells reach the engine
// as the text that was sent.
package connectors

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/delimited"
	"github.com/prism/prism/connectors/internal/unpack"
	"github.com/prism/prism/connectors/source"
)

// Hints is what a load knows about its files' fields before they are read.
type Hints struct {
	// Declared is the FIELDS clause, which names the fields of files without a header.
	Declared []catalog.SourceField
	// Known, unless nil, reports whether the load has a use for a field of this
	// name. It helps to tell a header from the titles above it.
	Known func(name string) bool
}

// Read makes one source of files that have the same fields, in any order.
// The rows come in order of file name.
func Read(files []source.File, o Options, hints Hints) (*source.Source, error) {
	o.delimited.Known = hints.Known
	if !o.header {
		if len(hints.Declared) == 0 {
			return nil, errors.New("with header = false, FIELDS (name type, …) must list all of the file's fields in order")
		}
		for _, f := range hints.Declared {
			o.delimited.Names = append(o.delimited.Names, f.Name)
		}
	}
	all := &union{null: o.null}
	byName := func(a, b source.File) int { return strings.Compare(a.Name, b.Name) }
	for _, file := range slices.SortedStableFunc(slices.Values(files), byName) {
		members, err := unpack.Members(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		for _, m := range members {
			rows, err := o.open(m)
			if err == nil {
				err = all.add(m.Name, rows)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", m.Name, err)
			}
		}
	}
	all.Open = all.open
	return &all.Source, nil
}

func (o Options) open(m unpack.Member) (*source.Source, error) {
	if bytes.HasPrefix(m.Head, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("it is an old Excel file (.xls), or one with a password; save it as xlsx or CSV without one")
	}
	switch format := cmp.Or(o.format, detectFormat(m.Head)); format {
	case formatDelimited:
		return delimited.Open(m.Name, m.Open, o.delimited)
	default:
		return nil, catalog.Unsupported.Errorf("Prism does not read %s; save it as CSV", format)
	}
}

func detectFormat(head []byte) string {
	switch text := bytes.TrimLeft(head, "\ufeff \t\r\n"); {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return formatXLSX
	case bytes.HasPrefix(head, []byte("PAR1\x15")):
		return formatParquet
	case bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"`)):
		return formatJSONL
	}
	return formatDelimited
}
