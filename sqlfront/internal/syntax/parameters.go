package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// An Argument is one entry of USING: a parameter, and the SQL expression that gives its value.
type Argument struct{ Name, Expr string }

// parameters reads a task's PARAMETERS, if it has any.
func (p *parser) parameters() catalog.Parameters {
	if !p.accept("PARAMETERS") {
		return nil
	}
	return enclosed(p, p.parameter)
}

func (p *parser) parameter() catalog.Parameter {
	parameter := catalog.Parameter{Name: p.identifier(), Type: p.fieldType()}
	if p.accept("DEFAULT") {
		parameter.Default = p.mode.Plain(p.sql("an expression", ","))
	}
	return parameter
}

func (p *parser) arguments() []Argument {
	seen := map[string]bool{}
	return enclosed(p, func() Argument {
		name := p.identifier()
		if seen[strings.ToLower(name)] {
			p.refuse(catalog.Syntax.Errorf("USING gives %s twice", name))
		}
		seen[strings.ToLower(name)] = true
		p.expect("=")
		return Argument{Name: name, Expr: p.sql("a value", ",")}
	})
}

func formatParameters(all catalog.Parameters) (s phrase) {
	s.addIf(len(all) > 0, "PARAMETERS", listOf(all, ", ", formatParameter))
	return s
}

func formatParameter(p catalog.Parameter) string {
	s := phrase{Quote(p.Name), p.Type.String()}
	s.addIf(p.Default != "", "DEFAULT", p.Default)
	return s.String()
}
