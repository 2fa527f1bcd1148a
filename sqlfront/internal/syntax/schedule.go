package syntax

import (
	"fmt"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
)

// maxRetries keeps a failing task from being tried without end.
const maxRetries = 100

func (p *parser) schedule() *catalog.Schedule {
	var s catalog.Schedule
	switch {
	case p.accept("SCHEDULE"):
		s.Cron = p.string()
		if p.accept("TIME ZONE") {
			s.TimeZone = p.string()
		}
	case p.accept("AFTER"):
		s.Any = !p.seesTaskNamedAny() && p.accept("ANY")
		s.After = list(p, p.name)
	default:
		return nil
	}
	p.clauses(func(clause string) { p.scheduleClause(&s, clause) }, "RETRY", "EXPECT EVERY", "ON FAILURE NOTIFY")
	return &s
}

// seesTaskNamedAny reports whether what comes next is the word ANY with no name after it.
func (p *parser) seesTaskNamedAny() bool {
	ahead := *p
	if !ahead.accept("ANY") {
		return false
	}
	retry := ahead
	return ahead.token.Kind == End || ahead.sees(",", ".", "EXPECT EVERY", "ON FAILURE") || retry.accept("RETRY") && retry.token.Kind == Number
}

func (p *parser) scheduleClause(s *catalog.Schedule, clause string) {
	switch clause {
	case "RETRY":
		if s.Retry = p.size(); s.Retry > maxRetries {
			p.refuse(catalog.Syntax.Errorf("RETRY is at most %d", maxRetries))
		}
	case "EXPECT EVERY":
		if s.Expect = p.duration(); s.Expect == 0 {
			p.refuse(catalog.Syntax.Errorf("EXPECT EVERY takes a time that is more than zero, such as '26h'"))
		}
	case "ON FAILURE NOTIFY":
		s.Notify = p.identifier()
	}
}

// FormatSchedule writes a task's schedule, if it has one.
func FormatSchedule(t *catalog.Task) string {
	schedule := t.Schedule
	if schedule == nil {
		return ""
	}
	parents := make([]string, len(schedule.After))
	for i, parent := range schedule.After {
		parents[i] = printer{t.Name.Database}.name(parent)
	}
	var s phrase
	s.addText("SCHEDULE", schedule.Cron)
	s.addText("TIME ZONE", schedule.TimeZone)
	s.addIf(len(parents) > 0, "AFTER")
	s.addIf(schedule.Any, "ANY")
	s.addIf(len(parents) > 0, strings.Join(parents, ", "))
	s.addIf(schedule.Retry > 0, fmt.Sprint("RETRY ", schedule.Retry))
	s.addIf(schedule.Expect > 0, "EXPECT EVERY", QuoteText(FormatDuration(schedule.Expect)))
	s.addIf(schedule.Notify != "", "ON FAILURE NOTIFY", Quote(schedule.Notify))
	return s.String()
}

// FormatDuration writes 26h, and not 26h0m0s.
func FormatDuration(d time.Duration) string {
	switch {
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}
