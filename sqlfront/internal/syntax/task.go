package syntax

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
)

type (
	// CreateTask is CREATE DATA CHANGE TASK.
	CreateTask struct {
		is
		Task                   catalog.Task
		OrReplace, IfNotExists bool
		// Unchanged, unless empty, is the Digest that the task which it replaces must have.
		Unchanged string
	}

	// AlterTask is ALTER DATA CHANGE TASK.
	AlterTask struct {
		is
		Name catalog.Name
		Edit func(*catalog.Task)
	}

	// Run is RUN, EXPLAIN or PREVIEW DATA CHANGE, of Task or else of Change.
	Run struct {
		is
		Explain             bool
		Task                catalog.Name
		Change              catalog.Change
		With                *catalog.Source
		DryRun, Async, Full bool
		Hold                bool
		Label               string
		Expect              *int64
		Correcting          int64
		// Using gives values to the task's parameters, and so does each row of the query ForEach.
		Using   []Argument
		ForEach string
		// Revises is the task of AS TASK.
		Revises catalog.Name
		// Preview, unless nil, is how many changed cells to give in place of a run.
		Preview *int
	}
)

func (p *parser) createTask(orReplace bool) Statement { return p.createTaskOf(orReplace, p.taskChange) }

// createTaskOf reads a task whose change has a rule of its own.
func (p *parser) createTaskOf(orReplace bool, change func() catalog.Change) Statement {
	s := CreateTask{OrReplace: orReplace, IfNotExists: p.accept("IF NOT EXISTS")}
	if orReplace && !s.IfNotExists && p.accept("IF UNCHANGED") {
		if s.Unchanged = p.string(); s.Unchanged == "" {
			p.refuse(catalog.Syntax.Errorf("IF UNCHANGED takes the SHA-256 of what SHOW CREATE gave for the task"))
		}
	}
	s.Task.Name = p.name()
	if p.accept("DISPLAY NAME") {
		s.Task.DisplayName = p.string()
	}
	parameters := p.parameters()
	s.Task.Change = change()
	s.Task.Change.Parameters, s.Task.Schedule = parameters, p.schedule()
	return s
}

// taskChange reads what a task does: a change, or else a statement of its own.
func (p *parser) taskChange() (c catalog.Change) {
	switch as := p.accept("AS"); {
	case as && p.sees("MERGE"):
		start := p.next().Start
		target := p.merge().Target
		from := catalog.Source{Kind: catalog.Query, Text: p.mode.Plain(p.lexer.Text[start:max(start, p.last.End)]), Database: p.database}
		c = catalog.Change{Operation: catalog.Merge, Target: target, Source: from}
		p.guards(&c)
		return c
	case p.sees("IMPORT", "PUBLISH"):
		return p.datasetChange()
	default:
		return p.change()
	}
}

func (p *parser) alterTask() Statement {
	s := AlterTask{Name: p.name()}
	if schedule := p.schedule(); schedule != nil || p.accept("NO SCHEDULE") {
		s.Edit = func(t *catalog.Task) { t.Schedule = schedule }
		return s
	}
	if p.sees("RENAME") {
		p.refuse(errRename(string(Task) + " " + s.Name.Name))
	}
	switch word := p.expect("DISPLAY NAME", "SCHEDULE", "AFTER", "NO SCHEDULE", "SUSPEND", "RESUME"); word {
	case "DISPLAY NAME":
		name := p.string()
		s.Edit = func(t *catalog.Task) { t.DisplayName = name }
	default:
		s.Edit = func(t *catalog.Task) { t.Suspended = word == "SUSPEND" }
	}
	return s
}

func (p *parser) run() Run {
	return p.runWith("DRY RUN", "ASYNC", "FULL", "HOLD", "LABEL", "EXPECT", "CORRECTING ACTIVITY")
}

