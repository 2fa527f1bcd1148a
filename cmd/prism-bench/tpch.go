package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prism/prism/sqlfront/script"
)

// tpchRuns is how often each query is timed, after the run that is checked.
const tpchRuns = 5

// tpch runs the 22 queries of TPC-H, with the text and the data that DuckDB's
// tpch extension has for them.
func tpch(ctx context.Context, c config) (err error) {
	peer, err := openDuckDB(filepath.Join(c.dir, "peer.duckdb"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, peer.Close()) }()
	s, err := startServer(ctx, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	if err := loadTPCH(ctx, c, peer, s.DB); err != nil {
		return err
	}
	queries, err := texts(ctx, peer, "SELECT rtrim(query, e';\\n') FROM tpch_queries() ORDER BY query_nr")
	if err != nil {
		return err
	}

	var ourTotal, theirTotal float64
	fmt.Printf("%-6s %10s %10s\n", "query", "Prism", "DuckDB")
	for i, query := range slices.Concat(queries...) {
		ours, theirs, err := raceQuery(ctx, s.DB, peer, query)
		if err != nil {
			return fmt.Errorf("query %d: %w", i+1, err)
		}
		ourTotal, theirTotal = ourTotal+ours, theirTotal+theirs
		fmt.Printf("%-6d %8.3f s %8.3f s\n", i+1, ours, theirs)
	}
	fmt.Printf("%-6s %8.3f s %8.3f s   Prism takes %.2f times as long\n", "total", ourTotal, theirTotal, ourTotal/theirTotal)
	fmt.Printf("All %d answers agree at scale %g.\n", len(queries), c.scale)
	return nil
}

// loadTPCH makes the data in DuckDB, and loads it into Prism from CSV files.
func loadTPCH(ctx context.Context, c config, peer, prism *sql.DB) error {
	if err := step(ctx, peer, fmt.Sprintf("CALL dbgen(sf = %g)", c.scale), "CHECKPOINT")(); err != nil {
		return err
	}
	tables, err := texts(ctx, peer, `
		SELECT table_name, string_agg(column_name || ' ' || replace(data_type, 'VARCHAR', 'TEXT'), ', ' ORDER BY column_index)
		FROM duckdb_columns() WHERE NOT internal GROUP BY table_name`)
	var watch stopwatch
	for _, table := range tables {
		name, fields, file := table[0], table[1], table[0]+".csv"
		watch.time(step(ctx, peer, "COPY "+name+" TO "+quotePath(c.dir, file)))
		watch.time(step(ctx, prism, "CREATE TABLE "+name+" ("+fields+")",
			"RUN DATA CHANGE INSERT INTO "+name+" SOURCE FILE "+script.Text(file)+" MAX ERRORS 0"))
	}
	return errors.Join(err, watch.err)
}

// raceQuery checks Prism's answer against DuckDB's, and returns the median time of each.
func raceQuery(ctx context.Context, prism, peer *sql.DB, query string) (ours, theirs float64, err error) {
	got, err := texts(ctx, prism, query)
	if err != nil {
		return 0, 0, err
	}
	want, err := texts(ctx, peer, "SELECT COLUMNS(*)::VARCHAR FROM ("+query+")")
	if err != nil {
		return 0, 0, err
	}
	if !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, agree) }) {
		return 0, 0, fmt.Errorf("the answers differ: Prism has %.300s, and DuckDB %.300s", fmt.Sprint(got), fmt.Sprint(want))
	}
	var (
		watch stopwatch
		times [2][tpchRuns]float64
	)
	for run := range tpchRuns {
		for i, db := range []*sql.DB{prism, peer} {
			times[i][run] = watch.time(func() error { return drain(ctx, db, query) })
		}
	}
	return median(times[0][:]), median(times[1][:]), watch.err
}

// agree lets DuckDB's number have more digits than Prism's: its quotients and
// averages are DOUBLE, where MySQL's are rounded decimals.
func agree(ours, theirs string) bool {
	_, fraction, decimal := strings.Cut(ours, ".")
	exact, isNumber := new(big.Rat).SetString(theirs)
	return ours == theirs || decimal && isNumber && exact.FloatString(len(fraction)) == ours
}

// texts returns a query's rows, in which NULL is empty.
func texts(ctx context.Context, db *sql.DB, query string) (table [][]string, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	cells, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.String
		}
		table = append(table, row)
	}
	return table, errors.Join(err, rows.Err())
}

// drain fetches every row of a query.
func drain(ctx context.Context, db *sql.DB, query string) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
	}
	return rows.Err()
}
