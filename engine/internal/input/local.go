package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/job"
)

// A file is one that has been listed, and may not be readable yet.
type file struct {
	source.File
	// version changes when the file does. It is empty where only the contents tell.
	version string
}

func unversioned(all ...source.File) []file {
	listed := make([]file, len(all))
	for i, f := range all {
		listed[i].File = f
	}
	return listed
}

// local is most of a fileKind whose files are on this machine.
type local struct{}

func (local) fetch(_ context.Context, chosen []file) ([]source.File, error) {
	contents := make([]source.File, len(chosen))
	for i, f := range chosen {
		contents[i] = f.File
	}
	return contents, nil
}

func (local) loaded() error                               { return nil }
func (local) committed(context.Context) ([]string, error) { return nil, nil }
func (local) close()                                      {}

// An upload is a LOCAL FILE that has been received.
type upload struct {
	local
	name   string
	buffer *spool.Buffer
}

func (u *upload) list(context.Context) ([]file, error) {
	open := func() (source.Contents, error) { return section{u.buffer.Reader()}, nil }
	return unversioned(source.File{Name: u.name, Size: u.buffer.Size(), Open: open}), nil
}

func (u *upload) close() { _ = u.buffer.Close() } // it is temporary

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

// A container is a FILE CONTAINER, which a load empties.
type container struct {
	local
	tx   *access.Tx
	name string
}

func (c container) list(ctx context.Context) ([]file, error) {
	all, err := files.OpenContainer(ctx, c.tx, c.name)
	return unversioned(all...), err
}

func (c container) loaded() error { return c.tx.ClearFiles(files.ContainerKey(c.tx, c.name)) }

// serverFiles is a FILE pattern.
type serverFiles struct {
	local
	root       *os.Root
	pattern    string
	parameters catalog.Parameters
}

func (s serverFiles) list(context.Context) ([]file, error) {
	if s.root == nil {
		return nil, catalog.WrongState.Errorf("FILE reads from the server's --import-dir, and none is set; send the file as a LOCAL FILE")
	}
	pattern, err := s.parameters.FillPattern(s.pattern)
	if err != nil {
		return nil, err
	}
	all, err := connectors.Glob(s.root, pattern)
	listed := unversioned(all...)
	for i, f := range listed {
		// A copy that keeps the times, as by cp -p, shows only in Changed.
		listed[i].version = fmt.Sprintf("%d/%d", f.Modified.UnixNano(), f.Changed.UnixNano())
	}
	return listed, err
}

// ownRows is a TABLE, a DATASET or a SELECT.
type ownRows struct {
	tx     *access.Tx
	sql    job.SQL
	change *catalog.Change
}

func (o ownRows) read(ctx context.Context, want Want, take func(*source.Stream) error) error {
	stream, err := o.sql.Select(ctx, o.change.Source, job.Part{Since: want.Since, Only: want.Only})
	if err != nil {
		return err
	}
	if err := o.tx.RequireImport(o.change); err != nil {
		return errors.Join(err, stream.Close())
	}
	return take(stream)
}
