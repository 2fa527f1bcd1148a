package syntax

import (
	"regexp"
	"strings"

	"github.com/prism/prism/catalog"
)

// Parse reads one statement, without its semicolon. It returns nil for one
// that is MySQL's alone. A name that has no database gets the one given.
// The SQL within a change comes out Plain.
func Parse(text, database string, mode Mode) (Statement, error) {
	p := &parser{lexer: Lexer{Text: text, ANSIQuotes: mode.ANSIQuotes}, mode: mode, database: database}
	p.next()
	s := p.statement()
	if s != nil && p.token.Kind != End {
		p.fail("the end of the statement")
	}
	if p.err != nil {
		return nil, p.err
	}
	return s, nil
}

func (p *parser) statement() Statement {
	if p.token.Kind == End {
		return Nothing{}
	}
	for _, family := range []func() Statement{p.account, p.container, p.pipeline, p.holding, p.export, p.view, p.program, p.maintenance, p.dropped, p.definitions} {
		if s := family(); s != nil {
			return s
		}
	}
	switch strings.ToUpper(p.next().Text) {
	case "BACKUP":
		return Backup{}
	case "ERASE":
		return p.erase()
	case "COMPACT":
		return Compact{}
	case "CREATE":
		return p.create()
	case "ALTER":
		return p.alter()
	case "DROP":
		return p.drop()
	case "SHOW":
		return p.show()
	case "TRUNCATE":
		if p.accept("DATASET") && p.token.Kind != End {
			return Truncate{Object: Dataset, Name: p.name()}
		}
		p.accept("TABLE")
		return Truncate{Object: Table, Name: p.name()}
	case "RENAME":
		return p.renameTables()
	case "RUN":
		p.expect("DATA CHANGE")
		return p.run()
	case "EXPLAIN", "DESCRIBE", "DESC":
		return p.explain()
	case "LOAD":
		return p.upload()
	case "MERGE":
		return p.merge()
	case "CANCEL":
		return p.onActivity(Cancel, "ACTIVITY")
	case "WAIT":
		return p.onActivity(Wait, "FOR ACTIVITY")
	case "UNDO":
		return p.onActivity(Undo, "ACTIVITY")
	case "IMPORT":
		return p.importDataset()
	case "PUBLISH", "UNPUBLISH":
		s := p.publish(p.last.Is("UNPUBLISH"))
		s.NoData = s.As != nil && !s.Withdraw && p.accept("WITH NO DATA")
		return s
	case "TEST":
		p.expect("CONNECTION")
		return TestConnection{Name: p.identifier()}
	}
	return nil
}

func (p *parser) create() Statement {
	orReplace := p.accept("OR REPLACE")
	switch {
	case p.accept(string(Task)):
		return p.createTask(orReplace)
	case p.accept(string(Dataset)):
		return p.createDataset(orReplace)
	case p.accept(string(Connection)):
		return p.createConnection(orReplace)
	case orReplace:
	case p.either("DATABASE", "SCHEMA") != "":
		return p.createDatabase()
	case p.sees("TABLE", "TEMPORARY TABLE"):
		return p.createTable()
	case p.accept("INDEX"):
		p.sql("an index")
		return Nothing{}
	case p.accept("UNIQUE INDEX"):
		return p.createUniqueIndex()
	}
	return nil
}

func (p *parser) alter() Statement {
	switch {
	case p.either("DATABASE", "SCHEMA") != "":
		return p.alterDatabase()
	case p.accept(string(Table)):
		return p.alterTable()
	case p.accept(string(Task)):
		return p.alterTask()
	case p.accept(string(Dataset)):
		return p.alterDataset()
	case p.accept(string(Connection)):
		return p.alterConnection()
	}
	return nil
}

func (p *parser) drop() Statement {
	if p.accept("INDEX") {
		return p.dropIndex()
	}
	s := Drop{Temporary: p.accept("TEMPORARY")}
	if s.Object = p.object(); s.Object == "" {
		return nil
	}
	switch s.IfExists = p.accept("IF EXISTS"); s.Object {
	case Table:
		s.Names = list(p, p.name)
		p.either("RESTRICT", "CASCADE")
		s.Purge = p.accept("PURGE")
	case Task, Dataset:
		s.Names = []catalog.Name{p.name()}
	default:
		s.Names = []catalog.Name{{Name: p.identifier()}}
	}
	return s
}

func (p *parser) object() Object {
	if p.accept("SCHEMA") {
		return Database
	}
	return Object(p.either(string(Database), string(Table), string(Task), string(Dataset), string(Connection), string(Container)))
}

func (p *parser) show() Statement {
	for _, object := range []Object{Task, Dataset, Connection} {
		if p.accept(string(object) + "S") {
			return List{Object: object}
		}
	}
	switch {
	case p.accept("OBJECTS"):
		return p.showObjects()
	case p.accept("PROMPTS"):
		return p.showPrompts()
	case p.sees("ACTIVITY"):
		return p.onActivity(Show, "ACTIVITY")
	case p.accept("TRINO QUERY FOR"):
		return ShowTrinoQuery{Table: p.name()}
	case p.sees("REJECTED"):
		return p.onActivity(ShowRejects, "REJECTED ROWS FOR ACTIVITY")
	case p.accept("CREATE"):
		switch object := p.object(); object {
		case Table, Task, Dataset:
			return ShowCreate{Object: object, Name: p.name()}
		case Connection:
			return ShowCreate{Object: object, Name: catalog.Name{Name: p.identifier()}}
		default:
		}
	}
	return nil
}

func (p *parser) onActivity(verb Verb, words string) Statement {
	p.expect(words)
	return OnActivity{Verb: verb, ID: p.activity()}
}

func (p *parser) activity() int64 {
	if p.accept("LAST") {
		return Last
	}
	if p.token.Kind != Number || strings.Trim(p.token.Text, "0") == "" {
		p.fail("an activity's id, or LAST")
	}
	return p.integer()
}

func (p *parser) explain() Statement {
	if p.accept("DATA CHANGE") {
		s := p.run()
		s.Explain = true
		return s
	}
	// Alone, SOURCE is the name of a table.
	if !p.accept("SOURCE") || p.token.Kind == End || p.sees(".") {
		return nil
	}
	return Describe{Change: p.sampled()}
}

func (p *parser) upload() Statement {
	if !p.accept("DATA LOCAL INFILE") || p.token.Kind != String {
		return nil
	}
	if path := p.string(); p.accept("INTO FILE CONTAINER") {
		return Upload{Path: path, Container: p.identifier()}
	}
	return nil
}

// Redact returns a text as others may see it while it runs: cut off before any
// password, the options of a connection, or the condition of an ERASE. Those may be within a string, as
// for PREPARE, so it goes by words alone.
func Redact(text string) string {
	if at := secretWords.FindStringIndex(text[:min(len(text), maxShown)]); at != nil {
		return text[:at[1]] + " …"
	} else if len(text) > maxShown {
		return strings.ToValidUTF8(text[:maxShown], "") + " …"
	}
	return text
}

const maxShown = 4096

var secretWords = regexp.MustCompile(`(?i)\b(IDENTIFIED|PASSWORD|CONNECTION|ERASE)\b`)
