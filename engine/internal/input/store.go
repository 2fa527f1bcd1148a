package input

import (
	"context"
	"io"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/txn"
)

// storeFiles is files in a connection's store.
type storeFiles struct {
	tx        *access.Tx
	service   *connectors.Service
	change    *catalog.Change
	mayDelete bool

	objects  []connectors.Object // those that are listed, and later those that are fetched
	download io.Closer
	deleting *txn.Tx // holds a lock, if the objects are to be deleted
}

func (s *storeFiles) list(ctx context.Context) (listed []file, err error) {
	if err := s.awaitDeletes(ctx); err != nil {
		return nil, err
	}
	s.objects, err = s.find(ctx)
	for _, o := range s.objects {
		listed = append(listed, file{source.File{Name: o.Name, Size: o.Size, Modified: o.Modified}, o.Version})
	}
	return listed, err
}

func (s *storeFiles) find(ctx context.Context) ([]connectors.Object, error) {
	from, parameters := s.change.Source, s.change.Parameters
	if from.Selector == catalog.ByObject {
		name, err := parameters.FillName(from.Text)
		if err != nil {
			return nil, err
		}
		if err := connection.RequireWithin(s.tx, name); err != nil {
			return nil, err
		}
		return s.service.Find(ctx, name)
	}
	if from.Selector == catalog.ByQuery {
		from.Text, _ = connection.WholeFiles(from.Text)
	}
	pattern, err := parameters.FillPattern(from.Text)
	if err != nil {
		return nil, err
	}
	if err := connection.RequireWithin(s.tx, pattern); err != nil {
		return nil, err
	}
	return s.service.Glob(ctx, pattern)
}

// awaitDeletes keeps a run from listing the files that the table's last run has
// committed and is still deleting. Its lock lasts until the input is closed.
func (s *storeFiles) awaitDeletes(ctx context.Context) error {
	if !s.mayDelete || !s.service.Consumes() || s.deleting != nil {
		return nil
	}
	s.deleting = s.tx.Beside().Tx
	defer s.deleting.State.Restart() // it reads nothing
	return s.deleting.Lock(ctx, "the files of "+s.change.Target.Key())
}

func (s *storeFiles) fetch(ctx context.Context, chosen []file) ([]source.File, error) {
	names := make(map[string]bool, len(chosen))
	for _, f := range chosen {
		names[f.Name] = true
	}
	s.objects = slices.DeleteFunc(s.objects, func(o connectors.Object) bool { return !names[o.Name] })
	download, err := s.service.Fetch(ctx, s.objects, s.tx.DB.Dir.Temp())
	if err != nil {
		return nil, err
	}
	s.download = download
	return download.Files, nil
}

func (*storeFiles) loaded() error { return nil }

func (s *storeFiles) committed(ctx context.Context) ([]string, error) {
	if s.download == nil || !s.mayDelete {
		return nil, nil
	}
	return s.service.Consume(ctx, s.objects)
}

func (s *storeFiles) close() {
	if s.download != nil {
		_ = s.download.Close() // it is temporary
	}
	if s.deleting != nil {
		s.deleting.Rollback()
	}
}
