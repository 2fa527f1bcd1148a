package syntax

import "github.com/prism/prism/catalog"

// Rename is RENAME TABLE.
type Rename struct {
	is
	Moves []catalog.Move
}

func (p *parser) renameTables() Statement {
	p.expect("TABLE", "TABLES")
	return Rename{Moves: list(p, func() catalog.Move {
		from := p.name()
		p.expect("TO")
		return catalog.Move{From: from, To: p.name()}
	})}
}

// renaming reads what follows RENAME in an ALTER TABLE, but for an index.
func (p *parser) renaming() Edit {
	if p.accept("COLUMN") {
		r := p.rename()
		return func(t *catalog.Table) error { return t.RenameField(r.From, r.To) }
	}
	p.either("TO", "AS")
	name := p.name()
	return func(t *catalog.Table) error {
		t.Name = name
		return nil
	}
}

func errRename(what string) error {
	return catalog.Unsupported.Errorf("an API name never changes; to show another name, use ALTER %s DISPLAY NAME '…'", what)
}

// RenamedView returns a view under another name, which its CREATE VIEW has too.
func RenamedView(view *catalog.View, name catalog.Name) catalog.View {
	renamed := *view
	p := &parser{lexer: ModeOfView(view).lexer(view.Create), database: view.Name.Database}
	p.next()
	p.passViewWords()
	before := view.Create[:p.token.Start]
	p.name()
	renamed.Name, renamed.Create = name, before+Quote(name.Name)+view.Create[p.last.End:]
	return renamed
}

// ViewName returns the name in a CREATE VIEW as it is written there. vitess gives it in lower case.
func ViewName(create string, mode Mode) string {
	p := &parser{lexer: Lexer{Text: create, ANSIQuotes: mode.ANSIQuotes}, database: catalog.DefaultDatabase}
	p.next()
	p.passViewWords()
	if p.token.Kind == String { // which vitess takes too
		return p.token.Value()
	}
	return p.name().Name
}

// passViewWords passes all of a CREATE VIEW that comes before the name, and reports whether the view reads with its reader's rights.
func (p *parser) passViewWords() (invoker bool) {
	for p.token.Kind != End && !p.accept("VIEW") {
		if p.accept("SQL SECURITY INVOKER") {
			invoker = true
		} else {
			p.next()
		}
	}
	p.accept("IF NOT EXISTS")
	return invoker
}
