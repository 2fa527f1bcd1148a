package engine

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// Preview returns the fields and the first records of a change's source, as
// they were sent. A record that cannot be cut into those fields has a Message.
func (t *Tx) Preview(ctx context.Context, r Request, limit int) (fields []catalog.SourceField, records []catalog.Reject, err error) {
	in := &input{Request: &r, tx: t}
	defer in.close()
	if err = in.locate(); err == nil && !r.Change.Source.IsFiles() {
		err = in.query(ctx, nil, func(stream *source.Stream) error { return in.spool(ctx, shortened(stream, limit)) })
	}
	if err != nil {
		return nil, nil, err
	}
	rows, err := in.open(ctx, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	reader, err := rows.Open()
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()
	for b := new(source.Block); len(records) < limit; {
		if err := cmp.Or(context.Cause(ctx), reader.Next(b)); err == io.EOF {
			break
		} else if err != nil {
			return nil, nil, err
		}
		records = append(records, firstRecords(b, limit-len(records))...)
	}
	return rows.Fields, records, nil
}

// shortened ends a stream after n records, so that the rest of a query is not fetched.
func shortened(stream *source.Stream, n int) *source.Stream {
	short := *stream
	short.Next = func(b *source.Block) error {
		if n--; n < 0 {
			return io.EOF
		}
		return stream.Next(b)
	}
	return &short
}

func firstRecords(b *source.Block, n int) (records []catalog.Reject) {
	if b.Decode != nil {
		b.Decode(b)
	}
	for i, line := range b.Lines[:min(n, len(b.Lines))] {
		records = append(records, catalog.Reject{Line: line, Values: b.Values(b.Record(i))})
	}
	for _, flaw := range b.Flaws[:min(n, len(b.Flaws))] {
		records = append(records, catalog.Reject{Line: flaw.Line, Values: flaw.Values, Code: flaw.Code, Message: flaw.Message})
	}
	slices.SortStableFunc(records, func(a, b catalog.Reject) int { return cmp.Compare(a.Line, b.Line) })
	return records[:min(n, len(records))]
}
