package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// AddSourceFields gives the table a field for each of a source's, which all
// have types. A header becomes the display name, and so matches in later loads.
func (t *Table) AddSourceFields(source []SourceField) error {
	taken := map[string]bool{}
	for _, f := range t.Fields {
		taken[Simplify(f.Name)], taken[Simplify(f.Label())] = true, true
	}
	for i, from := range source {
		if slices.ContainsFunc(source[:i], func(f SourceField) bool { return strings.EqualFold(f.Name, from.Name) }) {
			return FieldExists.Errorf("the source has two fields named %q; rename one", from.Name)
		}
		f := Field{Name: DeriveName(from.Name), Type: from.Type, Format: from.Format, Learned: from.Learned}
		f.Type = f.Type.In(cmp.Or(f.Type.Collation, t.Collation))
		if CheckName("field", from.Name) == nil {
			f.Name = from.Name
		}
		claimed := func(name string) bool { // by a field, or by a header that spells it
			return taken[Simplify(name)] || slices.ContainsFunc(source, func(g SourceField) bool {
				return g.Name != from.Name && Simplify(g.Name) == Simplify(name)
			})
		}
		for n, stem := i+1, cmp.Or(f.Name, "Field"); f.Name == "" || claimed(f.Name); n++ {
			f.Name = fmt.Sprintf("%.240s_%d", stem, n)
		}
		if label := strings.Join(strings.FieldsFunc(from.Name, unicode.IsControl), " "); label != f.Name {
			f.DisplayName = fmt.Sprintf("%.255s", label)
		}
		taken[Simplify(f.Name)] = true
		if err := t.AddField(f); err != nil {
			return err
		}
	}
	return nil
}

// ExpectedFields returns the header that the change expects of a file.
func (c *Change) ExpectedFields(t *Table) []SourceField {
	m := Mapping{}
	add := func(name string) {
		if _, err := m.Lookup(name); err != nil && name != "" {
			m.Source = append(m.Source, SourceField{Name: name})
		}
	}
	for _, f := range c.Fields {
		add(f.Name)
	}
	for _, a := range c.Map {
		add(a.Field)
	}
	if c.MapOnly || slices.Contains(c.Options, Option{"header", "false"}) {
		return m.Source
	}
	key, _ := c.key(t)
	for _, f := range c.targets(t, key) {
		if !slices.ContainsFunc(c.Map, func(a Assignment) bool { return strings.EqualFold(a.Target, f.Name) }) {
			add(f.Name)
		}
	}
	return m.Source
}

// APINames returns the names of the fields that some headers became. A name
// that is no header is left as it is.
func (t *Table) APINames(headers []string) []string {
	names := slices.Clone(headers)
	for i, header := range headers {
		if f, ok := findHeading(t.Fields, header); ok {
			names[i] = f.Name
			continue
		}
		if at := slices.IndexFunc(t.Fields, func(f Field) bool { return Simplify(f.Label()) == Simplify(header) }); at >= 0 {
			names[i] = t.Fields[at].Name
		}
	}
	return names
}
