package schema

import (
	"fmt"
	"strings"

	"github.com/prism/prism/engine/job"
)

// Erasure is the row that ERASE returns.
func Erasure() Report[*job.Erased] {
	type e = *job.Erased
	return Report[e]{
		id("activity_id", func(e e) int64 { return e.Activity.ID }),
		Text("state", func(e e) string { return string(e.Activity.State) }),
		Int("rows_deleted", func(e e) int64 { return e.Activity.Counts.Deleted }),
		Int("old_versions", func(e e) int64 { return e.OldVersions }),
		Int("dropped_rows", func(e e) int64 { return e.DroppedRows }),
		Int("held_rows", func(e e) int64 { return e.HeldRows }),
		Int("rejects", func(e e) int64 { return e.Rejects }),
		Int("activities", func(e e) int64 { return e.Activities }),
		boolean("dry_run", func(e e) bool { return e.Activity.DryRun }),
		Text("may_still_hold", func(e e) string {
			remnants := make([]string, len(e.Remnants))
			for i, r := range e.Remnants {
				remnants[i] = fmt.Sprintf("%s (%s)", strings.TrimSpace(r.Kind+" "+r.Name), r.Why)
			}
			return strings.Join(remnants, "; ")
		}),
	}
}
