package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

type (
	// AlterView is ALTER VIEW.
	AlterView struct {
		is
		Name catalog.Name
		// Create is the same statement as a CREATE OR REPLACE VIEW.
		Create string
	}

	// DropView is DROP VIEW.
	DropView struct {
		is
		Names    []catalog.Name
		IfExists bool
	}
)

// view reads ALTER VIEW and DROP VIEW. CREATE VIEW is vitess's to parse.
func (p *parser) view() Statement {
	if p.accept("DROP VIEW") {
		s := DropView{IfExists: p.accept("IF EXISTS"), Names: list(p, p.name)}
		p.either("RESTRICT", "CASCADE") // which mean nothing to MySQL either
		return s
	}
	saved := *p
	if p.accept("ALTER") {
		p.characteristics()
	}
	if !saved.token.Is("ALTER") || !p.accept("VIEW") {
		*p = saved
		return nil
	}
	text := p.lexer.Text
	s := AlterView{Name: p.name(), Create: text[:saved.token.Start] + "CREATE OR REPLACE" + text[saved.token.End:]}
	s.Create = Unwrapped(s.Create, Mode{ANSIQuotes: p.lexer.ANSIQuotes})
	p.sql("AS and a SELECT")
	return s
}

// characteristics passes what may stand between CREATE or ALTER and the kind of a view or a stored program.
func (p *parser) characteristics() {
	for {
		switch p.either("OR REPLACE", "AGGREGATE", "ALGORITHM =", "SQL SECURITY", "DEFINER =") {
		case "":
			return
		case "ALGORITHM =", "SQL SECURITY":
			p.next()
		case "DEFINER =":
			p.next()
			p.accept("( )")
			for p.either("@", ".", "-") != "" {
				p.next()
			}
		}
	}
}

// Unwrapped returns a statement without the marks of the comments that MySQL runs.
// mysqldump writes a CREATE VIEW as three of those, and vitess reads only the first.
// It also leaves out what follows the last token, since a comment there would hide the mark that ends the view in a dump.
func Unwrapped(text string, mode Mode) string {
	l := Lexer{Text: text, ANSIQuotes: mode.ANSIQuotes}
	var edits []edit
	for end, wasRunning := 0, false; ; wasRunning = l.running {
		t := l.Next()
		if t.Kind == End {
			return strings.TrimSpace(apply(text[:end], edits))
		}
		if gap := text[end:t.Start]; strings.Contains(gap, "/*!") || wasRunning && strings.Contains(gap, "*/") {
			edits = append(edits, edit{end, t.Start, " "})
		}

		end = t.End
	}
}
