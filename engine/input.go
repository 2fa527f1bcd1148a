package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/value"
)

var errNothingNew = errors.New("No file is new or changed") //nolint:staticcheck // it is an activity's message

// An input is the source of a request, made so that it can be read again:
// uploads and query results are spooled.
type input struct {
	*Request
	tx       *Tx
	progress *progress // may be nil

	options connectors.Options
	files   []source.File
	prints  map[string]string           // of files, by name, if the run is incremental
	loaded  map[catalog.LoadedFile]bool // by earlier runs
	size    int64
	spools  []io.Closer
}

// receive fetches a LOCAL FILE from the client.
func (in *input) receive(ctx context.Context) error {
	from := in.Change.Source
	if err := in.tx.checkSource(&in.Change); err != nil || from.Kind != catalog.LocalFile {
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
	if in.options, err = parseOptions(c); err != nil {
		return nil, err
	}
	if c.Source.IsFiles() {
		if err := cmp.Or(in.list(ctx), in.choose()); err != nil {
			return nil, err
		}
		for _, f := range in.files {
			in.size += f.Size
		}
		return connectors.Read(in.progress.follow(in.files), in.options, connectors.Hints{Declared: c.Fields, Known: known})
	}
	stream, err := in.Resolver.Select(ctx, in.tx, c.Source, since)
	if err != nil {
		return nil, err
	}
	spooled, err := spool.Read(ctx, in.tx.engine.dir.Temp(), stream)
	if err != nil {
		return nil, err
	}
	in.spools, in.size = append(in.spools, spooled), spooled.Size()
	return &spooled.Source, nil
}

func (in *input) list(ctx context.Context) (err error) {
	if err := in.tx.checkSource(&in.Change); err != nil {
		return err
	}
	switch from, root := in.Change.Source, in.tx.engine.imports; {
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

// choose applies LATEST FILE and INCREMENTAL.
func (in *input) choose() error {
	c := &in.Change
	if c.LatestFile && len(in.files) > 0 {
		in.files = []source.File{slices.MaxFunc(in.files, func(a, b source.File) int {
			return cmp.Or(a.Modified.Compare(b.Modified), strings.Compare(a.Name, b.Name))
		})}
	}
	if c.Incremental == nil || c.Incremental.By != "" || len(in.files) == 0 {
		return nil
	}
	in.prints = map[string]string{}
	for _, f := range in.files {
		var err error
		if in.prints[f.Name], err = fingerprint(f); err != nil {
			return err
		}
	}
	in.files = slices.DeleteFunc(in.files, func(f source.File) bool { return in.loaded[in.entry(0, f)] })
	if len(in.files) == 0 {
		return errNothingNew
	}
	return nil
}

// fingerprint is a file's time of change where it has one, and else its hash.
func fingerprint(f source.File) (string, error) {
	if !f.Modified.IsZero() {
		return fmt.Sprint(f.Modified.UnixNano()), nil
	}
	r, err := f.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, r)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func (in *input) entry(activity int64, f source.File) catalog.LoadedFile {
	return catalog.LoadedFile{Activity: activity, Name: strings.ToValidUTF8(f.Name, "\uFFFD"), Size: f.Size, Fingerprint: in.prints[f.Name]}
}

// passOver makes open leave out files that are as some activities last loaded them.
func (in *input) passOver(ctx context.Context, earlier state.Filter) error {
	files, err := in.tx.state.LoadedFiles(ctx, earlier)
	if err != nil {
		return err
	}
	defer files.Close()
	in.loaded = map[catalog.LoadedFile]bool{}
	last := map[string]catalog.LoadedFile{}
	for {
		f, err := files.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		f.Activity = 0
		delete(in.loaded, last[f.Name])
		in.loaded[f], last[f.Name] = true, f
	}
}

// consume enters the files in the ledger, and empties their container.
func (in *input) consume(ctx context.Context, activity int64) error {
	entries := make([]catalog.LoadedFile, len(in.files))
	for i, f := range in.files {
		entries[i] = in.entry(activity, f)
	}
	if err := in.tx.state.RecordFiles(ctx, entries); err != nil || in.Change.Source.Kind != catalog.Container {
		return err
	}
	return in.tx.clearShelf(in.tx.containerShelf(in.Change.Source.Text))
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
}
