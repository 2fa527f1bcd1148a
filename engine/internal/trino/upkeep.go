package trino

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

// manyWrites is how many statements leave enough small files to be worth merging.
const manyWrites = 32

// Rewrite applies the deletions that Iceberg keeps beside the files.
func (t *tx) Rewrite(ctx context.Context, rows query.Rows) error {
	if err := t.optimize(ctx, rows, "optimize(file_size_threshold => '1PB')"); err != nil {
		return err
	}
	found, err := t.claim(ctx, rows)
	if err != nil {
		return err
	}
	found.Rewritten = true
	return t.dropRemovedEntries(ctx, found)
}

// dropRemovedEntries makes two snapshots that change nothing, by adding and deleting a row that is
// all NULL. The snapshot that removes a file still lists it, with each column's least and greatest
// value, and only the next leaves it out.
func (t *tx) dropRemovedEntries(ctx context.Context, found *table) error {
	numbers := slices.DeleteFunc(slices.Clone(found.Columns), func(c column) bool { return c.Type.Kind != catalog.BigInt })
	if len(numbers) == 0 {
		return nil
	}
	if _, err := t.writeTo(ctx, found, "INSERT INTO", "("+standard.Quote(numbers[0].Name)+") VALUES (CAST(NULL AS BIGINT))"); err != nil {
		return err
	}
	// Every real row has a WPA_RowID or a position.
	blank := standard.List(numbers, " AND ", func(c column) string { return standard.Quote(c.Name) + " IS NULL" })
	_, err := t.writeTo(ctx, found, "DELETE FROM", "WHERE "+blank)
	return err
}

func (t *tx) optimize(ctx context.Context, rows query.Rows, procedure string) error {
	found, err := t.claim(ctx, rows)
	if err == nil {
		_, err = t.writeTo(ctx, found, "ALTER TABLE", "EXECUTE "+procedure)
		found.Writes = 0
	}
	return err
}

// Tidy removes the snapshots before the confirmed one, and the files of
// statements that failed. Then it merges small files.
func (t *tx) Tidy(ctx context.Context, rows query.Rows) (changed bool, err error) {
	found, err := t.find(ctx, rows)
	if err != nil || found.Settled || len(found.statements) > 0 {
		return false, err
	}
	if _, err := t.claim(ctx, rows); err != nil {
		return false, err
	}
	if !t.chores.readsEarlier(found.Name, t.ticket) {
		if found.Settled, err = t.expire(ctx, &found.head); err != nil {
			return false, err
		}
		found.Rewritten = found.Rewritten && !found.Settled
	}
	if found.Writes >= manyWrites {
		err = t.optimize(ctx, rows, "optimize")
	}
	return true, err
}

// expire reports whether one snapshot is left. It keeps the latest, which must be the confirmed one.
func (t *tx) expire(ctx context.Context, h *head) (settled bool, err error) {
	name, grace := h.Name, t.grace
	if h.Rewritten {
		grace = 0
	}
	for _, procedure := range []string{"expire_snapshots", "remove_orphan_files"} {
		sql := fmt.Sprintf("ALTER TABLE %s EXECUTE %s(retention_threshold => '%.0fs')", t.table(name), procedure, grace.Seconds())
		if err := t.client.exec(ctx, sql); err != nil {
			return false, err
		}
	}
	left, err := t.client.texts(ctx, "SELECT 1 FROM "+t.table(name+"$snapshots")+" LIMIT 2")
	return len(left) == 1, err
}

// Export writes a file that holds the rows too, and so is an embedded store.
func (t *tx) Export(ctx context.Context, path string) error {
	defer t.Rollback()
	if err := t.local.Export(ctx, path); err != nil {
		return err
	}
	copied, err := t.Local.OpenBeside(ctx, path)
	if err != nil {
		return err
	}
	err = update(ctx, copied, func(to store.Tx) error {
		t.local = to // whose heads are the same
		all, err := allHeads(ctx, to)
		if err != nil {
			return err
		}
		for _, h := range all {
			if err := store.Copy(ctx, t, to, h.rows(), h.refs()); err != nil {
				return err
			}
		}
		return to.Drop(ctx, heads)
	})
	if err == nil {
		err = copied.Checkpoint(ctx)
	}
	return cmp.Or(err, copied.Close())
}
