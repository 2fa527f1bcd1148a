//go:build ignore

// This program records the tables, by asking a MySQL server what each character weighs:
//
//	go run generate.go 'root@tcp(127.0.0.1:3306)/' utf8mb4_0900_ai_ci …
package main

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	_ "github.com/go-sql-driver/mysql"

	"github.com/prism/prism/catalog/internal/weights"
)

// everyCharacter selects the number and the weights of each character that a character set has.
const everyCharacter = `
WITH RECURSIVE upto (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM upto WHERE n < 1087),
characters AS (SELECT a.n * 1024 + b.n AS n, CHAR(a.n * 1024 + b.n USING utf32) AS c FROM upto a, upto b WHERE b.n < 1024)
SELECT /*+ SET_VAR(cte_max_recursion_depth = 2000) */ n, WEIGHT_STRING(CONVERT(c USING %[1]s) COLLATE %[2]s) FROM characters
WHERE n NOT BETWEEN 55296 AND 57343 AND (n = 63 OR HEX(CONVERT(c USING %[1]s)) <> '3F') ORDER BY n`

func main() {
	db, err := sql.Open("mysql", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for _, collation := range os.Args[2:] {
		runs, err := ask(db, collation)
		if err != nil {
			log.Fatal(err)
		}
		if err := write(collation, runs); err != nil {
			log.Fatal(err)
		}
	}
}

func ask(db *sql.DB, collation string) (runs []weights.Run, err error) {
	set, _, _ := strings.Cut(collation, "_")
	rows, err := db.Query(fmt.Sprintf(everyCharacter, set, collation))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	least := map[string]rune{}
	for rows.Next() {
		var r rune
		var weight string
		if err := rows.Scan(&r, &weight); err != nil {
			return nil, err
		}
		if _, seen := least[weight]; !seen {
			least[weight] = r
		}
		next := weights.Run{First: r, Last: r, Like: least[weight]}
		next.Primary, next.Secondary = levels(weight, collation)
		if len(runs) == 0 || !extend(&runs[len(runs)-1], next) {
			runs = append(runs, next)
		}
	}
	return runs, rows.Err()
}

// levels splits a WEIGHT_STRING. One of Unicode has two bytes for each weight, and a zero between its levels.
func levels(weight, collation string) (primary, secondary []rune) {
	if strings.HasPrefix(collation, "latin1") {
		return []rune{rune(weight[0])}, nil
	}
	for ; weight != ""; weight = weight[2:] {
		primary = append(primary, rune(weight[0])<<8|rune(weight[1]))
	}
	if i := slices.Index(primary, 0); strings.Contains(collation, "_as_") {
		return primary[:i], primary[i+1:]
	}
	return primary, nil
}

// extend adds a character to a run, if it goes on from there.
func extend(run *weights.Run, next weights.Run) bool {
	if next.First != run.Last+1 || !slices.Equal(next.Secondary, run.Secondary) {
		return false
	}
	for step := range rune(2) {
		distance, primary := step*(next.First-run.First), slices.Clone(run.Primary)
		if len(primary) > 0 {
			primary[len(primary)-1] += distance
		}
		if (step == run.Step || run.First == run.Last) && next.Like == run.Like+distance && slices.Equal(next.Primary, primary) {
			run.Last, run.Step = next.First, step
			return true
		}
	}
	return false
}

func write(collation string, runs []weights.Run) error {
	file, err := os.Create("tables/" + collation + ".json.gz")
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(file)
	return errors.Join(json.NewEncoder(packed).Encode(runs), packed.Close(), file.Close())
}
