package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/value"
)

// An input is the source of a request, made so that it can be read again:
// uploads, downloads and query results are spooled.
type input struct {
	*Request
	tx       *Tx
	progress *progress // may be nil

	// fieldsOnly says that a query's rows are not wanted.
	fieldsOnly bool
	// nested says that this is a table of a query expression that is being evaluated.
	nested bool
	// typed says that the rows have no target to take types from.
	typed bool

	service  *connectors.Service // of a connection
	objects  []connectors.Object // the files, as a store has them
	versions map[string]string   // of the objects, by name
	deleting *Tx                 // holds a lock, if the objects are to be deleted

	contents []source.File // the files, once they can be read
	rows     *spool.Rows   // a query's, once they have been read

	options connectors.Options
	files   []source.File
	prints  map[string]string           // of files, by name, if the run is incremental
	loaded  map[catalog.LoadedFile]bool // by earlier runs
	size    int64
	spools  []io.Closer
}

// locate checks that the source is the user's to read, and finds any service that it is from.
func (in *input) locate() (err error) {
	if err = in.tx.checkSource(&in.Change); err == nil {
		in.service, err = in.tx.locate(&in.Change)
	}
	return err
}

// receive fetches a LOCAL FILE from the client.
func (in *input) receive(ctx context.Context) error {
	from := in.Change.Source
	if err := in.locate(); err != nil || from.Kind != catalog.LocalFile {
		return err
	}
	buffer := spool.NewBuffer(in.tx.engine.dir.Temp())
	in.spools = append(in.spools, buffer)
	err := upload(ctx, in.Upload, from.Text, func(r io.Reader) (int64, error) { return io.Copy(buffer, r) })
	in.files = []source.File{{Name: uploadName(from.Text), Size: buffer.Size(), Open: func() (source.Contents, error) {
		return section{buffer.Reader()}, nil
	}}}
	return err
}

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

func upload(ctx context.Context, fetch Upload, path string, keep func(io.Reader) (int64, error)) error {
	if fetch == nil {
		return fmt.Errorf("LOCAL FILE '%s' is read from a client, and this run has none", path)
	}
	r, err := fetch(ctx, path)
	if err != nil {
		return err
	}
	size, err := keep(io.LimitReader(r, maxUpload+1))
	if size > maxUpload {
		err = errors.New("an upload holds at most 100 GiB; compress the file, or load it as a FILE")
	}
	if err = cmp.Or(err, r.Close()); err == nil && size == 0 {
		return fmt.Errorf("LOCAL FILE '%s' sent no bytes: it is empty, or the client could not open it", strings.TrimPrefix(path, "Reader::"))
	}
	return err
}

// open returns the source's rows. A query may leave out those before since.
func (in *input) open(ctx context.Context, known func(string) bool, since *catalog.Mark) (rows *source.Source, err error) {
	c := &in.Change
	if err := in.locate(); err != nil {
		return nil, err
	}
	if in.options, err = parseOptions(c); err != nil {
		return nil, err
	}
	if c.Source.IsFiles() {
		if err := in.gather(ctx); err != nil {
			return nil, err
		}
		return connectors.Read(in.progress.follow(in.contents), in.options, connectors.Hints{Declared: c.Fields, Known: known})
	}
	if in.rows == nil {
		if err := in.query(ctx, since, func(stream *source.Stream) error { return in.spool(ctx, stream) }); err != nil {
			return nil, err
		}
	}
	return &in.rows.Source, nil
}

func (in *input) spool(ctx context.Context, stream *source.Stream) (err error) {
	if in.fieldsOnly {
		stream.Next = func(*source.Block) error { return io.EOF }
	}
	var widths numberWidths
	// A mark must keep its type from run to run.
	if in.service != nil && in.service.Shape() == connectors.QuerySource && in.Change.Incremental == nil {
		widths = measure(stream, in.typed)
	}
	if in.rows, err = spool.Read(ctx, in.tx.engine.dir.Temp(), stream); err == nil {
		in.spools, in.size, in.rows.Fields = append(in.spools, in.rows), in.rows.Size(), widths.fit(in.rows.Fields)
	}
	return err
}

// gather finds the files to read, once.
func (in *input) gather(ctx context.Context) (err error) {
	if in.contents != nil {
		return nil
	}
	if err := in.list(ctx); err != nil {
		return err
	}
	if err := in.choose(); err != nil {
		return err
	}
	if in.contents = in.files; in.service != nil {
		in.contents, err = in.fetch(ctx)
	}
	for _, f := range in.contents {
		in.size += f.Size
	}
	return err
}

func (in *input) list(ctx context.Context) (err error) {
	switch from, root := in.Change.Source, in.tx.engine.imports; {
	case from.Kind == catalog.ConnectionSource:
		err = in.listRemote(ctx)
	case from.Kind == catalog.Container:
		in.files, err = in.tx.container(ctx, from.Text)
	case from.Kind == catalog.ServerFile && root == nil:
		err = errors.New("FILE reads from the server's --import-dir, and none is set; send the file as a LOCAL FILE")
	case from.Kind == catalog.ServerFile:
		in.files, err = connectors.Glob(root, from.Text)
	case from.Kind == catalog.Upload:
		err = errors.New("SOURCE UPLOAD has no files to read; name a LOCAL FILE or FILE CONTAINER")
	}
	return err
}

func (in *input) notation() value.Notation { return notation(in.options) }

func notation(o connectors.Options) value.Notation {
	return value.Notation{
		Decimal: o.DecimalSeparator, Thousands: o.ThousandsSeparator,
		DateFormat: o.DateFormat, List: o.ListSeparator, Round: o.Round,
	}
}

func (in *input) close() {
	for _, s := range in.spools {
		_ = s.Close()
	}
	if in.deleting != nil {
		in.deleting.Rollback()
	}
}
