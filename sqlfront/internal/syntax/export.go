package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// ExportTask is a task whose change is an export. Elsewhere it is a Task like any other.
const ExportTask Object = "EXPORT TASK"

type (
	// Download is RUN EXPORT … TO LOCAL FILE, whose answer is the file.
	Download struct {
		is
		Run Run
	}

	// OnExportTask is a statement for tasks, about one that must be an export.
	OnExportTask struct {
		is
		Name catalog.Name
		Do   Statement
	}
)

// export reads the statements about exports, from their first word.
func (p *parser) export() Statement {
	const task = " " + string(ExportTask)
	switch {
	case p.accept("CREATE" + task):
		return p.createExportTask(false)
	case p.accept("CREATE OR REPLACE" + task):
		return p.createExportTask(true)
	case p.accept("SHOW" + task + "S"):
		return List{Object: ExportTask}
	case p.accept("SHOW CREATE" + task):
		name := p.name()
		return OnExportTask{Name: name, Do: ShowCreate{Object: Task, Name: name}}
	case p.accept("ALTER" + task):
		ahead := *p
		return OnExportTask{Name: ahead.name(), Do: p.alterTask()}
	case p.accept("DROP" + task):
		ifExists, name := p.accept("IF EXISTS"), p.name()
		return OnExportTask{Name: name, Do: Drop{Object: Task, IfExists: ifExists, Names: []catalog.Name{name}}}
	case p.accept("RUN EXPORT"):
		return p.runExport()
	}
	return nil
}

func (p *parser) createExportTask(orReplace bool) Statement {
	return p.createTaskOf(orReplace, func() catalog.Change {
		p.accept("AS")
		return p.exportChange()
	})
}

func (p *parser) runExport() Statement {
	if p.sees("TASK") {
		s := p.run()
		return OnExportTask{Name: s.Task, Do: s}
	}
	s := Run{Change: p.exportChange()}
	p.clauses(func(option string) { p.runOption(&s, option) }, "DRY RUN", "ASYNC", "EXPECT", "PARAMETERS", "USING", "AS TASK")
	if s.Change.To.Kind == catalog.LocalFile {
		return Download{Run: s}
	}
	return s
}

// exportChange reads what is exported, and where to.
func (p *parser) exportChange() catalog.Change {
	c := catalog.Change{Operation: catalog.Export, To: &catalog.Destination{}}
	if p.sees("(") {
		c.Source = p.source()
	} else {
		c.To.Changes = p.expect("TABLE", "CHANGES OF", "(SELECT …)") == "CHANGES OF"
		name := p.name()
		c.Source = catalog.Source{Kind: catalog.TableSource, Database: name.Database, Text: name.Name}
	}
	p.expect("TO")
	c.To.Kind = catalog.SourceKind(p.expect(string(catalog.ServerFile), string(catalog.ConnectionSource), string(catalog.LocalFile)))
	if c.To.Kind == catalog.ConnectionSource {
		c.To.Connection = p.identifier()
	}
	c.To.File = p.string()
	if p.accept("OPTIONS") {
		c.Options = p.options()
	}
	return c
}

// export writes an export from its source on.
func (p printer) export(c *catalog.Change) string {
	from := FormatSource(c.Source, p.database)
	if c.To.Changes {
		from = "CHANGES OF" + strings.TrimPrefix(from, string(catalog.TableSource))
	}
	s := phrase{from, "TO", string(c.To.Kind)}
	s.addIf(c.To.Connection != "", Quote(c.To.Connection))
	s.add(QuoteText(c.To.File))
	s.add(formatOptions(c.Options)...)
	return s.String()
}

// objectOf is the kind of task that carries out a change.
func objectOf(c *catalog.Change) Object {
	if c.To != nil {
		return ExportTask
	}
	return Task
}
