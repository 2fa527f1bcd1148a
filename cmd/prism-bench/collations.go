package main

import (
	"context"
	"fmt"
)

// collations times loads and queries of the orders in a collation that ignores case, beside the same by bytes.
func collations(ctx context.Context, c config, s *server) error {
	steps := []struct{ name, statement string }{
		{"a first load", "RUN DATA CHANGE INSERT INTO orders" + fromOrders},
		{"an upsert", "RUN DATA CHANGE UPSERT INTO orders" + fromChanges},
		{"one key", "SELECT COUNT(*) FROM orders WHERE order_id = 'none'"},
		{"LIKE", "SELECT COUNT(*) FROM orders WHERE customer LIKE '%77%'"},
		{"a grouping", "SELECT region, status, SUM(quantity) FROM orders GROUP BY region, status"},
	}
	var watch stopwatch
	times := make([][2][]float64, len(steps))
	for range c.rounds {
		for side, collation := range []string{"utf8mb4_0900_bin", "utf8mb4_0900_ai_ci"} {
			watch.time(step(ctx, s.DB, "DROP TABLE IF EXISTS orders PURGE", "CREATE TABLE orders ("+orderFields+") COLLATE "+collation))
			for i, timed := range steps {
				times[i][side] = append(times[i][side], watch.time(step(ctx, s.DB, timed.statement)))
			}
		}
	}
	if watch.err != nil {
		return watch.err
	}
	for i, timed := range steps {
		plain, collated := median(times[i][0]), median(times[i][1])
		fmt.Printf("%-14s by bytes %6.3f s   ignoring case %6.3f s   %.2f times\n", timed.name, plain, collated, collated/plain)
	}
	return nil
}
