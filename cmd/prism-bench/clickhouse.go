package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed chdb.js
var chdbScript string

// A ReplacingMergeTree keeps both rows of a key until it merges them, at some later time.
const clickHouseTable = `CREATE TABLE orders (order_id String, customer String, product Nullable(String), region Nullable(String),
	status Nullable(String), quantity Nullable(Int32), price Nullable(Decimal(10, 2)), ordered_on Nullable(Date), shipped_on Nullable(Date), paid Nullable(Bool))
	ENGINE = ReplacingMergeTree ORDER BY order_id SETTINGS fsync_after_insert = 1`

// orderTotals is spelled alike by Prism and ClickHouse.
const orderTotals = "SELECT CONCAT(COUNT(*), ' ', SUM(quantity), ' ', COUNT(shipped_on)) FROM orders"

// besideClickHouse times the load and the upsert in Prism and in ClickHouse, which the npm package chdb brings.
func besideClickHouse(ctx context.Context, c config) error {
	if c.chdb == "" {
		return errors.New("this benchmark needs -chdb")
	}
	w := workload{rows: c.rows}
	if err := w.write(c.dir); err != nil {
		return err
	}
	var loads, upserts [2][]float64
	for range c.rounds {
		p, err := prismPeer(ctx, c, w)
		if err != nil {
			return err
		}
		var watch stopwatch
		var totals string
		loads[0] = append(loads[0], watch.time(step(ctx, p.DB, p.load(ordersFile)...)))
		upserts[0] = append(upserts[0], watch.time(step(ctx, p.DB, p.upsert(changesFile)...)))
		watch.time(func() error { return p.QueryRowContext(ctx, orderTotals).Scan(&totals) })
		if err := errors.Join(watch.err, p.stop()); err != nil {
			return err
		}
		insert := func(file string) string {
			return "INSERT INTO orders SELECT * FROM file(" + quotePath(c.dir, file) + ", CSVWithNames)"
		}
		steps, err := runClickHouse(ctx, c, clickHouseTable, insert(ordersFile), insert(changesFile), orderTotals+" FINAL")
		if err != nil {
			return err
		}
		if theirs := strings.Trim(steps[3].Result, `"`); theirs != totals {
			return fmt.Errorf("the rows come to %s in Prism, and to %s in ClickHouse", totals, theirs)
		}
		loads[1], upserts[1] = append(loads[1], steps[1].Seconds), append(upserts[1], steps[2].Seconds)
	}
	show := func(name string, times [2][]float64) {
		ours, theirs := median(times[0]), median(times[1])
		fmt.Printf("%-8s Prism %6.2f s   ClickHouse %6.2f s   %.2f times its speed\n", name, ours, theirs, theirs/ours)
	}
	show("load", loads)
	show("upsert", upserts)
	return nil
}

type clickHouseStep struct {
	Seconds float64 `json:"seconds"`
	Result  string  `json:"result"`
}

// runClickHouse runs some statements in a new database.
func runClickHouse(ctx context.Context, c config, statements ...string) (steps []clickHouseStep, err error) {
	dir := filepath.Join(c.dir, "clickhouse")
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	node := exec.CommandContext(ctx, "node", append([]string{"-e", chdbScript, dir}, statements...)...)
	node.Env, node.Stderr = append(os.Environ(), "NODE_PATH="+filepath.Join(c.chdb, "node_modules")), os.Stderr
	out, err := node.Output()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(out, &steps)
	return steps, err
}
