package console

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// A matching is the fields that the Mapping step pairs.
type matching struct {
	table   *catalog.Table
	targets []catalog.Field
	sources []catalog.SourceField
	names   []string // of the sources
	// simple is the source that the simple match gives each target, by the target's
	// name. It is nil where that finds nothing, or two fields for one.
	simple map[string]int
}

func match(c *catalog.Change, table *catalog.Table, s *survey) *matching {
	m := &matching{table: table, sources: s.sourceFields(c), names: s.fields}
	if c.Operation != catalog.Delete {
		m.targets = table.Fields
	} else if len(c.Key) == 0 || !isSystem(c.Key[0]) {
		m.targets = table.Key()
	}
	if len(c.Key) == 1 && isSystem(c.Key[0]) {
		key, _ := catalog.SystemField(c.Key[0])
		m.targets = append([]catalog.Field{key}, m.targets...)
	}
	if bound, err := bind(catalog.Change{}, m.targets, m.sources); err == nil {
		m.simple = map[string]int{}
		for _, p := range bound.Pairs {
			m.simple[p.Target.Name] = p.Source
		}
	}
	return m
}

func isSystem(name string) bool {
	_, ok := catalog.SystemField(name)
	return ok
}

// bind applies the engine's own rules to some fields, of which none has to be mapped.
func bind(c catalog.Change, targets []catalog.Field, sources []catalog.SourceField) (*catalog.Mapping, error) {
	lenient := &catalog.Table{Fields: slices.Clone(targets)}
	for i := range lenient.Fields {
		lenient.Fields[i].Required = false
	}
	c.Operation = catalog.Insert
	return c.Bind(lenient, sources)
}

// compatible lists the sources that may be mapped to a type.
func (m *matching) compatible(t catalog.Type) (sources []int) {
	fits := map[catalog.Type]bool{}
	for i, f := range m.sources {
		if _, known := fits[f.Type]; !known {
			_, err := bind(catalog.Change{}, []catalog.Field{{Name: "f", Type: t}}, []catalog.SourceField{{Name: "f", Type: f.Type}})
			fits[f.Type] = err == nil
		}
		if fits[f.Type] {
			sources = append(sources, i)
		}
	}
	return sources
}

// A pick is what a target is given: a source by its index, an expression, or neither.
type pick struct {
	Source int
	Expr   string
}

var unmapped = pick{Source: -1}

func (m *matching) simplePick(target catalog.Field) pick {
	if i, ok := m.simple[target.Name]; ok {
		return pick{Source: i}
	}
	return unmapped
}

// current is what a change gives a target.
func (m *matching) current(c *catalog.Change, target catalog.Field) pick {
	i := slices.IndexFunc(c.Map, func(a catalog.Assignment) bool { return strings.EqualFold(a.Target, target.Name) })
	switch {
	case i >= 0 && c.Map[i].Field != "":
		return pick{Source: lookup(m.names, c.Map[i].Field)}
	case i >= 0:
		return pick{-1, c.Map[i].Expr}
	case c.MapOnly:
		return unmapped
	}
	return m.simplePick(target)
}

// apply writes picks into a change. Where it can it names only what differs from
// the simple match, so that a saved task also takes the fields that come later.
func (m *matching) apply(c *catalog.Change, picks []pick) {
	c.Map, c.MapOnly = nil, m.simple == nil
	for i, target := range m.targets {
		c.MapOnly = c.MapOnly || picks[i] == unmapped && m.simplePick(target) != unmapped
	}
	for i, target := range m.targets {
		if p := picks[i]; p != unmapped && (c.MapOnly || p != m.simplePick(target)) {
			a := catalog.Assignment{Target: target.Name, Expr: p.Expr}
			if p.Source >= 0 {
				a.Field = m.names[p.Source]
			}
			c.Map = append(c.Map, a)
		}
	}
}
