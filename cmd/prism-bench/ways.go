package main

import "slices"

// A way is one way to get a file's rows into the table t, or out of it. Its work is a run of a task,
// a statement, or the one and then the other.
type way struct {
	name string
	// setUp makes t, and any table u. It is not timed.
	setUp []string

	// task defines the task k, in which {source} stands for the file.
	task, file string
	parameter  string // the value of the task's one parameter, if it has that
	follower   string // defines a task that runs after k
	held       bool   // the run is to wait for approval

	// In the statement, {dir} is the folder of the files, and {run} is the activity of the task's run.
	statement string
	user      string // who sends the statement, if not root
	// command, unless nil, has the arguments of a command that does the work by itself.
	command []string

	// got is the rows that the way leaves, by default t. They are to be those of want, by default first.
	got, want string
}

const (
	parameterName = "ledger"
	clerk         = "clerk"
	numbered      = ", line BIGINT AUTO_INCREMENT UNIQUE)"
)

// ways lists all that wide times. The first is the plain load.
func ways() []way {
	return slices.Concat(formats(), operations(), statements(), features(), commands())
}

func table(options string) []string { return []string{"CREATE TABLE t (" + entryFields + options} }

func filled(options string) []string {
	return append(table(options), "RUN DATA CHANGE INSERT INTO t SOURCE FILE 'entries.csv'")
}

// insert is a way that loads a file into an empty table.
func insert(name, options, file, clauses string) way {
	return way{name: name, setUp: table(options), task: "INSERT INTO t {source} " + clauses, file: file}
}

// change is a way that brings a table from the first entries to the later ones.
func change(name, options, task string) way {
	return way{name: name, setUp: filled(options), task: task, file: "later.csv", want: "later"}
}

func formats() (all []way) {
	for _, f := range [][2]string{
		{"CSV", "entries.csv"}, {"CSV, gzip", "entries.csv.gz"}, {"CSV, UTF-16", "utf16.csv"}, {"decimal commas and dotted dates", "european.csv"},
		{"JSON Lines", "entries.jsonl"}, {"Parquet", "entries.parquet"}, {"xlsx", "entries.xlsx"},
	} {
		all = append(all, insert(f[0], ")", f[1], ""))
	}
	for _, format := range []string{"csv", "jsonl", "parquet", "xlsx"} {
		all = append(all, way{name: "export, " + format, setUp: filled(")"), statement: "RUN EXPORT TABLE t TO FILE 'out." + format + "' OPTIONS (overwrite = true)"})
	}
	return all
}

func operations() []way {
	return []way{
		change("replace", ")", "TRUNCATE AND INSERT INTO t {source}"),
		change("update", ")", "UPDATE t {source}"),
		change("upsert", ")", "UPSERT INTO t {source}"),
		change("upsert, DELETE MISSING", ")", "UPSERT INTO t {source} DELETE MISSING"),
		{name: "delete, and its undo", setUp: filled(")"), task: "DELETE FROM t {source} HOLD NEVER", file: "later.csv", statement: "UNDO ACTIVITY {run}"},
		insert("MAP with expressions", ")", "entries.csv", "MAP (account = LOWER(account), period = LEFT(booked, 7))"),
	}
}

func statements() []way {
	const loadData = "LOAD DATA LOCAL INFILE '{dir}/entries.csv' INTO TABLE t FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' IGNORE 1 LINES"
	fill := func(name, statement string) way { return way{name: name, setUp: table(")"), statement: statement} }
	amend := func(name, statement string) way {
		return way{name: name, setUp: filled(")"), statement: statement, want: "later"}
	}
	return []way{
		fill("INSERT … SELECT", "INSERT INTO t SELECT * FROM first"),
		fill("INSERT IGNORE … SELECT", "INSERT IGNORE INTO t SELECT * FROM first"),
		{name: "INSERT IGNORE of duplicates", setUp: filled(")"), statement: "INSERT IGNORE INTO t SELECT * FROM later"},
		{name: "INSERT … SELECT, AUTO_INCREMENT", setUp: table(numbered), statement: "INSERT INTO t (" + entryNames + ") SELECT * FROM first"},
		fill("a run from a query", "RUN DATA CHANGE INSERT INTO t SOURCE (SELECT * FROM first WHERE rate > 0)"),
		fill("LOAD DATA", loadData),
		fill("LOAD DATA with SET", loadData+" (entry, period, @account, memo, amount, rate, booked, seen) SET account = LOWER(@account)"),
		amend("MERGE", "MERGE INTO t USING later l ON t.entry = l.entry WHEN MATCHED THEN UPDATE SET amount = l.amount"),
		amend("UPDATE with a join", "UPDATE t JOIN later l ON t.entry = l.entry SET t.amount = l.amount"),
		amend("REPLACE", "REPLACE INTO t SELECT * FROM later"),
		amend("ON DUPLICATE KEY UPDATE", "INSERT INTO t SELECT * FROM later ON DUPLICATE KEY UPDATE amount = VALUES(amount)"),
		{name: "base dataset", statement: "CREATE DATASET t SOURCE FILE 'entries.csv'"},
	}
}

