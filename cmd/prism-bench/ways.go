package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// ways lists all that wide times. The first is the plain load.
func ways() []way { return slices.Concat(formats(), operations(), features(), interfaces()) }

func table(options string) []string { return []string{"CREATE TABLE t (" + entryFields + options} }

func filled(options string) []string {
	return append(table(options), "RUN DATA CHANGE INSERT INTO t SOURCE FILE 'entries.csv'")
}

func formats() (all []way) {
	for _, f := range [][2]string{
		{"CSV", "entries.csv"}, {"CSV, gzip", "entries.csv.gz"}, {"CSV, UTF-16", "utf16.csv"}, {"decimal commas and dotted dates", "european.csv"},
		{"JSON Lines", "entries.jsonl"}, {"Parquet", "entries.parquet"}, {"xlsx", "entries.xlsx"},
	} {
		all = append(all, way{name: f[0], setUp: table(")"), work: byWire("RUN DATA CHANGE INSERT INTO t SOURCE FILE '" + f[1] + "'")})
	}
	return all
}

func operations() []way {
	const (
		later    = " t SOURCE FILE 'later.csv'"
		loadData = "LOAD DATA LOCAL INFILE '{dir}/entries.csv' INTO TABLE t FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' IGNORE 1 LINES"
	)
	change := func(name string, statement string) way {
		return way{name: name, setUp: filled(")"), work: byWire(statement), later: true}
	}
	fill := func(name string, statement string) way {
		return way{name: name, setUp: table(")"), work: byWire(statement)}
	}
	return []way{
		change("replace", "RUN DATA CHANGE TRUNCATE AND INSERT INTO"+later),
		change("update", "RUN DATA CHANGE UPDATE"+later),
		change("upsert", "RUN DATA CHANGE UPSERT INTO"+later),
		change("upsert, DELETE MISSING", "RUN DATA CHANGE UPSERT INTO"+later+" DELETE MISSING"),
		change("replace WITHIN EACH", "RUN DATA CHANGE TRUNCATE AND INSERT INTO"+later+" WITHIN EACH (period)"),
		change("MERGE", "MERGE INTO t USING later l ON t.entry = l.entry WHEN MATCHED THEN UPDATE SET amount = l.amount"),
		change("ON DUPLICATE KEY UPDATE", "INSERT INTO t SELECT * FROM later ON DUPLICATE KEY UPDATE amount = VALUES(amount)"),
		{name: "delete, and its undo", setUp: filled(")"), work: byWire("RUN DATA CHANGE DELETE FROM"+later, "UNDO ACTIVITY LAST")},
		fill("MAP with expressions", "RUN DATA CHANGE INSERT INTO t SOURCE FILE 'entries.csv' MAP (account = LOWER(account), period = LEFT(booked, 7))"),
		fill("INSERT … SELECT", "INSERT INTO t SELECT * FROM first"),
		fill("LOAD DATA", loadData),
		fill("LOAD DATA with SET", loadData+" (entry, period, @account, memo, amount, rate, booked, seen) SET account = LOWER(@account)"),
		{name: "base dataset", work: byWire("CREATE DATASET t SOURCE FILE 'entries.csv'")},
	}
}

func features() []way {
	const upsert = "RUN DATA CHANGE UPSERT INTO t SOURCE FILE 'later.csv'"
	export := func(format string) way {
		return way{name: "export, " + format, setUp: filled(")"), work: byWire("RUN EXPORT TABLE t TO FILE 'out." + format + "' OPTIONS (overwrite = true)")}
	}
	return []way{
		{name: "upsert with rules", setUp: filled(", CHECK (rate > 0), UNIQUE (seen, entry))"), work: byWire(upsert), later: true},
		{name: "upsert, SEQUENCE BY", setUp: filled(") SEQUENCE BY (seen)"), work: byWire(upsert), later: true},
		{name: "upsert, held and approved", setUp: filled(")"), work: heldAndApproved(upsert), later: true},
		{
			name: "a task with an audit", work: byWire("RUN DATA CHANGE TASK k"), later: true,
			setUp: append(filled(")"), "CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE FILE 'later.csv' AUDIT rates (SELECT entry FROM t WHERE rate < 0)"),
		},
		export("csv"), export("jsonl"), export("parquet"), export("xlsx"),
	}
}

func heldAndApproved(run string) func(context.Context, *site) error {
	return func(ctx context.Context, s *site) error {
		const held = 1644
		if err := byWire(run+" HOLD")(ctx, s); !errors.Is(err, &mysql.MySQLError{Number: held}) {
			return fmt.Errorf("the run was not held: %w", err)
		}
		return byWire("APPROVE ACTIVITY LAST")(ctx, s)
	}
}

func interfaces() []way {
	return []way{
		{name: "upload", setUp: table(")"), work: byWire("RUN DATA CHANGE INSERT INTO t SOURCE LOCAL FILE '{dir}/entries.csv'")},
		{name: "prism load", setUp: table(")"), work: byCommand("load", "--table", "t", "entries.csv")},
		{name: "prism load --create", work: byCommand("load", "--table", "t", "--create", "entries.csv")},
		{name: "prism load, upsert", setUp: filled(")"), work: byCommand("load", "--table", "t", "--operation", "upsert", "later.csv"), later: true},
		{name: "prism sql, SELECT *", setUp: filled(")"), work: byCommand("sql", "--format", "csv", "-e", "SELECT * FROM t")},
		{name: "REST", setUp: append(table(")"), restTask...), work: byREST},
	}
}
