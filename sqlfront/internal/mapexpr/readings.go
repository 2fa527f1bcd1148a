package mapexpr

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/sqlfront/internal/uses"
)

// A choice is how to read one mention: as a field, or else as its cells tell for some need.
type choice struct {
	as   catalog.Field
	need batch.Need
}

var asText = choice{as: catalog.Field{Type: catalog.Type{Kind: catalog.Text}}}

// chooseReadings returns, for each mention, the type and the format to read it in.
func (c *compiler) chooseReadings() ([]catalog.Field, error) {
	d, err := c.parse()
	if err != nil {
		return nil, err
	}
	readings := make([]catalog.Field, len(d.mentions))
	for i, m := range d.mentions {
		readings[i] = d.asSent(m)
	}
	if !slices.ContainsFunc(d.mentions, func(m *mention) bool { return c.Over.Source[m.field].IsUntyped() }) {
		return readings, nil
	}
	d.separate()
	found, err := c.planner.FormulaUses(c.ctx, d.expr, c.alias(), d.schema())
	if err != nil {
		return nil, d.explain(err)
	}
	choices, groups, err := c.choose(d, found)
	if err != nil {
		return nil, err
	}
	var questions []batch.Question
	var asked []int
	for i, m := range d.mentions {
		switch chosen, ok := choices[i]; {
		case ok && chosen.need != "":
			questions, asked = append(questions, batch.Question{Field: m.field, Need: chosen.need}), append(asked, i)
		case ok:
			readings[i] = chosen.as
		}
	}
	types, err := c.Tell(questions)
	if err != nil {
		return nil, err
	}
	told := map[int]catalog.Type{}
	for i, t := range types {
		if t.Kind != "" {
			readings[asked[i]].Type, told[asked[i]] = t, t
		}
	}
	return readings, d.checkAlike(groups, told)
}

// choose returns a choice for each mention of an untyped field that has a use,
// and the groups of them that are put in order by what their cells tell.
func (c *compiler) choose(d *draft, found []*uses.Use) (choices map[int]choice, groups [][]int, err error) {
	choices = map[int]choice{}
	nullOnly := map[int]bool{} // any reading can tell whether a cell is NULL
	for _, use := range found {
		var group, fields []int
		for _, column := range use.Columns {
			if i := d.untypedMention(column); i >= 0 {
				group, fields = append(group, i), append(fields, d.mentions[i].field)
			} else {
				use.Computed = true
			}
		}
		for _, column := range use.Sources {
			if i := d.untypedMention(column); i >= 0 && use.Purpose == uses.Number {
				c.excerpted = append(c.excerpted, i)
			}
		}
		purpose := c.narrow(use, fields)
		for _, i := range group {
			chosen := c.chooseFor(purpose, d.mentions[i].field)
			earlier, ok := choices[i]
			if ok && purpose == uses.Null {
				continue
			}
			if ok && earlier != chosen && !nullOnly[i] {
				return nil, nil, catalog.Invalid.Errorf("a subquery takes %s for two kinds of value; add FIELDS (%[1]s type)", d.mentions[i].name)
			}
			choices[i], nullOnly[i] = chosen, purpose == uses.Null
		}
		if purpose == uses.Order {
			groups = append(groups, group)
		}
	}
	return choices, groups, nil
}

// untypedMention returns the index of the mention that a separate column stands for, or -1 if its field has a type.
func (d *draft) untypedMention(column *expression.GetField) int {
	i := slices.IndexFunc(d.names, func(name string) bool { return strings.EqualFold(name, column.Name()) })
	if i < 0 || !d.over.Source[d.mentions[i].field].IsUntyped() {
		return -1
	}
	return i
}

var (
	numberText = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	dateText   = regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T][\d:.]+)?$`)
	digitFirst = regexp.MustCompile(`^-?\d`)
)

func allMatch(pattern *regexp.Regexp, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !pattern.MatchString(text) })
}

// narrow says as what some fields are compared, as far as their targets and
// the constants beside them tell. It leaves any other purpose as it is.
func (c *compiler) narrow(use *uses.Use, fields []int) uses.Purpose {
	if use.Purpose != uses.Order && use.Purpose != uses.Equality {
		return use.Purpose
	}
	matches := func(is func(catalog.Type) bool) bool {
		return slices.ContainsFunc(fields, func(field int) bool { return is(c.match(field).Type) })
	}
	ordered, dates := use.Purpose == uses.Order, allMatch(dateText, use.Constants)
	switch {
	case use.Computed, !allMatch(digitFirst, use.Constants):
		return uses.Text
	case matches(catalog.Type.IsNumber) && allMatch(numberText, use.Constants):
		return uses.Number
	case matches(isBoolean) && len(use.Constants) == 0:
		return uses.Number
	case matches(catalog.Type.IsTime) && (dates || ordered), dates && ordered && len(use.Constants) > 0:
		return uses.Time
	case dates && len(use.Constants) > 0:
		return uses.Equality
	case !ordered, matches(func(t catalog.Type) bool { return t.Kind != "" }):
		return uses.Text
	}
	return uses.Order
}

func isBoolean(t catalog.Type) bool { return t.Kind == catalog.Boolean }

// isValue reports whether a file may spell a value of type t otherwise than SQL does.
func isValue(t catalog.Type) bool {
	return t.IsNumber() || t.IsTime() || isBoolean(t) || t.Kind == catalog.Currency
}

func (c *compiler) chooseFor(purpose uses.Purpose, field int) choice {
	switch match := c.match(field); {
	case purpose == uses.Result && isValue(c.Target.Type):
		return choice{as: reading(c.Target)}
	case purpose == uses.Result, purpose == uses.Text:
		return asText
	case purpose == uses.Currency:
		return choice{as: catalog.Field{Type: catalog.Type{Kind: catalog.Currency}}}
	case isValue(match.Type):
		return choice{as: reading(match)}
	case purpose == uses.Number:
		return choice{need: batch.NeedNumber}
	case purpose == uses.Time:
		return choice{need: batch.NeedTime}
	case purpose == uses.Order:
		return choice{need: batch.NeedOrder}
	case purpose == uses.Null && match.Type.Kind == "":
		return choice{need: batch.NeedNull}
	case purpose == uses.Null:
		return asText
	}
	return choice{need: batch.NeedDateOrText}
}

// match returns the target that a source field is loaded into as it is, if any.
func (c *compiler) match(field int) catalog.Field {
	var found catalog.Field
	for _, pair := range c.Over.Pairs {
		if pair.Source == field && !isValue(found.Type) {
			found = pair.Target
		}
	}
	return found
}

// reading is the part of a target that says how to read a cell.
func reading(target catalog.Field) catalog.Field {
	return catalog.Field{Type: target.Type, Format: target.Format, Learned: target.Learned}
}

// checkAlike refuses to put in order fields whose cells are of different kinds.
func (d *draft) checkAlike(groups [][]int, told map[int]catalog.Type) error {
	for _, group := range groups {
		group = slices.DeleteFunc(group, func(i int) bool { return told[i].Kind == "" })
		for _, i := range group {
			first, other := told[group[0]], told[i]
			if first.IsText() != other.IsText() || first.IsTime() != other.IsTime() {
				return catalog.Invalid.Errorf("%s and %s hold different kinds of value, so their order cannot be told; add FIELDS (%[1]s type, %[2]s type)",
					d.mentions[group[0]].name, d.mentions[i].name)
			}
		}
	}
	return nil
}
