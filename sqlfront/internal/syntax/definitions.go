package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

type (
	// ShowDefinitions is SHOW DEFINITIONS.
	ShowDefinitions struct{ is }

	// ApplyDefinitions is APPLY DEFINITIONS.
	ApplyDefinitions struct {
		is
		Script            string
		AllowLoss, DryRun bool
	}

	// SetAuthor is SET AUTHOR OF. For a policy or a mask, Guard is its name, and Name its table's.
	SetAuthor struct {
		is
		Object      Object
		Name        catalog.Name
		Guard, User string
	}
)

// definitions reads the statements about all definitions at once, from their first word.
func (p *parser) definitions() Statement {
	switch p.either("SHOW DEFINITIONS", "APPLY DEFINITIONS", "SET AUTHOR OF") {
	case "SHOW DEFINITIONS":
		return ShowDefinitions{}
	case "APPLY DEFINITIONS":
		p.discreet = true
		s := ApplyDefinitions{Script: p.string()}
		p.clauses(func(clause string) {
			s.AllowLoss, s.DryRun = s.AllowLoss || clause == "ALLOW LOSS", s.DryRun || clause == "DRY RUN"
		}, "ALLOW LOSS", "DRY RUN")
		return s
	case "SET AUTHOR OF":
		return p.setAuthor()
	}
	return nil
}

func (p *parser) setAuthor() Statement {
	s := SetAuthor{Object: Object(p.expect("VIEW", string(Dataset), string(Task), string(ExportTask), string(catalog.RowPolicy), string(catalog.Mask)))}
	switch s.Object {
	case ExportTask:
		s.Object = Task
	case Object(catalog.RowPolicy), Object(catalog.Mask):
		s.Guard = p.identifier()
		p.expect("ON")
	default:
	}
	s.Name = p.name()
	p.expect("TO")
	s.User = p.user().Name
	return s
}

type (
	// Use is USE, in a script of definitions.
	Use struct {
		is
		Database string
	}

	// DefineView is CREATE VIEW, in a script of definitions. Its view has only a name and a statement.
	DefineView struct {
		is
		View catalog.View
	}
)

// ParseDefinition is Parse for a statement of a script of definitions, which also reads those of MySQL's that one may hold.
func ParseDefinition(text, database string) (Statement, error) {
	p := &parser{lexer: Lexer{Text: text}, database: database}
	p.next()
	switch {
	case p.accept("USE"):
		return Use{Database: p.identifier()}, p.err
	case p.sees("SET foreign_key_checks", "SET NAMES"):
		return Nothing{}, nil
	case p.sees("CREATE VIEW", "CREATE OR REPLACE VIEW", "CREATE SQL SECURITY", "CREATE OR REPLACE SQL SECURITY"):
		p.passViewWords()
		return DefineView{View: catalog.View{Name: p.name(), Create: text}}, p.err
	}
	return Parse(text, database, Mode{})
}

// FormatView writes the statement that makes a view in its database, without what its first one said to no effect.
func FormatView(view *catalog.View) string {
	view = PlainView(view)
	p := &parser{lexer: Lexer{Text: view.Create}, database: view.Name.Database}
	p.next()
	s := phrase{"CREATE"}
	s.addIf(p.passViewWords(), "SQL SECURITY INVOKER")
	p.name()
	s.add("VIEW", Quote(view.Name.Name))
	var rest strings.Builder
	for p.token.Kind != End && p.err == nil {
		// A dump has the statement within comments that MySQL runs.
		if gap := view.Create[p.last.End:p.token.Start]; rest.Len() == 0 || strings.Contains(gap, "/*!") || strings.Count(gap, "*/") > strings.Count(gap, "/*") {
			rest.WriteString(" ")
		} else {
			rest.WriteString(gap)
		}
		rest.WriteString(p.next().Text)
	}
	return s.String() + rest.String()
}

// Revoking returns the statement that takes back a line of SHOW GRANTS.
func Revoking(grant string) string {
	l := Lexer{Text: grant}
	first, to := l.Next(), l.Next()
	for !to.Is("TO") && to.Kind != End {
		to = l.Next()
	}
	return "REVOKE" + grant[first.End:to.Start] + "FROM " + l.Next().Text
}
