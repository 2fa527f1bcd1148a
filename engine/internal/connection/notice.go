package connection

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/txn"
)

// A notice is the body of a webhook's request. It leaves out the activity's
// message, which may quote the data.
type notice struct {
	Text     string        `json:"text"` // what chat services show
	Activity int64         `json:"activity_id,omitempty"`
	State    catalog.State `json:"state,omitempty"`
	Database string        `json:"database_name,omitempty"`
	Task     string        `json:"task_name,omitempty"`
	Table    string        `json:"table_name,omitempty"`
}

// Webhook finds a connection that can be notified.
func Webhook(tx *access.Tx, name string) (*connectors.Service, error) {
	s, err := Service(tx, name, catalog.MayWrite)
	if err == nil && s.Shape() != connectors.Webhook {
		return nil, catalog.Invalid.Errorf("connection %s is %s, and only a WEBHOOK can be notified", name, s.Shape())
	}
	return s, err
}

// NotifyFailure tells a task's webhook that a run has failed.
func NotifyFailure(ctx context.Context, db *txn.DB, task *catalog.Task, activity int64) {
	text := fmt.Sprintf("Prism: task %s failed; SHOW ACTIVITY %d gives the cause", task.Name, activity)
	notify(ctx, db, task, notice{Text: text, Activity: activity, State: catalog.Failed})
}

// NotifyHold tells a task's webhook that a run waits for approval.
func NotifyHold(ctx context.Context, db *txn.DB, task *catalog.Task, activity int64) {
	text := fmt.Sprintf("Prism: a run of task %s is held; SHOW ACTIVITY %d gives the reasons", task.Name, activity)
	notify(ctx, db, task, notice{Text: text, Activity: activity, State: catalog.Held})
}

// NotifySilence tells a task's webhook that it has loaded nothing new since an instant.
func NotifySilence(ctx context.Context, db *txn.DB, task *catalog.Task, since time.Time) {
	notify(ctx, db, task, notice{Text: fmt.Sprintf("Prism: task %s has loaded nothing new since %s UTC", task.Name, since.Format(time.DateTime))})
}

// notify tries once, if the task has a webhook. Nobody is there to be told of a failure but the log.
func notify(ctx context.Context, db *txn.DB, task *catalog.Task, n notice) {
	if !task.Notifies() {
		return
	}
	n.Database, n.Task, n.Table = task.Name.Database, task.Name.Name, task.Change.Target.Name
	webhook, err := Webhook(access.Begin(db, access.System()), task.Schedule.Notify)
	if err == nil {
		err = post(ctx, webhook, n)
	}
	if err != nil {
		db.Log.Error("cannot notify", "task", task.Name.String(), "error", err)
	}
}

func post(ctx context.Context, webhook *connectors.Service, n notice) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return webhook.Post(ctx, body)
}
