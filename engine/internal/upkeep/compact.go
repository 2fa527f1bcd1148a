package upkeep

import (
	"context"
	"time"

	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/txn"
)

const (
	// minFree is the least that is worth a compaction which nobody has asked for.
	minFree = 16 << 20
	// unaskedPatience is how long such a one waits for writers.
	unaskedPatience = time.Second
)

// A Compaction says how many bytes the store had before one, and after.
type Compaction struct{ Before, After int64 }

// Compact removes what has expired, and rewrites the store with nothing else
// in it but what is kept. Reads go on meanwhile, and writes wait.
func Compact(ctx context.Context, tx *access.Tx) (Compaction, error) {
	if err := tx.RequireAdmin("COMPACT"); err != nil {
		return Compaction{}, err
	}
	return compact(ctx, tx.DB, tx.DB.State.Exclude)
}

// compact waits with exclude for a moment without writers.
func compact(ctx context.Context, db *txn.DB, exclude func(context.Context) (admit func(), err error)) (Compaction, error) {
	before := db.Local.Size()
	if err := Expire(ctx, db); err != nil {
		return Compaction{}, err
	}
	admit, err := exclude(ctx)
	if err != nil {
		return Compaction{}, err
	}
	return rewrite(ctx, db, before, admit)
}

// rewrite copies a store that has no writers, and then admits them.
func rewrite(ctx context.Context, db *txn.DB, before int64, admit func()) (Compaction, error) {
	erasures, err := db.State.Latest().Erasures, db.Local.Compact(ctx)
	admit()
	if err != nil {
		return Compaction{}, err
	}
	c := Compaction{before, db.Local.Size()}
	db.Log.Info("compacted the store", "bytes_before", c.Before, "bytes_after", c.After)
	return c, forgetErasures(ctx, db, erasures)
}

// compactIfSparse rewrites a store of which over half is free. It reports whether
// that is settled, which it is not where other work was in the way.
func compactIfSparse(ctx context.Context, db *txn.DB) (settled bool, err error) {
	if db.Local.Size() < minFree {
		return true, nil
	}
	free, known, err := db.Local.Free(ctx)
	size := db.Local.Size()
	if err != nil || free < minFree || free <= size/2 {
		return known, err
	}
	patience, cancel := context.WithTimeout(ctx, unaskedPatience)
	defer cancel()
	admit, err := db.State.Exclude(patience)
	if err != nil {
		return false, nil //nolint:nilerr // it is left for another time
	}
	_, err = rewrite(ctx, db, size, admit)
	return true, err
}
