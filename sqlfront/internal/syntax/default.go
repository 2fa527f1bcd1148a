package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
)

// This file reads and prints the values that Prism gives a field: its default, its number, and the time of an update.

// defaultValue reads what follows the word DEFAULT. What that means may depend on the field's type.
func (p *parser) defaultValue() func(catalog.Type) *catalog.Default {
	ahead := *p
	depth := 0
	for ahead.accept("(") {
		depth++
	}
	afterConstant := ahead
	if constant, ok := afterConstant.fieldConstant(); ok && afterConstant.accept(strings.Repeat(") ", depth)) {
		*p = afterConstant
		return func(t catalog.Type) *catalog.Default { return &catalog.Default{Text: constant(t)} }
	}
	start := ahead.token.Start
	simple := ahead.simpleDefault()
	text := p.lexer.Text[start:max(start, ahead.last.End)]
	if ahead.err == nil && ahead.accept(strings.Repeat(") ", depth)) || depth == 0 {
		*p = ahead
		return func(t catalog.Type) *catalog.Default {
			// The current date is not the current time, and neither is a time to a field of text.
			isToday := strings.Contains(strings.ToUpper(text), "DATE")
			if simple != nil && simple.Now && (isToday && t.IsTime() && t.Kind != catalog.Date || depth > 0 && !t.IsTime()) {
				return &catalog.Default{Text: text, Computed: true}
			}
			return simple
		}
	}
	computed := &catalog.Default{Text: p.mode.Plain(p.parenthesized("an expression")), Computed: true}
	return func(catalog.Type) *catalog.Default { return computed }
}

// simpleDefault reads the current time, or else NULL, for which it returns nil.
func (p *parser) simpleDefault() *catalog.Default {
	if p.currentTime() || p.either("CURRENT_DATE ( )", "CURRENT_DATE", "CURDATE ( )") != "" {
		return &catalog.Default{Now: true}
	}
	if !p.accept("NULL") {
		p.fail("a constant, CURRENT_TIMESTAMP, or an expression in parentheses")
	}
	return nil
}

// currentTime passes any of the spellings of CURRENT_TIMESTAMP. Its digits are always the field's.
func (p *parser) currentTime() bool {
	if p.either("CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "LOCALTIME") == "" && (!p.sees("NOW (") || !p.accept("NOW")) {
		return false
	}
	if !p.accept("( )") && p.sees("(") {
		enclosed(p, p.size)
	}
	return true
}

// nextNumber reads the value of a table's option AUTO_INCREMENT.
func (p *parser) nextNumber() Edit {
	p.accept("=")
	n, err := strconv.ParseUint(p.token.Text, 10, 64)
	if err != nil {
		p.fail("a whole number")
	}
	p.next()
	return func(t *catalog.Table) error {
		t.NextNumber = max(n, 1)
		return nil
	}
}

// FormatDefault spells the default of a field that has one.
func FormatDefault(f catalog.Field) string {
	switch t := f.Type; {
	case f.Default.Computed:
		return "(" + f.Default.Text + ")"
	case f.Default.Now && t.Kind == catalog.Date:
		return "(curdate())"
	case f.Default.Now:
		return formatNow(t)
	case t.IsLarge(): // for which MySQL takes only an expression
		return "(" + FormatConstant(t, f.Default.Text) + ")"
	}
	return FormatConstant(f.Type, f.Default.Text)
}

func formatNow(t catalog.Type) string {
	if t.Scale > 0 {
		return fmt.Sprintf("CURRENT_TIMESTAMP(%d)", t.Scale)
	}
	return "CURRENT_TIMESTAMP"
}

// ShownDefault is a field's default as DESCRIBE shows it, or nil.
func ShownDefault(f catalog.Field) *string {
	switch {
	case f.Default == nil, f.IsNumbered():
		return nil
	case f.Default.Now:
		return new(FormatDefault(f))
	}
	if !f.Default.Computed && f.Default.Text != "" && (f.Type.IsBytes() || f.Type.Kind == catalog.Bit) {
		return new(FormatConstant(f.Type, f.Default.Text))
	}
	return &f.Default.Text
}

// Extra is what DESCRIBE says of the values that Prism gives a field.
func Extra(f catalog.Field) string {
	var s phrase
	s.addIf(f.IsNumbered(), "auto_increment")
	s.addIf(f.Default != nil && (f.Default.Now || f.Default.Computed), "DEFAULT_GENERATED")
	s.addIf(f.OnUpdateNow, "on update", formatNow(f.Type))
	return s.String()
}
