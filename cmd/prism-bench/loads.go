package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"

	"github.com/go-sql-driver/mysql"
)

// loads times a load and an upsert in each contender, round after round.
func loads(ctx context.Context, c config) error {
	w := workload{rows: c.rows, ordered: c.ordered, wide: c.wide}
	if w.wide {
		w.rows /= w.copies()
	}
	if err := writeForAll(c, w, workload.write); err != nil {
		return err
	}
	if err := writeForGuards(c, w); err != nil {
		return err
	}
	const plain, ruled, unheld, held = 0, 3, 4, 5
	contenders := []contender{
		plain: {"Prism", prismPeer}, {"DuckDB", duckDBPeer}, {"DuckDB, bare", barePeer},
		ruled: {"Prism, rules", rulesPeer}, unheld: {"task, no hold", taskPeer(" HOLD NEVER")}, held: {"task, holds", taskPeer("")},
	}
	if c.mysql != "" {
		contenders = append(contenders, contender{"MySQL", mysqlPeer})
	}
	results, seed := make([]struct {
		loads, upserts []float64
		memory         megabytes
		rows           digest
	}, len(contenders)), maphash.MakeSeed()
	for round := range c.rounds {
		for i, contender := range contenders {
			if i != plain && !c.only.MatchString(contender.name) {
				continue
			}
			p, err := contender.start(ctx, c, w)
			if err != nil {
				return err
			}
			var watch stopwatch
			r := &results[i]
			r.loads = append(r.loads, watch.time(step(ctx, p.DB, p.load(ordersFile)...)))
			if p.server != nil {
				r.memory = peakMemory(p.server.process.Process.Pid)
			} else if i == 1 && round == 0 {
				r.memory = peakMemory(os.Getpid())
			}
			r.upserts = append(r.upserts, watch.time(step(ctx, p.DB, p.upsert(changesFile)...)))
			if round == c.rounds-1 && watch.err == nil {
				r.rows, watch.err = digestOrders(ctx, p.DB, seed)
			}
			if err := errors.Join(watch.err, p.stop()); err != nil {
				return fmt.Errorf("%s: %w", contender.name, err)
			}
			if r.rows != results[0].rows {
				return fmt.Errorf("the rows differ: Prism has %+v, and %s %+v", results[0].rows, contender.name, r.rows)
			}
		}
	}
	fmt.Printf("%-13s %-22s %-22s %s\n", "", fmt.Sprint("load ", w.rows), fmt.Sprint("upsert ", w.rows/5), "load's peak memory")
	for i, r := range results {
		if r.loads == nil {
			continue
		}
		against := func(times, ours []float64) string {
			return fmt.Sprintf("%6.2f s %5.2f times", median(times), median(times)/median(ours))
		}
		fmt.Printf("%-13s %-22s %-22s %s\n", contenders[i].name, against(r.loads, results[0].loads), against(r.upserts, results[0].upserts), r.memory)
	}
	cost := func(guard string, with, without, bar int) {
		if results[with].loads == nil || results[without].loads == nil {
			return
		}
		percent := func(times, base []float64) float64 { return 100 * (median(times)/median(base) - 1) }
		fmt.Printf("%s: %+.1f%% on the load, %+.1f%% on the upsert; the bar is %d%%.\n",
			guard, percent(results[with].loads, results[without].loads), percent(results[with].upserts, results[without].upserts), bar)
	}
	cost("One CHECK and one FOREIGN KEY", ruled, plain, 25)
	cost("A task's default holds, against HOLD NEVER", held, unheld, 5)
	fmt.Printf("All %d rows agree.\n", results[0].rows.count)
	return nil
}

// rejects times a load with 1% of bad rows beside a clean one.
func rejects(ctx context.Context, c config) error {
	const badFile, every = "bad.csv", 100
	w := workload{rows: c.rows, badEvery: every}
	if err := errors.Join(w.write(c.dir), os.Rename(filepath.Join(c.dir, ordersFile), filepath.Join(c.dir, badFile)), writeOrders(c.dir, c.rows)); err != nil {
		return err
	}
	times := map[string][]float64{}
	for range c.rounds {
		for file, want := range map[string]int{ordersFile: 0, badFile: c.rows / every} {
			p, err := prismPeer(ctx, c, w)
			if err != nil {
				return err
			}
			var watch stopwatch
			var rejected int
			times[file] = append(times[file], watch.time(step(ctx, p.DB, p.load(file)...)))
			err = p.QueryRowContext(ctx, "SELECT rows_rejected FROM prism_system.activities").Scan(&rejected)
			if err = errors.Join(watch.err, err, p.stop()); err != nil {
				return err
			} else if rejected != want {
				return fmt.Errorf("%d rows were rejected, and %d are bad", rejected, want)
			}
		}
	}
	clean, bad := median(times[ordersFile]), median(times[badFile])
	fmt.Printf("clean load %6.2f s\n1%% bad     %6.2f s   %.2f of the clean load's time\n", clean, bad, bad/clean)
	return nil
}

// A digest is equal for two sets of equal rows, in any order.
type digest struct {
	count int
	sum   uint64
}

func (d *digest) add(seed maphash.Seed, row []byte) {
	d.count++
	d.sum += maphash.Bytes(seed, row)
}

// digestOrders reads the first ten fields of the orders.
func digestOrders(ctx context.Context, db *sql.DB, seed maphash.Seed) (d digest, err error) {
	query := "SELECT " + orderValues + " FROM orders"
	if _, givesText := db.Driver().(*mysql.MySQLDriver); !givesText {
		query = "SELECT COLUMNS(*)::VARCHAR FROM (" + query + ")"
	}
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return d, err
	}
	defer rows.Close()
	var cells [10]sql.RawBytes
	var targets []any
	for i := range cells {
		targets = append(targets, &cells[i])
	}
	var line []byte
	for err == nil && rows.Next() {
		err, line = rows.Scan(targets...), line[:0]
		for _, cell := range cells {
			line = append(append(line, cell...), ',')
		}
		d.add(seed, line)
	}
	return d, errors.Join(err, rows.Err())
}
