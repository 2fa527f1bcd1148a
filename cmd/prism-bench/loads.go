package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/prism/prism/sqlfront/script"
)

// A timing is one database's part in the loads benchmark.
type timing struct {
	load, upsert float64
	memory       string
	rows         digest
}

// A digest is equal for two sets of equal rows, in any order.
type digest struct {
	count int
	sum   uint64
}

func (d *digest) add(seed maphash.Seed, line []byte) {
	d.count++
	d.sum += maphash.Bytes(seed, line)
}

// loads times a load and an upsert. Both databases read the same files from
// disk, refuse duplicate keys, set bad rows aside, and commit durably.
func loads(ctx context.Context, c config) error {
	if err := writeOrders(c.dir, c.rows); err != nil {
		return err
	}
	seed := maphash.MakeSeed()
	ours, err := loadPrism(ctx, c, seed)
	if err != nil {
		return err
	}
	theirs, err := loadDuckDB(ctx, c, seed)
	if err != nil {
		return err
	}
	if ours.rows != theirs.rows {
		return fmt.Errorf("the rows differ: Prism has %+v, and DuckDB %+v", ours.rows, theirs.rows)
	}
	fmt.Printf("%-22s %10s %10s   %s\n", "", "Prism", "DuckDB", "Prism is")
	fmt.Printf("%-22s %8.2f s %8.2f s   %.2f times as fast\n", fmt.Sprint("load ", c.rows, " rows"), ours.load, theirs.load, theirs.load/ours.load)
	fmt.Printf("%-22s %8.2f s %8.2f s   %.2f times as fast\n", fmt.Sprint("upsert ", c.rows/5, " rows"), ours.upsert, theirs.upsert, theirs.upsert/ours.upsert)
	fmt.Printf("%-22s %10s %10s\n", "peak memory", ours.memory, theirs.memory)
	fmt.Printf("All %d rows agree.\n", ours.rows.count)
	return nil
}

func loadPrism(ctx context.Context, c config, seed maphash.Seed) (t timing, err error) {
	s, err := startServer(ctx, c)
	if err != nil {
		return t, err
	}
	var watch stopwatch
	watch.time(step(ctx, s.DB, "CREATE TABLE orders ("+orderFields+")"))
	t.load = watch.time(step(ctx, s.DB, "RUN DATA CHANGE INSERT INTO orders SOURCE FILE "+script.Text(ordersFile)))
	t.upsert = watch.time(step(ctx, s.DB, "RUN DATA CHANGE UPSERT INTO orders SOURCE FILE "+script.Text(changesFile)))
	t.memory = peakMemory(s.process.Process.Pid)
	watch.time(func() (err error) {
		t.rows, err = digestOrders(ctx, s.DB, seed)
		return err
	})
	return t, errors.Join(watch.err, s.stop())
}

func digestOrders(ctx context.Context, db *sql.DB, seed maphash.Seed) (d digest, err error) {
	rows, err := db.QueryContext(ctx, "SELECT "+orderValues+" FROM orders")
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
		d.add(seed, line[:len(line)-1])
	}
	return d, errors.Join(err, rows.Err())
}

// openDuckDB opens a new database file, with one connection.
func openDuckDB(path string) (*sql.DB, error) {
	connector, err := duckdb.NewConnector(path, nil)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	return db, nil
}

func loadDuckDB(ctx context.Context, c config, seed maphash.Seed) (t timing, err error) {
	db, err := openDuckDB(filepath.Join(c.dir, "peer.duckdb"))
	if err != nil {
		return t, err
	}
	path := func(name string) string { return "'" + strings.ReplaceAll(filepath.Join(c.dir, name), "'", "''") + "'" }
	var watch stopwatch
	watch.time(step(ctx, db, "CREATE TABLE orders ("+orderFields+")", "CREATE TEMP TABLE changes AS FROM orders"))
	t.load = watch.time(step(ctx, db, "COPY orders FROM "+path(ordersFile)+" (HEADER, store_rejects true)"))
	t.upsert = watch.time(step(ctx, db, "COPY changes FROM "+path(changesFile)+" (HEADER, store_rejects true)",
		mergeOrders))
	t.memory = peakMemory(os.Getpid())
	watch.time(step(ctx, db, "COPY (SELECT "+orderValues+" FROM orders) TO "+path("result.csv")+" (HEADER false)"))
	if err := errors.Join(watch.err, db.Close()); err != nil {
		return t, err
	}
	f, err := os.Open(filepath.Join(c.dir, "result.csv"))
	if err != nil {
		return t, err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	for lines.Scan() {
		t.rows.add(seed, lines.Bytes())
	}
	return t, lines.Err()
}

const mergeOrders = `MERGE INTO orders AS o USING changes AS c ON o.order_id = c.order_id
	WHEN MATCHED THEN UPDATE SET customer = c.customer, product = c.product, region = c.region, status = c.status,
		quantity = c.quantity, price = c.price, ordered_on = c.ordered_on, shipped_on = c.shipped_on, paid = c.paid
	WHEN NOT MATCHED THEN INSERT VALUES (c.order_id, c.customer, c.product, c.region, c.status,
		c.quantity, c.price, c.ordered_on, c.shipped_on, c.paid)`
