package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	smallRows    = 1000
	smallUpserts = 1000
	// sample is how many of the first small upserts, and of the last, are compared.
	sample = 50
)

// serving times, beside MySQL, what a full table is used for: sending all of
// it to the mysql client, finding and changing one row, and taking many small upserts.
func serving(ctx context.Context, c config) error {
	if c.mysql == "" {
		return errors.New("this benchmark needs -mysql")
	}
	w := workload{rows: c.rows}
	if err := errors.Join(writeForAll(c, w, workload.write), writeForAll(c, w, writeSmall)); err != nil {
		return err
	}
	var exports, fewer, lookups, updates, first, last [2]float64
	for i, start := range []func(context.Context, config, workload) (peer, error){prismPeer, mysqlPeer} {
		p, err := start(ctx, c, w)
		if err != nil {
			return err
		}
		var watch stopwatch
		watch.time(step(ctx, p.DB, p.load(ordersFile)...))
		var times []float64
		for range c.rounds {
			times = append(times, watch.time(func() error { return export(ctx, c, p.server) }))
		}
		exports[i], times = median(times), nil
		byKey := func(statement string, rows int) float64 {
			var times []float64
			for n := range sample {
				times = append(times, watch.time(step(ctx, p.DB, fmt.Sprintf("%s WHERE order_id = 'ORD-%09d'", statement, n*(rows/sample)))))
			}
			return median(times)
		}
		watch.time(step(ctx, p.DB, "CREATE TABLE fewer LIKE orders", fmt.Sprintf("INSERT INTO fewer SELECT * FROM orders WHERE order_id < 'ORD-%09d'", c.rows/10)))
		fewer[i], lookups[i] = byKey("SELECT * FROM fewer", c.rows/10), byKey("SELECT * FROM orders", c.rows)
		updates[i] = byKey("UPDATE orders SET quantity = quantity + 1", c.rows)
		for n := range smallUpserts {
			times = append(times, watch.time(step(ctx, p.DB, p.upsert(smallFile(n))...)))
		}
		first[i], last[i] = median(times[:sample]), median(times[len(times)-sample:])
		if err := errors.Join(watch.err, p.stop()); err != nil {
			return err
		}
	}
	printBesideMySQL("")
	printTimes(fmt.Sprint("SELECT * of ", c.rows, " rows"), exports)
	printTimes("SELECT of one row by key", lookups)
	printTimes("the same in a tenth of the rows", fewer)
	printTimes("UPDATE of one row by key", updates)
	printTimes(fmt.Sprint("upsert of ", smallRows, " rows"), first)
	printTimes(fmt.Sprint("the same after ", smallUpserts, " of them"), last)
	return nil
}

func printBesideMySQL(title string) { fmt.Printf("%-32s %9s %9s\n", title, "Prism", "MySQL") }

// printTimes prints Prism's time and MySQL's.
func printTimes(name string, t [2]float64) {
	fmt.Printf("%-32s %7.4f s %7.4f s   %.2f of MySQL's time\n", name, t[0], t[1], t[0]/t[1])
}

func smallFile(n int) string { return fmt.Sprintf("small%d.csv", n) }

func writeSmall(w workload, dir string) (err error) {
	random := seeded(2)
	for n := 0; n < smallUpserts && err == nil; n++ {
		var keys []int
		for len(keys) < smallRows {
			if key := random.IntN(w.rows); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		err = w.writeFile(filepath.Join(dir, smallFile(n)), w.changed(keys, w.rows, random), random)
	}
	return err
}

func export(ctx context.Context, c config, s *server) error {
	host, port, _ := net.SplitHostPort(s.login.Addr)
	client := exec.CommandContext(ctx, filepath.Join(c.mysql, "mysql"), "--no-defaults", "--ssl-mode=DISABLED", "--get-server-public-key",
		"--host="+host, "--port="+port, "--user=root", "--quick", "--batch", "--skip-column-names", "-e", "SELECT * FROM prism.orders")
	var lines lineCounter
	client.Env, client.Stdout, client.Stderr = append(os.Environ(), "MYSQL_PWD="+s.login.Passwd), &lines, os.Stderr
	if err := client.Run(); err != nil || int(lines) == c.rows {
		return err
	}
	return fmt.Errorf("the client got %d rows of %d", lines, c.rows)
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
