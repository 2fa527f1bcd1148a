#!/bin/sh
# Tells a short HR story, with invented people, in a data directory of its own.
set -eu
prism=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
cd "$(dirname "$0")"
PRISM_DATA=$(mktemp -d)
trap 'rm -rf "$PRISM_DATA"' EXIT
export PRISM_DATA PRISM_FORMAT=table

# step STATUS TITLE ARGUMENTS... runs prism, which must exit with STATUS.
step() {
	want=$1
	printf '\n# %s\n$ prism' "$2"
	shift 2
	for word; do
		case $word in *" "*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
	done
	echo
	"$prism" "$@" 2>&1 && got=0 || got=$?
	[ "$got" = "$want" ]
}

step 0 "Create a typed table, and a task that keeps it up to date." sql workers.sql
step 3 "Load the first export. Three of its rows are bad; the other four load." load --table workers workers.csv
step 0 "The error file says which, where and why." errors 1
step 0 "Upsert the next export: two mended rows, one raise, one row as it was." load --task sync_workers changes.csv
step 4 "The next file has valid values, but a column has been renamed. The run is held, and says why." load --task sync_workers renamed.csv
step 0 "See what it would change: the salaries are in cents, too." sql -e "SHOW CHANGES FOR ACTIVITY 3"
step 0 "Suppose that someone approves it all the same." sql -e "APPROVE ACTIVITY 3; SELECT department, SUM(salary) AS payroll FROM workers GROUP BY 1 ORDER BY 1"
step 0 "It can be taken back." sql -e "UNDO ACTIVITY 3; SELECT department, SUM(salary) AS payroll FROM workers GROUP BY 1 ORDER BY 1"
step 0 "Every step is on record." sql -e "SELECT activity_id, operation, source, state, approved_by, undone_by FROM prism_system.activities ORDER BY 1"
