package main

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
)

// scale times a load, an upsert and an export, and then the same with ten
// times the rows in the same memory.
func scale(ctx context.Context, c config) error {
	var first float64
	for _, rows := range []int{c.rows, 10 * c.rows} {
		if err := errors.Join(os.RemoveAll(filepath.Join(c.dir, "prism")), writeOrders(c.dir, rows)); err != nil {
			return err
		}
		s, err := startServer(ctx, c)
		if err != nil {
			return err
		}
		var watch stopwatch
		var exported digest
		load := watch.time(step(ctx, s.DB, "CREATE TABLE orders ("+orderFields+")", "RUN DATA CHANGE INSERT INTO orders"+fromOrders))
		upsert := watch.time(step(ctx, s.DB, "RUN DATA CHANGE UPSERT INTO orders"+fromChanges))
		export := watch.time(func() (err error) {
			exported, err = digestOrders(ctx, s.DB, maphash.MakeSeed())
			return err
		})
		memory, total := peakMemory(s.process.Process.Pid), load+upsert+export
		if err := errors.Join(watch.err, s.stop()); err != nil {
			return err
		}
		if want := rows + rows/5 - int(matching*float64(rows/5)); exported.count != want {
			return fmt.Errorf("the table has %d rows, and should have %d", exported.count, want)
		}
		if first == 0 {
			first = total
		}
		fmt.Printf("%9d rows: load %6.1f s, upsert %6.1f s, export %6.1f s; %5.2f times the first; peak memory %s\n", rows, load, upsert, export, total/first, memory)
	}
	return nil
}
