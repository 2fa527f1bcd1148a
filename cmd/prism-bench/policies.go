package main

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/go-sql-driver/mysql"
)

// policies times queries of the orders under a row policy with a lookup, beside
// the same queries by the table's owner with that filter written out.
func policies(ctx context.Context, c config, s *server) error {
	const lookup = "region IN (SELECT region FROM leads WHERE login = %s)"
	err := step(ctx, s.DB,
		"CREATE TABLE orders ("+orderFields+")", "RUN DATA CHANGE INSERT INTO orders"+fromOrders,
		"CREATE TABLE leads (login VARCHAR(20), region VARCHAR(10))", "INSERT INTO leads VALUES ('ann', 'north'), ('ann', 'east'), ('bob', 'west')",
		"CREATE USER ann IDENTIFIED BY '"+s.login.Passwd+"'", "GRANT SELECT ON orders TO ann",
		"CREATE ROW POLICY own_regions ON orders USING ("+fmt.Sprintf(lookup, "SUBSTRING_INDEX(USER(), '@', 1)")+")")()
	if err != nil {
		return err
	}
	login := s.login.Clone()
	login.User = "ann"
	connector, err := mysql.NewConnector(login)
	if err != nil {
		return err
	}
	ann := sql.OpenDB(connector)
	defer ann.Close()
	for _, q := range []struct{ name, where string }{
		{"grouped", "TRUE"},
		{"grouped and filtered", "ordered_on >= '2022-01-01' AND status <> 'returned'"},
		{"with a filter that may fail", "quantity * price > 1000"}, // which has to wait for the policy
	} {
		const grouped = "SELECT region, status, COUNT(*), SUM(quantity * price) FROM orders WHERE %s GROUP BY region, status ORDER BY region, status"
		var watch stopwatch
		var written, bound []float64
		var want, got string
		for range 3 * c.rounds { // they are quick, and so vary much
			written = append(written, watch.time(readGroups(ctx, s.DB, fmt.Sprintf(grouped, q.where+" AND "+fmt.Sprintf(lookup, "'ann'")), &want)))
			bound = append(bound, watch.time(readGroups(ctx, ann, fmt.Sprintf(grouped, q.where), &got)))
		}
		if watch.err != nil {
			return watch.err
		}
		if got != want || got == "" {
			return fmt.Errorf("%s: the policy gives\n%sand its filter gives\n%s", q.name, got, want)
		}
		fmt.Printf("%-28s written out %6.3f s   under the policy %6.3f s   %.2f times\n", q.name, median(written), median(bound), median(bound)/median(written))
	}
	return nil
}

// readGroups returns a step that spells the result of a query of four columns.
func readGroups(ctx context.Context, db *sql.DB, query string, spelled *string) func() error {
	return func() error {
		rows, err := db.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		*spelled = ""
		for rows.Next() {
			var region, status, count, total string
			if err := rows.Scan(&region, &status, &count, &total); err != nil {
				return err
			}
			*spelled += fmt.Sprintln(region, status, count, total)
		}
		return rows.Err()
	}
}
