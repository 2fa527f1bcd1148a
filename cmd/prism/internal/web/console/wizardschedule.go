package console

import (
	"slices"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A trigger is what starts a task's runs.
type trigger string

const (
	onRequest  trigger = ""
	byClock    trigger = "clock"
	afterTasks trigger = "after"
)

func triggerOf(s *catalog.Schedule) trigger {
	switch {
	case s == nil:
		return onRequest
	case s.After != nil:
		return afterTasks
	}
	return byClock
}

// of returns as much of a draft's schedule as the trigger uses.
func (t trigger) of(s catalog.Schedule) *catalog.Schedule {
	switch {
	case t == byClock && s.Cron != "":
		s.After, s.Any = nil, false
	case t == afterTasks && len(s.After) > 0:
		s.Cron, s.TimeZone = "", ""
	default:
		return nil
	}
	return &s
}

// databaseSetting is the database that a new task is kept in, and in which its SQL finds tables.
func (v *visit) databaseSetting(d *draft) (setting, error) {
	c := control{Widget: menu, Name: "database", Label: "Database", Hint: "The task is kept there, and its SQL finds tables there."}
	names, err := v.db.Databases(v.Context())
	if !d.editing() {
		c.Choices = choicesOf(names, plainChoice)
	}
	return settingAt(c, &d.task.Name.Database, d.first.task.Name.Database, asText[string]()).shownIf(len(c.Choices) > 1), err
}

func (v *visit) nameSettings(d *draft) ([]setting, error) {
	task, first := &d.task, &d.first.task
	label := settingAt(control{Name: "label", Label: "Display name", Placeholder: "Optional"}, &task.DisplayName, first.DisplayName, asText[string]())
	if d.editing() {
		return []setting{label}, nil
	}
	name := control{Name: "name", Label: "Task name", Placeholder: defaultName(new(d.result().Change)), Hint: "Letters, digits and underscores."}
	database, err := v.databaseSetting(d)
	return []setting{settingAt(name, &task.Name.Name, "", asText[string]()), label, database}, err
}

func (v *visit) scheduleSettings(d *draft) ([]setting, error) {
	parents, err := v.parentsSetting(d)
	if err != nil {
		return nil, err
	}
	connections, err := v.db.Connections(v.Context())
	if err != nil {
		return nil, err
	}
	s, first := d.task.Schedule, d.first.task.Schedule
	starts := control{Widget: menu, Name: "trigger", Label: "It runs", Choices: []choice{
		{string(onRequest), "On request"}, {string(byClock), "On a schedule"}, {string(afterTasks), "After other tasks"},
	}}
	cron := control{
		Name: "cron", Label: "Schedule", Placeholder: "30 2 * * *", Hint: "Minute, hour, day, month and weekday.",
		Choices: choicesOf([]string{"@hourly", "@daily", "@weekly", "@monthly"}, plainChoice),
	}
	notify := control{Widget: menu, Name: "notify", Label: "Tell of trouble through", Choices: []choice{{"", "No webhook"}}}
	for _, c := range connections {
		if c.Type == "WEBHOOK" {
			notify.Choices = append(notify.Choices, plainChoice(c.Name))
		}
	}
	if first.Notify != "" && !slices.Contains(notify.Choices, plainChoice(first.Notify)) {
		notify.Choices = append(notify.Choices, plainChoice(first.Notify))
	}
	count := func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if n < 0 {
			return 0, strconv.ErrRange
		}
		return n, err
	}
	expect := control{Name: "expect", Label: "Expect new rows every", Placeholder: "Such as 26h", Hint: "The webhook is told if none come."}
	unattended := d.trigger != onRequest
	return []setting{
		settingAt(starts, &d.trigger, d.first.trigger, asText[trigger]()).shownIf(unattended || !d.task.Change.Source.IsUploaded()),
		settingAt(cron, &s.Cron, first.Cron, asText[string]()).shownIf(d.trigger == byClock),
		settingAt(control{Name: "zone", Label: "Time zone", Placeholder: "UTC, or Europe/Paris"}, &s.TimeZone, first.TimeZone, asText[string]()).shownIf(d.trigger == byClock),
		parents.shownIf(d.trigger == afterTasks),
		settingAt(control{Widget: tick, Name: "any", Label: "Run after each of them, without waiting for the others"}, &s.Any, first.Any, asTick()).shownIf(d.trigger == afterTasks),
		settingAt(control{Name: "retry", Label: "Tries after a failure", Placeholder: "None"}, &s.Retry, first.Retry, optional(strconv.Itoa, count, "a whole number")).shownIf(unattended),
		settingAt(notify, &s.Notify, first.Notify, asText[string]()).shownIf(unattended),
		settingAt(expect, &s.Expect, first.Expect, asDuration()).shownIf(unattended),
	}, nil
}

// parentsSetting has a tick for each task that the draft could run after.
func (v *visit) parentsSetting(d *draft) (setting, error) {
	tasks, err := v.db.Tasks(v.Context())
	var offered catalog.Parents
	for _, t := range tasks {
		if !t.RunOnly && t.ID != d.taskID {
			offered = append(offered, t.Name)
		}
	}
	shorts := func(names catalog.Parents) (all []string) {
		for _, name := range names {
			all = append(all, data.Short(name))
		}
		return all
	}
	s := d.task.Schedule
	return namesSetting(control{Name: "after", Label: "Run after"}, shorts(s.After), shorts(d.first.task.Schedule.After), shorts(offered), func(chosen []string) {
		s.After = nil
		for _, short := range chosen {
			s.After = append(s.After, data.Named(short))
		}
	}), err
}

// check refuses a draft whose name is wrong, or whose settings are unfinished.
func (d *draft) check() error {
	task := d.result()
	if err := task.Check(); err != nil {
		return data.Invalid("name", "%v", err)
	}
	if d.trigger != onRequest && task.Schedule == nil {
		return data.Invalid("trigger", "say in Settings when the task runs, or have it run on request")
	}
	return d.checkRules()
}
