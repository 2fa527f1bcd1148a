// Package input makes rows of a change's source, such that they can be read
// again: uploads, downloads and query results are spooled.
//
// Each kind of source is one type. It is a fileKind if it has files for the
// connectors to read, and otherwise a rowKind.
package input

import (
	"context"
	"errors"
	"io"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// A fileKind is a place that has files.
type fileKind interface {
	list(ctx context.Context) ([]file, error)
	// fetch makes some of the listed files readable.
	fetch(ctx context.Context, chosen []file) ([]source.File, error)
	// loaded is called in the transaction that loads the files.
	loaded() error
	// committed is called after that transaction. It returns the names of the files that it has removed.
	committed(ctx context.Context) ([]string, error)
	close()
}

// A rowKind is something that answers with rows.
type rowKind interface {
	// read gives the rows to take, perhaps more than once.
	read(ctx context.Context, want Want, take func(*source.Stream) error) error
}

// Want says what is needed of a source.
type Want struct {
	// Known, unless nil, tells the names of the fields that there is a use for.
	Known func(name string) bool
	// Expected, unless nil, stands in for the fields of JSON that has no records.
	Expected []catalog.SourceField
	// Since, unless nil, lets a query leave out the rows before it.
	Since *catalog.Mark
	// Only, unless nil, lets a query leave out all fields but these.
	Only []string
	// ErrorColumns keeps those of an error file among the fields.
	ErrorColumns bool
	// FieldsOnly says that a query's rows are not needed.
	FieldsOnly bool
	// Limit, unless nil, is how many of a query's rows are enough.
	Limit *int

	typed  bool // the rows have no target to take types from
	nested bool // they are a table of a query expression that is being evaluated
}

// An Input is one change's source.
type Input struct {
	// Progress is set for a run, which alone is watched and may delete what it has loaded.
	Progress *activity.Progress

	tx     *access.Tx
	sql    job.SQL
	change *catalog.Change

	// One of the two kinds is set once the source is located.
	fileKind fileKind
	rowKind  rowKind
	options  connectors.Options

	contents []source.File // the files to read, once they can be
	rows     *spool.Rows   // a query's, once they have been read
	spools   []*spool.Rows // all that are to be closed

	pasts      map[string]*past // by name, what an incremental task has read
	replaced   int64
	entries    []catalog.LoadedFile // for the ledger
	superseded []catalog.Range
}

// New returns an input that has done nothing yet. It must be closed.
func New(tx *access.Tx, sql job.SQL, c *catalog.Change) *Input {
	return &Input{tx: tx, sql: sql, change: c}
}

// Receive fetches a LOCAL FILE from the client. Any other source needs none.
func (in *Input) Receive(ctx context.Context, fetch job.Upload) error {
	if err := in.tx.RequireSource(in.change); err != nil || in.change.Source.Kind != catalog.LocalFile {
		return err
	}
	received := &upload{name: catalog.UploadName(in.change.Source.Text), buffer: spool.NewBuffer(in.tx.DB.Dir.Temp())}
	in.fileKind = received
	return files.Receive(ctx, fetch, in.change.Source.Text, func(r io.Reader) (int64, error) { return io.Copy(received.buffer, r) })
}

// Locks names the locks that reading the source takes. A writer takes them
// before it writes, since taking one may open its transaction anew.
func (in *Input) Locks() []string {
	if from := in.change.Source; from.Kind == catalog.Container {
		return []string{files.ContainerKey(in.tx, from.Text)}
	}
	return nil
}

// locate checks that the source is the user's to read, and finds its kind.
func (in *Input) locate() error {
	if err := in.tx.RequireSource(in.change); err != nil {
		return err
	}
	service, err := connection.Locate(in.tx, in.change)
	if err != nil {
		return err
	}
	if in.options, err = ParseOptions(in.change); err != nil || in.fileKind != nil || in.rowKind != nil {
		return err
	}
	switch from := in.change.Source; {
	case from.Kind == catalog.Upload, from.Kind == catalog.LocalFile:
		return catalog.Invalid.Errorf("SOURCE UPLOAD has no files to read; name a LOCAL FILE or FILE CONTAINER")
	case from.Kind == catalog.Container:
		in.fileKind = container{tx: in.tx, name: from.Text}
	case from.Kind == catalog.ServerFile:
		in.fileKind = serverFiles{root: in.tx.DB.Imports, pattern: from.Text, parameters: in.change.Parameters}
	case service != nil && from.IsFiles():
		mayDelete := in.Progress != nil && in.change.Operation != catalog.Import // a dataset deletes nothing
		in.fileKind = &storeFiles{tx: in.tx, service: service, change: in.change, mayDelete: mayDelete}
	case service != nil:
		in.rowKind = serviceRows{tx: in.tx, sql: in.sql, service: service, change: in.change}
	default:
		in.rowKind = ownRows{tx: in.tx, sql: in.sql, change: in.change}
	}
	return nil
}

// Open returns the source's rows.
func (in *Input) Open(ctx context.Context, want Want) (*source.Source, error) {
	if err := in.locate(); err != nil {
		return nil, err
	}
	if in.rowKind != nil {
		return in.query(ctx, want)
	}
	contents, err := in.Files(ctx)
	if err != nil {
		return nil, err
	}
	if in.Progress != nil && want.Only == nil && !want.ErrorColumns {
		contents = in.Progress.Follow(contents)
	}
	return connectors.Read(contents, in.options, connectors.Hints{
		Declared: in.change.Fields, Known: want.Known, Expected: want.Expected, ErrorColumns: want.ErrorColumns,
	})
}

// OpenOnly is Open for a second reading, of some of the fields. It leaves the first as it is.
func (in *Input) OpenOnly(ctx context.Context, want Want) (*source.Source, error) {
	first := in.rows
	defer func() { in.rows = first }()
	in.Forget()
	return in.Open(ctx, want)
}

// Forget has the next Open run a query again.
func (in *Input) Forget() { in.rows = nil }

// query reads the rows once, into a spool.
func (in *Input) query(ctx context.Context, want Want) (*source.Source, error) {
	if in.rows != nil {
		return &in.rows.Source, nil
	}
	err := in.rowKind.read(ctx, want, func(stream *source.Stream) error {
		stream = want.shorten(stream)
		var widths numberWidths
		// A mark must keep its type from run to run.
		if s, ok := in.rowKind.(serviceRows); ok && s.service.Shape() == connectors.QuerySource && in.change.Incremental == nil {
			widths = measure(stream, want.typed)
		}
		rows, err := spool.Read(ctx, in.tx.DB.Dir.Temp(), stream)
		if err == nil {
			rows.Fields, rows.Dialects = widths.fit(rows.Fields), stream.Dialects
			in.rows, in.spools = rows, append(in.spools, rows)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &in.rows.Source, nil
}

// shorten ends a stream where enough has been read, so that the rest of a query is not fetched.
func (w Want) shorten(stream *source.Stream) *source.Stream {
	if !w.FieldsOnly && w.Limit == nil {
		return stream
	}
	short, read := *stream, 0
	short.Next = func(b *source.Block) error {
		if w.FieldsOnly || read == *w.Limit {
			return io.EOF
		}
		read++
		return stream.Next(b)
	}
	return &short
}

// Files returns those of a source that is files.
func (in *Input) Files(ctx context.Context) ([]source.File, error) {
	if in.contents != nil {
		return in.contents, nil
	}
	if err := in.locate(); err != nil {
		return nil, err
	}
	listed, err := in.fileKind.list(ctx)
	if err != nil {
		return nil, err
	}
	chosen := in.choose(listed)
	if len(chosen) == 0 {
		return nil, ErrNothingNew
	}
	contents, err := in.fileKind.fetch(ctx, chosen)
	if err != nil {
		return nil, err
	}
	if in.contents, err = in.sift(chosen, contents); err == nil && len(in.contents) == 0 {
		return nil, ErrNothingNew
	}
	return in.contents, err
}

// Size is about how many bytes an open source has.
func (in *Input) Size() (size int64) {
	if in.rows != nil {
		return in.rows.Size()
	}
	for _, f := range in.contents {
		size += f.Size
	}
	return size
}

// Notation is how an open source spells its values, as far as its options say.
func (in *Input) Notation() value.Notation { return Notation(in.options) }

// AbsentIsNull reports whether the options of an open source say that a key which a record leaves out is NULL.
func (in *Input) AbsentIsNull() bool { return in.options.AbsentIsNull }

// Loaded is called in the transaction in which an activity has loaded the source.
func (in *Input) Loaded(ctx context.Context, activity int64) error {
	if in.fileKind == nil {
		return nil
	}
	for i := range in.entries {
		in.entries[i].Activity = activity
	}
	if err := in.tx.State.RecordFiles(ctx, in.entries); err != nil {
		return err
	}
	return in.fileKind.loaded()
}

// Committed is called after that transaction, and so can no longer fail the load.
func (in *Input) Committed(ctx context.Context, activity int64) error {
	if in.fileKind == nil {
		return nil
	}
	removed, err := in.fileKind.committed(ctx)
	if len(removed) == 0 || !in.byFile() {
		return err
	}
	entries := make([]catalog.LoadedFile, len(removed))
	for i, name := range removed {
		entries[i] = catalog.LoadedFile{Activity: activity, Event: catalog.FileRemoved, Name: entryName(name)}
	}
	ctx = context.WithoutCancel(ctx)
	return errors.Join(err, in.tx.DB.Update(ctx, func(tx *txn.Tx) error { return tx.State.RecordFiles(ctx, entries) }))
}

// Close frees what was spooled.
func (in *Input) Close() {
	for _, rows := range in.spools {
		_ = rows.Close() // it is temporary
	}
	if in.fileKind != nil {
		in.fileKind.close()
	}
}
