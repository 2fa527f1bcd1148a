// Prism-bench times Prism beside its peers on the same work in the same run,
// checks that their results agree, and prints the ratios.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"time"
)

// A config is what every benchmark is told.
type config struct {
	prism  string // the binary
	dir    string // for data, removed afterwards
	memory string
	rows   int
	rounds int
	scale  float64
	mysql  string        // the directory of its programs
	chdb   string        // the directory in which npm has installed it
	only   regexp.Regexp // the ways that wide times, or the peers that loads does

	ordered, wide bool
}

func main() {
	var c config
	flag.StringVar(&c.prism, "prism", "bin/prism", "the binary to time")
	flag.StringVar(&c.dir, "dir", "", "where to put the data (default the system's temporary directory)")
	flag.StringVar(&c.memory, "memory", "4GB", "Prism's --memory")
	flag.IntVar(&c.rows, "rows", 5_000_000, "how many orders to load; a fifth as many are upserted")
	flag.IntVar(&c.rounds, "rounds", 3, "how often to time each step, of which the median counts")
	flag.Float64Var(&c.scale, "scale", 1, "the scale factor of tpch")
	flag.StringVar(&c.mysql, "mysql", "", "the directory that has mysqld and mysql, to time those too")
	flag.StringVar(&c.chdb, "chdb", "", "the directory in which npm has installed chdb, for clickhouse")
	flag.TextVar(&c.only, "only", regexp.MustCompile(""), "time only the ways of wide, or the peers of loads, whose names match this regular expression")
	flag.BoolVar(&c.ordered, "ordered", false, "in loads, give the keys in order")
	flag.BoolVar(&c.wide, "wide", false, "in loads, give a twentieth of the rows 200 fields")
	flag.Parse()
	if err := run(c, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "prism-bench:", err)
		os.Exit(1)
	}
}

func run(c config, name string) (err error) {
	benchmark := map[string]func(context.Context, config) error{
		"": loads, "loads": loads, "rejects": rejects, "serving": serving, "changes": changes, "scale": scale,
		"age": age, "exports": exports, "inserts": multiRowInserts, "snapshots": snapshots, "sources": sources, "tpch": tpch, "trino": onTrino,
		"documents": withOrders(documents), "collations": withOrders(collations), "policies": withOrders(policies),
		"clickhouse": besideClickHouse, "daily": daily, "wide": wide,
	}[name]
	if benchmark == nil {
		return fmt.Errorf("there is no benchmark %q", name)
	}
	if c.dir, err = os.MkdirTemp(c.dir, "prism-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir) //nolint:errcheck // it is temporary
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return benchmark(ctx, c)
}

// A stopwatch runs steps until one fails.
type stopwatch struct{ err error }

func (s *stopwatch) time(step func() error) float64 {
	start := time.Now()
	if s.err == nil {
		s.err = step()
	}
	return time.Since(start).Seconds()
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
