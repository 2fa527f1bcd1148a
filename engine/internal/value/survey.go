package value

import (
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
)

// A Survey settles a notation from all the cells of a column.
type Survey struct {
	column interface {
		add(text []byte)
		settle() (n Notation, findings []string, d *doubt)
	}
}

// NewSurvey returns nil if n leaves nothing to detect for values of type t.
func NewSurvey(t catalog.Type, n Notation) *Survey {
	switch {
	case n.settled:
		return nil
	case t.IsNumber(), t.Kind == catalog.Currency:
		return &Survey{newNumberSurvey(t, n)}
	case t.IsTime() && n.DateFormat == "":
		return &Survey{&timeSurvey{notation: n, typ: t}}
	}
	return nil
}

// Add takes note of a cell that is not NULL.
func (s *Survey) Add(text []byte) {
	if text = trim(text); len(text) > 0 {
		s.column.add(text)
	}
}

// Settle returns the column's notation, and says what was detected. It fails
// rather than pick between two readings that give different values.
func (s *Survey) Settle(field string) (n Notation, note string, err error) {
	n, findings, d := s.column.settle()
	if d != nil {
		return n, "", d.about(field)
	}
	if len(findings) > 0 {
		note = field + ": " + strings.Join(findings, ", ")
	}
	return n, note, nil
}

// A doubt is why a column cannot be settled.
type doubt struct {
	problem string
	// A doubt about dates offers patterns for a FORMAT of the field's type.
	typ      catalog.Type
	patterns []string
}

// isStray reports whether so few cells are slips beside so many, and not a
// second notation.
func isStray(few, many int) bool { return few == 1 && many > 1 || few > 0 && few*20 <= many }

func (d *doubt) about(field string) error {
	if len(d.patterns) == 0 {
		return catalog.BadValue.Errorf("%s: %s; add OPTIONS (decimal_separator = '.') or OPTIONS (decimal_separator = ',')", field, d.problem)
	}
	name := field
	if catalog.CheckName("field", field) != nil {
		name = "`" + strings.ReplaceAll(field, "`", "``") + "`"
	}
	clauses := make([]string, len(d.patterns))
	for i, pattern := range d.patterns {
		clauses[i] = fmt.Sprintf("FIELDS (%s %s FORMAT '%s')", name, d.typ, strings.ReplaceAll(pattern, "'", "''"))
	}
	return catalog.BadDate.Errorf("%s: %s; add %s", field, d.problem, strings.Join(clauses, " or "))
}
