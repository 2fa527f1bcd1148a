package files

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/job"
)

const maxUpload = 100 << 30

// Receive fetches a file from a client, and gives it to keep, which says how much it has read.
func Receive(ctx context.Context, fetch job.Upload, clientPath string, keep func(io.Reader) (int64, error)) error {
	if fetch == nil {
		return catalog.Invalid.Errorf("LOCAL FILE '%s' is read from a client, and this run has none", clientPath)
	}
	r, err := fetch(ctx, clientPath)
	if err != nil {
		return err
	}
	size, err := keep(gathered{io.LimitReader(r, maxUpload+1)})
	closed := r.Close()
	switch {
	case size > maxUpload:
		return catalog.OverLimit.Errorf("an upload holds at most 100 GiB; compress the file, or load it as a FILE")
	case err != nil || closed != nil:
		return cmp.Or(err, closed)
	case size == 0:
		return catalog.BadSource.Errorf("LOCAL FILE '%s' sent no bytes: it is empty, or the client could not open it", strings.TrimPrefix(clientPath, "Reader::"))
	}
	return nil
}

// A gathered is copied in large parts, which a file takes faster than the few KiB that clients send at a time.
type gathered struct{ io.Reader }

// WriteTo implements io.WriterTo.
func (g gathered) WriteTo(w io.Writer) (int64, error) {
	parts := bufio.NewWriterSize(struct{ io.Writer }{w}, 256<<10) // a file's own ReadFrom would bypass the buffer
	size, err := parts.ReadFrom(g.Reader)
	if err != nil {
		return size, err
	}
	return size, parts.Flush()
}
