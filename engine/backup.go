package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/prism/prism/engine/internal/datadir"
)

// Backup writes an archive of the whole data directory as it was at one commit,
// while other work goes on. It needs room in the directory for a copy of the store.
func (e *Engine) Backup(ctx context.Context, user string, w io.Writer) error {
	if err := e.Begin(user).RequireAdmin("a backup"); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		staging, err := os.MkdirTemp(e.dir.Temp(), "backup-")
		if err != nil {
			return err
		}
		err = e.stageBackup(ctx, staging)
		// A commit may have removed a kept file just after the one that is being copied.
		again := errors.Is(err, fs.ErrNotExist) && attempt < 5
		if err == nil {
			err = datadir.Archive(w, staging)
		}
		if err = cmp.Or(err, os.RemoveAll(staging)); !again {
			return err
		}
	}
}

func (e *Engine) stageBackup(ctx context.Context, staging string) error {
	tx := e.Begin("")
	defer tx.Rollback()
	if err := tx.Open(ctx); err != nil {
		return err
	}
	if err := e.dir.Link(staging, keptFiles(tx.view())); err != nil {
		return err
	}
	return tx.state.Rows.Export(ctx, filepath.Join(staging, filepath.Base(e.dir.Store())))
}

// Restore makes a data directory, which must be new or empty, from a backup.
func Restore(dir string, backup io.Reader) error { return datadir.Restore(dir, backup) }
