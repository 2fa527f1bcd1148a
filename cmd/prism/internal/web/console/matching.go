package console

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// A matching is the fields that the Mapping step pairs.
type matching struct {
	targets []catalog.Field
	sources []catalog.SourceField
	names   []string // of the sources
	// simple is the source that the simple match gives each target, by the target's name.
	simple map[string]int
}

// match pairs a table's fields with those of a source or, if that cannot be read, with those that the change expects of it.
func match(c *catalog.Change, table *catalog.Table, s *survey) *matching {
	m := &matching{targets: targetsOf(c, table), sources: s.sourceFields(c), simple: map[string]int{}}
	if s.err != nil {
		m.sources = (&catalog.Change{Operation: catalog.Insert, Options: c.Options, Fields: c.Fields, Map: c.Map}).ExpectedFields(table)
		for _, target := range m.targets {
			if !headerless(c) && lookup(sourceNames(m.sources), target.Name) < 0 {
				m.sources = append(m.sources, catalog.SourceField{Name: target.Name})
			}
		}
	}
	m.names = sourceNames(m.sources)
	if !m.matchSimply(m.targets) { // some field has two candidates, which need not keep the others from their own
		for i := range m.targets {
			m.matchSimply(m.targets[i : i+1])
		}
	}
	return m
}

func sourceNames(fields []catalog.SourceField) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

func (m *matching) matchSimply(targets []catalog.Field) (ok bool) {
	bound, err := bind(targets, m.sources)
	if err != nil {
		return false
	}
	for _, p := range bound.Pairs {
		m.simple[p.Target.Name] = p.Source
	}
	return true
}

// targetsOf lists the fields that a change can take from its source.
func targetsOf(c *catalog.Change, table *catalog.Table) []catalog.Field {
	fields := without(table.Fields, func(f catalog.Field) bool { return table.Effective != nil && f.Name == table.Effective.Until })
	key, bySystemKey := catalog.SystemField(systemKey(c))
	switch {
	case c.Operation == catalog.Delete && bySystemKey:
		return []catalog.Field{key}
	case c.Operation == catalog.Delete:
		return slices.Concat(table.Key(), table.Sequence())
	case bySystemKey:
		return append([]catalog.Field{key}, fields...)
	}
	return fields
}

// usableMap leaves out of MAP the fields that the change does not read, and any that a new table no longer has.
func usableMap(c *catalog.Change, table *catalog.Table, creating bool) []catalog.Assignment {
	targets := targetsOf(c, table)
	return without(c.Map, func(a catalog.Assignment) bool {
		f, err := table.Field(a.Target)
		if err != nil {
			return creating
		}
		return !slices.ContainsFunc(targets, func(target catalog.Field) bool { return target.ID == f.ID })
	})
}

func isSystem(name string) bool {
	_, ok := catalog.SystemField(name)
	return ok
}

// systemKey is the field of Prism's own by which a change finds rows, if it does.
func systemKey(c *catalog.Change) string {
	if len(c.Key) != 1 {
		return ""
	}
	key, _ := catalog.SystemField(c.Key[0])
	return key.Name
}

// bind applies the engine's own simple match to some fields, of which none has to be mapped.
func bind(targets []catalog.Field, sources []catalog.SourceField) (*catalog.Mapping, error) {
	lenient := &catalog.Table{Fields: slices.Clone(targets)}
	for i := range lenient.Fields {
		lenient.Fields[i].Required = false
	}
	return (&catalog.Change{Operation: catalog.Insert}).Bind(lenient, sources)
}

// compatible lists the sources that may be mapped to a field. One of Prism's own takes only its
// namesake, since any other number would pass for it, and so name some other row.
func (m *matching) compatible(target catalog.Field) (sources []int) {
	if target.IsSystem() {
		if i, found := m.simple[target.Name]; found {
			return []int{i}
		}
		return nil
	}
	fits := map[catalog.Type]bool{}
	for i, f := range m.sources {
		if _, known := fits[f.Type]; !known {
			_, err := bind([]catalog.Field{{Name: "f", Type: target.Type}}, []catalog.SourceField{{Name: "f", Type: f.Type}})
			fits[f.Type] = err == nil
		}
		if fits[f.Type] {
			sources = append(sources, i)
		}
	}
	return sources
}

func assignmentKey(a catalog.Assignment) string { return strings.ToLower(a.Target) }

// entryFor finds the entry of MAP for a field.
func entryFor(entries []catalog.Assignment, target catalog.Field) (entry catalog.Assignment, found bool) {
	i := slices.IndexFunc(entries, func(a catalog.Assignment) bool { return strings.EqualFold(a.Target, target.Name) })
	if i < 0 {
		return entry, false
	}
	return entries[i], true
}

// simpleEntry is what the simple match gives a field, as an entry of MAP.
func (m *matching) simpleEntry(target catalog.Field) (entry catalog.Assignment, found bool) {
	i, found := m.simple[target.Name]
	if !found {
		return entry, false
	}
	return catalog.Assignment{Target: target.Name, Field: m.names[i]}, true
}

// filling is what a change fills a field with. It is the zero entry if that is nothing.
func (m *matching) filling(c *catalog.Change, target catalog.Field) catalog.Assignment {
	entry, found := entryFor(c.Map, target)
	if !found && !c.MapOnly {
		entry, _ = m.simpleEntry(target)
	}
	return entry
}

// heading is the source field that an entry of MAP names, as the source spells it.
func (m *matching) heading(entry catalog.Assignment) (name string, found bool) {
	if i := lookup(m.names, entry.Field); i >= 0 {
		return m.names[i], true
	}
	return entry.Field, false
}
