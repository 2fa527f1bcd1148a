package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

const (
	orderFields = `order_id VARCHAR(20) PRIMARY KEY, customer VARCHAR(20) NOT NULL, product VARCHAR(20), region VARCHAR(10),
		status VARCHAR(10), quantity INT, price DECIMAL(10,2), ordered_on DATE, shipped_on DATE, paid BOOLEAN`
	// orderValues is spelled alike by both databases.
	orderValues = "order_id, customer, product, region, status, quantity, price, ordered_on, shipped_on, CASE WHEN paid THEN 1 ELSE 0 END"

	ordersFile  = "orders.csv"
	changesFile = "changes.csv"
	matching    = 0.56

	fromOrders  = " SOURCE FILE '" + ordersFile + "'"
	fromChanges = " SOURCE FILE '" + changesFile + "'"
)

// writeOrders makes the orders, and a fifth as many changes, of which 56% are
// to those orders. Keys are text, and shuffled.
func writeOrders(dir string, rows int) error {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the data is to be the same each time
	keys := random.Perm(rows)
	if err := writeFile(filepath.Join(dir, ordersFile), keys, random); err != nil {
		return err
	}
	changed := random.Perm(rows)[:rows/5]
	for i := int(matching * float64(len(changed))); i < len(changed); i++ {
		changed[i] += rows
	}
	random.Shuffle(len(changed), func(i, j int) { changed[i], changed[j] = changed[j], changed[i] })
	return writeFile(filepath.Join(dir, changesFile), changed, random)
}

func writeFile(path string, keys []int, random *rand.Rand) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 1<<20)
	fmt.Fprintln(w, "order_id,customer,product,region,status,quantity,price,ordered_on,shipped_on,paid")
	regions, statuses := []string{"north", "south", "east", "west", "centre"}, []string{"open", "packed", "shipped", "returned"}
	days := make([]string, 1500)
	for i := range days {
		days[i] = time.Date(2021, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	for _, key := range keys {
		day, shipped := random.IntN(len(days)-30), ""
		if random.IntN(10) > 0 {
			shipped = days[day+random.IntN(30)]
		}
		fmt.Fprintf(w, "ORD-%09d,CUST-%07d,SKU-%05d,%s,%s,%d,%d.%02d,%s,%s,%t\n",
			key, random.IntN(500_000), random.IntN(20_000), regions[random.IntN(len(regions))], statuses[random.IntN(len(statuses))],
			1+random.IntN(200), random.IntN(5000), random.IntN(100), days[day], shipped, random.IntN(4) > 0)
	}
	return cmp.Or(w.Flush(), f.Sync(), f.Close())
}
