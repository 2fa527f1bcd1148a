package main

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"path/filepath"

	"github.com/prism/prism/sqlfront/script"
)

const singleInserts = 1000

// changes times Prism's other ways to write beside its own load and upsert,
// and single-row inserts beside DuckDB's.
func changes(ctx context.Context, c config) error {
	if err := writeOrders(c.dir, c.rows); err != nil {
		return err
	}
	s, err := startServer(ctx, c)
	if err != nil {
		return err
	}
	var watch stopwatch
	do := func(statements ...string) float64 { return watch.time(step(ctx, s.DB, statements...)) }
	seed := maphash.MakeSeed()
	look := func() (d digest) {
		watch.time(func() (err error) {
			d, err = digestOrders(ctx, s.DB, seed)
			return err
		})
		return d
	}
	agree := func(what string, want digest) {
		if got := look(); watch.err == nil && got != want {
			watch.err = fmt.Errorf("the rows differ after %s", what)
		}
	}
	do("CREATE TABLE orders ("+orderFields+")", "CREATE TABLE changes LIKE orders", "RUN DATA CHANGE INSERT INTO changes"+fromChanges)
	load := do("RUN DATA CHANGE INSERT INTO orders" + fromOrders)
	loaded := look()
	upsert := do("RUN DATA CHANGE UPSERT INTO orders" + fromChanges)
	upserted := look()
	undoUpsert := do("UNDO ACTIVITY LAST")
	agree("undoing the upsert", loaded)
	do("RUN DATA CHANGE TRUNCATE AND INSERT INTO orders" + fromOrders) // so that the MERGE meets the table as the upsert did
	merge := do(workload{}.merge())
	agree("the MERGE", upserted)
	var fromFile, uploads []float64
	var undoReplace float64
	for range c.rounds {
		const replace = "RUN DATA CHANGE TRUNCATE AND INSERT INTO orders"
		fromFile = append(fromFile, do(replace+fromOrders))
		do("UNDO ACTIVITY LAST")
		uploads = append(uploads, do(replace+" SOURCE LOCAL FILE "+script.Text(filepath.Join(c.dir, ordersFile))))
		undoReplace = do("UNDO ACTIVITY LAST")
	}
	agree("undoing the replace", upserted)

	inserts := []string{"CREATE TABLE events (id INT PRIMARY KEY, name VARCHAR(20))"}
	for i := range singleInserts {
		inserts = append(inserts, fmt.Sprintf("INSERT INTO events VALUES (%d, 'event %[1]d')", i))
	}
	single := do(inserts...)
	var orders []string
	for i := range singleInserts { // with keys among the others, which no range of a block rules out
		orders = append(orders, fmt.Sprintf("INSERT INTO orders (order_id, customer) VALUES ('ORD-%09dx', 'CUST-%07d')", i*(c.rows/singleInserts), i))
	}
	among := do(orders...)
	peer, err := openDuckDB(filepath.Join(c.dir, "peer.duckdb"))
	if err = errors.Join(err, s.stop()); err != nil {
		return err
	}
	peerSingle := watch.time(step(ctx, peer, inserts...))
	if err := errors.Join(watch.err, peer.Close()); err != nil {
		return err
	}
	fmt.Printf("load             %6.2f s\nupsert           %6.2f s\n", load, upsert)
	fmt.Printf("load by upload   %6.2f s   %.2f of a FILE's time\n", median(uploads), median(uploads)/median(fromFile))
	fmt.Printf("undo a replace   %6.2f s   %.3f of the load's time\n", undoReplace, undoReplace/load)
	fmt.Printf("undo the upsert  %6.2f s   %.2f of the upsert's time\n", undoUpsert, undoUpsert/upsert)
	fmt.Printf("MERGE            %6.2f s   %.2f of the upsert's time\n", merge, merge/upsert)
	fmt.Printf("single INSERTs   %6.0f /s  %.2f of DuckDB's rate\n", singleInserts/single, peerSingle/single)
	fmt.Printf("  to the orders  %6.0f /s  %.2f of the rate to a new table\n", singleInserts/among, single/among)
	return nil
}
