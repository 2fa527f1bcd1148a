package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

func (p *parser) createConnection(orReplace bool) Statement {
	p.discreet = true
	s := CreateConnection{OrReplace: orReplace, IfNotExists: p.accept("IF NOT EXISTS")}
	s.Connection.Name = p.identifier()
	p.expect("TYPE")
	s.Connection.Type = strings.ToUpper(p.identifier())
	p.expect("OPTIONS")
	s.Connection.Options = p.options()
	return s
}

func (p *parser) alterConnection() Statement {
	p.discreet = true
	s := AlterConnection{Name: p.identifier()}
	p.expect("OPTIONS")
	for _, o := range p.optionsOrDefaults() {
		if o.isDefault {
			s.Removed = append(s.Removed, o.Name)
		} else {
			s.Options = append(s.Options, o.Option)
		}
	}
	return s
}

// An alteredOption is an entry of the OPTIONS of ALTER CONNECTION.
type alteredOption struct {
	catalog.Option
	isDefault bool
}

func (p *parser) optionsOrDefaults() []alteredOption {
	return enclosed(p, func() alteredOption {
		o := p.optionEntry()
		return alteredOption{o, p.last.Is("DEFAULT")}
	})
}

func (p *parser) showObjects() Statement {
	p.expect("FROM CONNECTION", "IN CONNECTION")
	s := ShowObjects{Connection: p.identifier(), Like: "%"}
	if p.accept("LIKE") {
		s.Like = p.string()
	}
	return s
}

// ShowPrompts is SHOW PROMPTS FROM CONNECTION.
type ShowPrompts struct {
	is
	Connection, Report string
}

func (p *parser) showPrompts() Statement {
	p.expect("FROM CONNECTION", "IN CONNECTION")
	s := ShowPrompts{Connection: p.identifier()}
	p.expect("REPORT")
	s.Report = p.string()
	return s
}

// connectionSource reads what follows SOURCE CONNECTION.
func (p *parser) connectionSource(s *catalog.Source) {
	s.Connection = p.identifier()
	s.Selector = catalog.Selector(p.either(string(catalog.ByPattern), string(catalog.ByObject), string(catalog.ByQuery), string(catalog.ByReport)))
	if s.Selector == "" {
		return
	}
	if s.Text = p.string(); strings.TrimSpace(s.Text) == "" {
		p.refuse(catalog.Syntax.Errorf("%s cannot be empty", s.Selector))
	}
	if s.Selector == catalog.ByReport && p.accept("PROMPTS") {
		p.expect("(")
		start := p.token.Start
		p.prompts()
		s.Prompts = p.mode.Plain(p.lexer.Text[start:max(start, p.last.End)])
		p.expect(")")
	}
}

// A Prompt is one entry of PROMPTS.
type Prompt struct {
	Name    string
	Text    string   // its value, as it is written
	Queries []string // whose rows, of one column, are its values
}

// ParsePrompts reads the text within PROMPTS (…).
func ParsePrompts(text string) ([]Prompt, error) {
	p := &parser{lexer: Lexer{Text: text}}
	p.next()
	return p.prompts(), p.err
}

func (p *parser) prompts() []Prompt {
	seen := map[string]bool{}
	value := func() string { return "SELECT (" + p.sql("a value", ",") + "\n)" }
	return list(p, func() Prompt {
		prompt := Prompt{Name: p.header()}
		if seen[prompt.Name] {
			p.refuse(catalog.Syntax.Errorf("the prompt %s is given twice", prompt.Name))
		}
		seen[prompt.Name] = true
		p.expect("=")
		// Parentheses make a list only where they hold the whole value.
		start, ahead := p.token.Start, *p
		ahead.parenthesized("")
		switch whole := ahead.err == nil && (ahead.token.Kind == End || ahead.sees(",", ")")); {
		case whole && p.sees("( SELECT", "( WITH"):
			prompt.Queries = []string{p.parenthesized("a SELECT")}
		case whole:
			prompt.Queries = enclosed(p, value)
		default:
			prompt.Queries = []string{value()}
		}
		prompt.Text = p.lexer.Text[start:max(start, p.last.End)]
		return prompt
	})
}

// FormatConnection writes the statement that makes a connection.
func FormatConnection(c catalog.Connection) string {
	return "CREATE CONNECTION " + Quote(c.Name) + " TYPE " + c.Type + " OPTIONS " +
		listOf(c.Options, ", ", func(o catalog.Option) string { return o.Name + " = " + QuoteText(o.Value) })
}

// FormatAlterConnection writes the statement that changes a connection's options.
func FormatAlterConnection(s AlterConnection) string {
	var entries []string
	for _, o := range s.Options {
		entries = append(entries, Quote(o.Name)+" = "+QuoteText(o.Value))
	}
	for _, name := range s.Removed {
		entries = append(entries, Quote(name)+" = DEFAULT")
	}
	return "ALTER CONNECTION " + Quote(s.Name) + " OPTIONS (" + strings.Join(entries, ", ") + ")"
}

func formatConnectionSource(s catalog.Source) string {
	words := phrase{string(s.Kind), Quote(s.Connection)}
	words.addIf(s.Selector != "", string(s.Selector), QuoteText(s.Text))
	words.addIf(s.Prompts != "", "PROMPTS ("+s.Prompts+")")
	return words.String()
}