func features() []way {
	const upsert = "UPSERT INTO t {source}"
	held := change("upsert, held and approved", ")", upsert+" HOLD ALWAYS")
	held.held, held.statement = true, "APPROVE ACTIVITY {run}"
	return []way{
		change("replace WITHIN EACH", ")", "TRUNCATE AND INSERT INTO t {source} WITHIN EACH (period)"),
		change("replace WITHIN", ")", "TRUNCATE AND INSERT INTO t {source} WITHIN (booked >= '2025-01-01')"),
		change("upsert with rules", ", CHECK (rate > 0), UNIQUE (seen, entry))", upsert),
		change("upsert, SEQUENCE BY", ") SEQUENCE BY (seen)", upsert),
		change("upsert, IGNORE NULLS", ")", upsert+" IGNORE NULLS"),
		change("upsert with an audit", ")", upsert+" AUDIT rates (SELECT entry FROM t WHERE rate < 0)"),
		change("upsert, a collation", ", UNIQUE (account, entry)) COLLATE utf8mb4_0900_ai_ci", upsert),
		held,
		{
			name: "upsert, effective dated", task: upsert + " MAP (since = DATE '2027-02-01') DELETE MISSING", file: "later.csv",
			setUp: append(table(", since DATE, until DATE) EFFECTIVE DATED (since, until)"),
				"RUN DATA CHANGE UPSERT INTO t SOURCE FILE 'entries.csv' MAP (since = DATE '2027-01-01') DELETE MISSING"),
			got: "t WHERE until IS NULL", want: "later",
		},
		insert("SKIP WHEN", ")", "entries.csv", "SKIP WHEN (account = 'none')"),
		insert("AUTO_INCREMENT", numbered, "entries.csv", ""),
		insert("JSON, TIME and ENUM fields", ", details JSON, clock TIME, side ENUM('debit', 'credit'))", "documents.csv", ""),
		{
			name: "a parameter", setUp: table(", ledger TEXT)"), file: "entries.csv", parameter: "EU", got: "t WHERE ledger = 'EU'",
			task: "PARAMETERS (" + parameterName + " TEXT) INSERT INTO t {source} MAP (ledger = @" + parameterName + ")",
		},
		{
			name: "a pipeline of two tasks", setUp: append(table(")"), "CREATE TABLE u LIKE t"),
			task: "INSERT INTO u {source}", file: "entries.csv", follower: "INSERT INTO t SOURCE TABLE u",
		},
		{
			name: "a copy under a policy and a mask", user: clerk, statement: "INSERT INTO t SELECT * FROM u", want: "first WHERE account > 'A-4010'",
			setUp: append(table(")"), "CREATE TABLE u AS SELECT * FROM first", "GRANT SELECT ON u TO "+clerk, "GRANT INSERT ON t TO "+clerk,
				"CREATE ROW POLICY own_accounts ON u USING (account > 'A-4010')", "CREATE MASK no_rates ON u (rate) AS (NULL)"),
		},
		{name: "an erasure", setUp: filled(")"), statement: "ERASE FROM t WHERE entry = 8", want: "first WHERE entry <> 8"},
	}
}

func commands() []way {
	return []way{
		{name: "prism load", setUp: table(")"), command: []string{"load", "--table", "t", "entries.csv"}},
		{name: "prism load --create", command: []string{"load", "--table", "t", "--create", "entries.csv"}},
		{name: "prism load, upsert", setUp: filled(")"), command: []string{"load", "--table", "t", "--operation", "upsert", "later.csv"}, want: "later"},
		{name: "prism sql, SELECT *", setUp: filled(")"), command: []string{"sql", "--format", "csv", "-e", "SELECT * FROM t"}},
	}
}
