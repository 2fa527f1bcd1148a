package data

import (
	"context"
	"fmt"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// A Late is a task that has loaded nothing new for longer than it expects, or whose run has not started on time.
type Late struct {
	Name catalog.Name
	// Expected is when its EXPECT EVERY passed, and Due when it was to run. Either may be zero.
	Expected, Due time.Time
	WaitingFor    string
}

// LateTasks lists the tasks that are late, in order of name.
func (c *Conn) LateTasks(ctx context.Context, now time.Time) ([]Late, error) {
	const grace = 5 * time.Minute // a run that is only just due is not late
	moment := func(at time.Time) string { return script.Text(at.UTC().Format(time.DateTime)) }
	statement := fmt.Sprintf(`SELECT * FROM (
		SELECT database_name, task_name, waiting_for,
			IF(expected_by < %s, expected_by, NULL) AS expected, IF(next_run_at < %s, next_run_at, NULL) AS due
		FROM prism_system.tasks WHERE NOT suspended
	) AS t WHERE expected IS NOT NULL OR due IS NOT NULL`, moment(now), moment(now.Add(-grace)))
	return list(ctx, c, statement, func(r row) Late {
		return Late{r.name("task_name"), r.time("expected"), r.time("due"), r.text("waiting_for")}
	})
}
