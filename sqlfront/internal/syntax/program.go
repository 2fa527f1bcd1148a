package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// substitutes has, by kind of stored program, what does its work in Prism.
var substitutes = map[string]string{
	"TRIGGER":   "a rule, a default or a task that runs AFTER another",
	"PROCEDURE": "a data change task",
	"FUNCTION":  "a view that has the expression",
	"EVENT":     "a task with a SCHEDULE",
}

// program refuses to make a stored program, and has nothing to do for one that is dropped if it exists.
func (p *parser) program() Statement {
	ahead := *p
	verb := ahead.either("CREATE", "ALTER", "DROP")
	if verb == "" {
		return nil
	}
	ahead.characteristics()
	kind := ahead.either("TRIGGER", "PROCEDURE", "FUNCTION", "EVENT")
	if kind == "" {
		return nil
	}
	*p = ahead
	excused := p.either("IF EXISTS", "IF NOT EXISTS") == "IF EXISTS"
	name := p.identifier()
	if p.accept(".") {
		name = p.identifier()
	}
	if verb != "DROP" || !excused {
		p.refuse(catalog.Unsupported.Errorf("Prism has no stored programs, and so no %s %s; use %s, and restore the rest of a dump with mysql --force",
			strings.ToLower(kind), name, substitutes[kind]))
	}
	return Nothing{}
}

// CheckNoProgram refuses a text that starts with a stored program, whose semicolons do not end statements.
func CheckNoProgram(text string, mode Mode) error {
	p := &parser{lexer: mode.lexer(text)}
	p.next()
	p.program()
	return p.err
}
