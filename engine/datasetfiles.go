package engine

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/validate"
)

// keep copies the source into the data directory; a query's rows as CSV.
func (in *input) keep(ctx context.Context) (kept []state.File, err error) {
	if !in.Change.Source.IsFiles() {
		rows, err := in.open(ctx, nil, nil)
		if err != nil {
			return nil, err
		}
		buffer := spool.NewBuffer(in.tx.engine.dir.Temp())
		defer buffer.Close()
		if err := writeCSV(ctx, buffer, rows); err != nil {
			return nil, err
		}
		file, err := in.tx.keep("rows.csv", buffer.Reader())
		return []state.File{file}, err
	}
	err = in.gather(ctx)
	for _, f := range in.contents {
		var contents source.Contents
		if err == nil {
			contents, err = f.Open()
		}
		if err != nil {
			return nil, err
		}
		file, keepErr := in.tx.keep(f.Name, contents)
		kept, err = append(kept, file), cmp.Or(keepErr, contents.Close())
	}
	return kept, err
}

// writeCSV quotes every cell, since to a dataset "" is NULL.
func writeCSV(ctx context.Context, to io.Writer, rows *source.Source) error {
	w := bufio.NewWriter(to)
	cell := func(i int, text []byte) {
		end := "\","
		if i == len(rows.Fields)-1 {
			end = "\"\n"
		}
		_, _ = w.Write(slices.Concat([]byte{'"'}, bytes.ReplaceAll(text, []byte{'"'}, []byte{'"', '"'}), []byte(end))) // Flush reports it
	}
	for i, f := range rows.Fields {
		cell(i, []byte(f.Name))
	}
	err := eachBlock(ctx, rows, func(b *source.Block) {
		for i, c := range b.Cells {
			cell(i%b.Width, b.Bytes(c))
		}
	})
	return cmp.Or(err, w.Flush())
}

func eachBlock(ctx context.Context, rows *source.Source, visit func(*source.Block)) error {
	blocks, err := rows.Open()
	if err != nil {
		return err
	}
	defer blocks.Close()
	for b := new(source.Block); ; visit(b) {
		if err := cmp.Or(context.Cause(ctx), blocks.Next(b)); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if b.Decode != nil {
			b.Decode(b)
		}
	}
}

// readFiles adds what the dataset's schema reads in some files to its table.
func (t *Tx) readFiles(ctx context.Context, table *catalog.Table, a *catalog.Activity, files []state.File, replace bool) error {
	l := t.newLoad(table, a)
	defer l.close()
	if replace {
		if err := l.truncate(ctx); err != nil {
			return err
		}
	}
	var notes []string
	for _, file := range t.engine.shelved(files) {
		found, err := l.readFile(ctx, file)
		if err != nil {
			return err
		}
		notes = append(notes, found...)
	}
	slices.Sort(notes)
	a.Counts.Read, a.Message = a.Counts.Inserted, strings.Join(slices.Compact(notes), ". ")
	return l.record(ctx)
}

// readFile reads one file, in which a field that it lacks is NULL.
func (l *load) readFile(ctx context.Context, file source.File) (notes []string, err error) {
	d, c := l.table.Dataset, catalog.Change{Source: l.table.Dataset.Source, Options: l.table.Dataset.Options, Fields: l.table.SourceFields()}
	if !d.Source.IsFiles() {
		c.Options = []catalog.Option{{Name: "format", Value: "delimited"}, {Name: "delimiter", Value: ","}, {Name: "skip_lines", Value: "0"}, {Name: "decimal_separator", Value: "."}}
	}
	options, err := parseOptions(&c)
	if err != nil {
		return nil, err
	}
	rows, err := connectors.Read([]source.File{file}, options, connectors.Hints{Declared: c.Fields, Known: c.Knows(l.table)})
	if err != nil {
		return nil, err
	}
	m := catalog.Mapping{Source: rows.Fields}
	plan := validate.Plan{Source: rows, Size: file.Size, Fields: rows.Fields, Notation: notation(options), Lenient: true}
	for _, f := range l.table.Fields {
		if i, err := m.Lookup(d.Headers[f.ID]); err == nil {
			plan.Inputs = append(plan.Inputs, validate.Input{Target: f, Source: i})
		} else {
			notes = append(notes, fmt.Sprintf("%s has no field %q", file.Name, d.Headers[f.ID]))
		}
	}
	if len(plan.Inputs) == 0 {
		return nil, fmt.Errorf("%s has none of the fields of dataset %s", file.Name, l.table.Name.Name)
	}
	if l.validator, err = validate.New(plan); err != nil {
		return nil, err
	}
	defer l.validator.Close()
	if err := l.validator.Settle(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return notes, l.insertAll(ctx)
}
