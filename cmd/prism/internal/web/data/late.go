package data

import (
	"context"
	"fmt"
	"time"

	"github.com/prism/prism/catalog"
)

// A Late is a task that has loaded nothing new for longer than it expects, or whose run is due and is kept from starting.
type Late struct {
	Name catalog.Name
	// Expected is when its EXPECT EVERY passed, and Due when it was to run. Either may be zero.
	Expected, Due time.Time
	WaitingFor    string
}

// LateTasks lists the tasks that are late, in order of name.
func (c *Conn) LateTasks(ctx context.Context, now time.Time) ([]Late, error) {
	// A run that is under way is still due, and waits for nothing.
	statement := fmt.Sprintf(`SELECT * FROM (
		SELECT database_name, task_name, waiting_for,
			IF(expected_by < %s, expected_by, NULL) AS expected, IF(next_run_at < %[1]s AND waiting_for IS NOT NULL, next_run_at, NULL) AS due
		FROM prism_system.tasks WHERE NOT suspended
	) AS t WHERE expected IS NOT NULL OR due IS NOT NULL`, moment(now))
	return list(ctx, c, statement, func(r row) Late {
		return Late{r.name("task_name"), r.time("expected"), r.time("due"), r.text("waiting_for")}
	})
}
