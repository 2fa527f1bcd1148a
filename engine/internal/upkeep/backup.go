package upkeep

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/event"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/txn"
)

// Backup writes an archive of the whole data directory as it was at one commit,
// while other work goes on. It needs room in the directory for a copy of the store.
func Backup(ctx context.Context, tx *access.Tx, w io.Writer) error {
	if err := tx.RequireAdmin("a backup"); err != nil {
		return err
	}
	if err := event.Record(ctx, tx, catalog.Event{Action: catalog.BackedUp}); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		staging, err := os.MkdirTemp(tx.DB.Dir.Temp(), "backup-")
		if err != nil {
			return err
		}
		err = stageBackup(ctx, tx.DB, staging)
		// A commit may have removed a kept file just after the one that is being copied.
		again := errors.Is(err, fs.ErrNotExist) && attempt < 5
		if err == nil {
			err = datadir.Archive(w, staging)
		}
		removed := os.RemoveAll(staging)
		if !again {
			return cmp.Or(err, removed)
		}
	}
}

func stageBackup(ctx context.Context, db *txn.DB, staging string) error {
	tx := db.Begin()
	defer tx.Rollback()
	if err := tx.Open(ctx); err != nil {
		return err
	}
	if err := db.Dir.Link(staging, files.InUse(tx.Definitions())); err != nil {
		return err
	}
	return tx.Store().Export(ctx, filepath.Join(staging, filepath.Base(db.Dir.Store())))
}