// runWith reads a task's name or a change, and then some options, beside those that go with either alone.
func (p *parser) runWith(options ...string) (s Run) {
	if p.accept("TASK") {
		s.Task, options = p.name(), append(options, "WITH", "USING", "FOR EACH")
	} else {
		s.Change, options = p.change(), append(options, "PARAMETERS", "USING", "AS TASK")
	}
	p.clauses(func(option string) { p.runOption(&s, option) }, options...)
	if s.ForEach != "" && (s.With != nil || s.Async || s.Label != "" || s.Correcting != 0) {
		p.refuse(catalog.Syntax.Errorf("FOR EACH makes many runs, one after another, so it does not go with WITH, ASYNC, LABEL or CORRECTING"))
	}
	return s
}

func (p *parser) runOption(s *Run, option string) {
	switch option {
	case "WITH":
		s.With = p.sentFiles()
	case "USING":
		s.Using = p.arguments()
	case "PARAMETERS":
		p.clause(&s.Change, option)
	case "AS TASK":
		s.Revises = p.name()
	case "FOR EACH":
		s.ForEach = p.parenthesized("a SELECT")
	case "DRY RUN":
		s.DryRun = true
	case "ASYNC":
		s.Async = true
	case "FULL":
		s.Full = true
	case "HOLD":
		s.Hold = true
	case "LABEL":
		if s.Label = p.string(); s.Label == "" {
			p.refuse(catalog.Syntax.Errorf("a LABEL cannot be empty"))
		}
	case "EXPECT":
		s.Expect = new(p.integer())
		p.expect("ROWS", "ROW")
	case "CORRECTING ACTIVITY":
		s.Correcting = p.activity()
	}
}

func (p *parser) with() *catalog.Source {
	if !p.accept("WITH") {
		return nil
	}
	return p.sentFiles()
}

func (p *parser) sentFiles() *catalog.Source {
	if !p.sees(string(catalog.LocalFile), string(catalog.Container)) {
		p.fail("LOCAL FILE or FILE CONTAINER")
	}
	return new(p.source())
}

// Digest is what IF UNCHANGED knows a task by, given the statement that makes it.
func Digest(statement string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(statement))) }

// FormatTask writes the statement that makes t in its database.
func FormatTask(t *catalog.Task) string { return strings.Join(TaskClauses(t), " ") }

// FormatTaskReplacement writes the statement that puts t in the place of a task, if that still has a Digest.
func FormatTaskReplacement(t *catalog.Task, digest string) string {
	clauses := TaskClauses(t)
	clauses[0] = fmt.Sprint("CREATE OR REPLACE ", objectOf(&t.Change), " IF UNCHANGED ", QuoteText(digest), " ", Quote(t.Name.Name))
	return strings.Join(clauses, " ")
}

// TaskClauses writes the statement that makes t, a clause at a time. The first ends with the task's name.
func TaskClauses(t *catalog.Task) []string {
	var l clauseList
	l.add("CREATE", string(objectOf(&t.Change)), Quote(t.Name.Name))
	l.addIf(t.DisplayName != "", "DISPLAY NAME", QuoteText(t.DisplayName))
	l.add(formatParameters(t.Change.Parameters)...)
	l = append(l, printer{t.Name.Database}.work(&t.Change)...)
	l.addIf(t.Schedule != nil, FormatSchedule(t))
	return l
}

// work writes what a change does, without its parameters. One that has no operation starts at its SOURCE.
func (p printer) work(c *catalog.Change) (l clauseList) {
	switch c.Operation {
	case catalog.Export:
		l.add(p.export(c))
		return l
	case catalog.Merge:
		l.add("AS", c.Source.Text)
		l.add(formatGuards(c)...)
		return l
	case catalog.Import, catalog.Publish:
		l.add("AS", p.datasetChange(c))
		l.add(formatGuards(c)...)
		return l
	case catalog.Update:
		l.add(string(c.Operation), p.name(c.Target))
	case catalog.Delete:
		l.add(string(c.Operation), "FROM", p.name(c.Target))
	default:
		l.addIf(c.Operation != "", string(c.Operation), "INTO", p.name(c.Target))
	}
	return append(l, p.clauses(c)...)
}
