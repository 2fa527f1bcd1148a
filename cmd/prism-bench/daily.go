package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	nextFile = "next.csv"
	// Of so many orders, one is gone from the next snapshot, and four have changed.
	nextEvery = 500
)

// daily times, beside the first load, the same snapshot again and one in which a hundredth of the rows differ.
func daily(ctx context.Context, c config) error {
	w := workload{rows: c.rows}
	if err := errors.Join(w.write(c.dir), writeNext(c.dir)); err != nil {
		return err
	}
	var first, same, next []float64
	for range c.rounds {
		p, err := prismPeer(ctx, c, w)
		if err != nil {
			return err
		}
		var watch stopwatch
		snapshot := func(file string, unchanged int) float64 {
			seconds := watch.time(step(ctx, p.DB, p.upsert(file)[0]+" DELETE MISSING"))
			watch.time(func() (err error) {
				var counted int
				err = p.QueryRowContext(ctx, "SELECT rows_unchanged FROM prism_system.activities ORDER BY activity_id DESC LIMIT 1").Scan(&counted)
				if err == nil && counted != unchanged {
					return fmt.Errorf("%d rows were counted as unchanged, and %d are", counted, unchanged)
				}
				return err
			})
			return seconds
		}
		first = append(first, watch.time(step(ctx, p.DB, p.load(ordersFile)...)))
		same = append(same, snapshot(ordersFile, c.rows))
		next = append(next, snapshot(nextFile, c.rows-c.rows/nextEvery*5))
		if err := errors.Join(watch.err, p.stop()); err != nil {
			return err
		}
	}
	fmt.Printf("the first load          %6.2f s\n", median(first))
	fmt.Printf("the same snapshot again %6.2f s   %.2f of the load's time\n", median(same), median(same)/median(first))
	fmt.Printf("one with 1%% changed     %6.2f s   %.2f of the load's time\n", median(next), median(next)/median(first))
	return nil
}

// writeNext writes the orders as they are a day later.
func writeNext(dir string) error {
	orders, err := os.Open(filepath.Join(dir, ordersFile))
	if err != nil {
		return err
	}
	defer orders.Close() //nolint:errcheck // it is only read
	f, err := os.Create(filepath.Join(dir, nextFile))
	if err != nil {
		return err
	}
	lines, out := bufio.NewScanner(orders), bufio.NewWriter(f)
	for n := 0; lines.Scan(); n++ {
		line := lines.Bytes()
		switch {
		case n == 0: // the header
		case n%nextEvery == 0:
			continue
		case n%(nextEvery/5) == 0:
			line = bytes.Replace(line, []byte("SKU"), []byte("NEW"), 1)
		}
		fmt.Fprintf(out, "%s\n", line)
	}
	return errors.Join(lines.Err(), out.Flush(), f.Sync(), f.Close())
}
