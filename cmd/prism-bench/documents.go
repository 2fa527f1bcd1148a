package main

import (
	"context"
	"fmt"
)

// documents times a query that takes its values out of JSON, beside the same query of plain fields.
func documents(ctx context.Context, c config, s *server) error {
	err := step(ctx, s.DB,
		"CREATE TABLE orders ("+orderFields+")", "RUN DATA CHANGE INSERT INTO orders"+fromOrders,
		"CREATE TABLE documents AS SELECT JSON_OBJECT('region', region, 'status', status, 'line', JSON_OBJECT('quantity', quantity, 'price', price)) AS doc FROM orders")()
	if err != nil {
		return err
	}
	const (
		grouped  = "SELECT %s AS r, %s AS s, COUNT(*), SUM(%s) FROM %s GROUP BY r, s ORDER BY r, s"
		quantity = "CAST(doc->>'$.line.quantity' AS SIGNED)"
		fromLast = "JSON_UNQUOTE(JSON_EXTRACT(doc, '$.region[last]'))" // which finds the same, and stays in the server
	)
	var watch stopwatch
	var plain, pushed, kept []float64
	var want, got, gotKept string
	for range c.rounds {
		plain = append(plain, watch.time(readGroups(ctx, s.DB, fmt.Sprintf(grouped, "region", "status", "quantity", "orders"), &want)))
		pushed = append(pushed, watch.time(readGroups(ctx, s.DB, fmt.Sprintf(grouped, "doc->>'$.region'", "doc->>'$.status'", quantity, "documents"), &got)))
		kept = append(kept, watch.time(readGroups(ctx, s.DB, fmt.Sprintf(grouped, fromLast, "doc->>'$.status'", quantity, "documents"), &gotKept)))
	}
	if watch.err != nil {
		return watch.err
	}
	if got != want || gotKept != want || want == "" {
		return fmt.Errorf("the fields give\n%sand their JSON gives\n%sor\n%s", want, got, gotKept)
	}
	fmt.Printf("plain fields %6.3f s   JSON in the store %6.3f s   JSON in the server %6.3f s, which is %.1f times the store's\n",
		median(plain), median(pushed), median(kept), median(kept)/median(pushed))
	return nil
}
