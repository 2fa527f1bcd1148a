package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Mapping pairs the fields of a table with those of a source.
type Mapping struct {
	Source []SourceField // the source's fields, with FIELDS applied
	Key    []Field       // empty when rows have no identity
	Pairs  []Pair        // in the table's order
	Unused []string      // source fields that no pair reads
}

// A Pair gives one target field its value.
type Pair struct {
	Target Field
	Source int    // index into Mapping.Source, or -1 for an expression
	Expr   string // the SQL expression
	How    string // how the two were paired, for EXPLAIN
}

// Find returns the pair that fills f.
func (m *Mapping) Find(f Field) (Pair, bool) {
	i := slices.IndexFunc(m.Pairs, func(p Pair) bool { return p.Target.ID == f.ID })
	if i < 0 {
		return Pair{}, false
	}
	return m.Pairs[i], true
}

// Maps reports whether the source gives f a value.
func (m *Mapping) Maps(f Field) bool {
	_, ok := m.Find(f)
	return ok
}

// Bind pairs the fields of t with those of a source: first by MAP, and then by
// the simple match.
func (c *Change) Bind(t *Table, source []SourceField) (*Mapping, error) {
	if err := cmp.Or(c.Check(t), c.checkGuards()); err != nil {
		return nil, err
	}
	key, _ := c.key(t)
	m := &Mapping{Source: slices.Clone(source), Key: key}
	if err := m.Override(c.Fields); err != nil {
		return nil, err
	}
	for _, a := range c.Map {
		target, _ := t.Field(a.Target)
		if err := m.assign(target, a); err != nil {
			return nil, err
		}
	}
	targets := c.targets(t, key)
	var mismatches []string
	if !c.MapOnly {
		var err error
		if mismatches, err = m.simpleMatch(targets); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(c.checkMapped(t, key, m.Maps), c.checkUseful(m)); err != nil {
		return nil, fmt.Errorf("%w. %s", err, strings.Join(append(mismatches, m.describeSource()), "; "))
	}
	position := func(p Pair) int {
		return slices.IndexFunc(targets, func(f Field) bool { return f.ID == p.Target.ID })
	}
	slices.SortFunc(m.Pairs, func(a, b Pair) int { return position(a) - position(b) })
	for i, f := range m.Source {
		if !slices.ContainsFunc(m.Pairs, func(p Pair) bool { return p.Source == i }) {
			m.Unused = append(m.Unused, f.Name)
		}
	}
	return m, nil
}

func (c *Change) checkUseful(m *Mapping) error {
	switch {
	case len(m.Pairs) == 0:
		return Invalid.Errorf("no source field matches a field of %s; check the header, or add MAP (field = source_field)", c.Target.Name)
	case c.Operation == Update && len(m.Pairs) == len(m.Key):
		return Invalid.Errorf("only the key is mapped, so there is nothing to update; add MAP (field = source_field)")
	}
	return nil
}

// Override applies a FIELDS clause to the source's fields.
func (m *Mapping) Override(fields []SourceField) error {
	seen := map[int]bool{}
	for _, f := range fields {
		i, err := m.Lookup(f.Name)
		if err != nil {
			return fmt.Errorf("FIELDS: %w", err)
		}
		if seen[i] {
			return Invalid.Errorf("FIELDS names %s twice", f.Name)
		}
		seen[i] = true
		if f.Type.Kind == "" { // it only names a column
			continue
		}
		m.Source[i] = SourceField{Name: m.Source[i].Name, Type: f.Type, Format: f.Format, Sparse: m.Source[i].Sparse}
	}
	return nil
}

func (m *Mapping) assign(target Field, a Assignment) error {
	if a.Field == "" {
		m.Pairs = append(m.Pairs, Pair{Target: target, Source: -1, Expr: a.Expr, How: "MAP"})
		return nil
	}
	i, err := m.Lookup(a.Field)
	if err != nil {
		return fmt.Errorf("MAP: %w", err)
	}
	if from := m.Source[i]; !target.Type.accepts(from) {
		return Invalid.Errorf("MAP: incompatible types: source field %s is %s and %s is %s; to read it as that, add FIELDS (%[1]s %[4]s)", from.Name, from.Type, target.Name, target.Type)
	}
	m.Pairs = append(m.Pairs, Pair{Target: target, Source: i, How: "MAP"})
	return nil
}

// Lookup finds a source field by its name as written, or failing that as the
// simple match reads it.
func (m *Mapping) Lookup(name string) (int, error) {
	same := func(s string) string { return s }
	for _, fold := range []func(string) string{same, strings.ToLower, Simplify, simplifyDerived} {
		var found []int
		want := fold(name)
		for i, f := range m.Source {
			if want != "" && fold(f.Name) == want {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return 0, Invalid.Errorf("%s is ambiguous: the source has both %q and %q", name, m.Source[found[0]].Name, m.Source[found[1]].Name)
		}
	}
	return 0, NoField.Errorf("there is no source field %s. %s", name, m.describeSource())
}

// simpleMatch pairs the targets that MAP left over. Each round sees only the
// source fields that matched nothing before. It also describes the fields
// that agree in name but not in type.
func (m *Mapping) simpleMatch(targets []Field) (mismatches []string, err error) {
	if err := m.checkHeadings(targets); err != nil {
		return nil, err
	}
	rounds := []struct {
		how    string
		source func(string) string
		target func(Field) string
	}{
		{"API name", Simplify, Field.API},
		{"name", Simplify, func(f Field) string { return f.Name }},
		// Deriving drops symbols and other scripts, which may be all that tells two headings apart.
		{"display name", Simplify, Field.Label},
		{"derived API name", simplifyDerived, Field.API},
	}
	matched := make([]bool, len(m.Source))
	for _, round := range rounds {
		byName := map[string][]int{}
		for i, f := range m.Source {
			if name := round.source(f.Name); !matched[i] && name != "" {
				byName[name] = append(byName[name], i)
			}
		}
		for _, target := range targets {
			for _, i := range m.candidates(byName[Simplify(round.target(target))], target, targets) {
				from := m.Source[i]
				earlier, taken := m.Find(target)
				switch {
				case taken && earlier.How != round.how:
					continue
				case !target.Type.accepts(from):
					mismatches = append(mismatches, fmt.Sprintf("Source field %s is %s, and so does not match %s, which is %s", from.Name, from.Type, target.Name, target.Type))
				case taken:
					return nil, Invalid.Errorf("source fields %q and %q both match %s; choose one with MAP (%[3]s = source_field)", m.Source[earlier.Source].Name, from.Name, target.Name)
				default:
					m.Pairs = append(m.Pairs, Pair{Target: target, Source: i, How: round.how})
				}
				matched[i] = true
			}
		}
	}
	return mismatches, nil
}

// checkHeadings refuses a heading that is one field's API name and, since a rename, another's name in SQL, unless MAP has settled that.
func (m *Mapping) checkHeadings(targets []Field) error {
	for _, former := range targets {
		if former.APIName == "" || m.Maps(former) {
			continue
		}
		named, found := findField(targets, former.APIName)
		if !found || named.ID == former.ID || m.Maps(named) {
			continue
		}
		if i := slices.IndexFunc(m.Source, func(f SourceField) bool { return Simplify(f.Name) == Simplify(named.Name) }); i >= 0 {
			return Invalid.Errorf("source field %q could be for the field of that name, or for %s, which has it as its API name; choose one with MAP (field = source_field)", m.Source[i].Name, former.Name)
		}
	}
	return nil
}

// candidates drops the source fields that spell another target's name or display
// name exactly, so that a table may have both a_b and ab.
func (m *Mapping) candidates(sources []int, target Field, targets []Field) []int {
	return slices.DeleteFunc(slices.Clone(sources), func(i int) bool {
		if rival, found := rivalFor(m.Source[i].Name, target, targets); found {
			p, _ := m.Find(rival)
			return p.How != "MAP" || p.Source == i // unless MAP has given the rival something else
		}
		other, ok := findHeading(targets, m.Source[i].Name)
		return ok && other.ID != target.ID
	})
}

// rivalFor finds the other field, where a heading is the name of one and the API name of another.
func rivalFor(heading string, target Field, targets []Field) (rival Field, found bool) {
	if strings.EqualFold(target.APIName, heading) {
		rival, found = findField(targets, heading)
	} else if strings.EqualFold(target.Name, heading) {
		rival, found = findByAPI(targets, heading)
	}
	return rival, found && rival.ID != target.ID
}

// findHeading finds the field whose API name a heading spells, or else whose name, or else whose display name.
func findHeading(fields []Field, heading string) (Field, bool) {
	if f, ok := findByAPI(fields, heading); ok {
		return f, true
	}
	if f, ok := findField(fields, heading); ok {
		return f, true
	}
	for _, f := range fields {
		if strings.EqualFold(f.DisplayName, heading) {
			return f, true
		}
	}
	return Field{}, false
}

func (m *Mapping) describeSource() string {
	const most = 20
	var names []string
	for _, f := range m.Source[:min(most, len(m.Source))] {
		names = append(names, fmt.Sprintf("%.60q", f.Name))
	}
	if len(m.Source) > most {
		names = append(names, fmt.Sprintf("and %d more", len(m.Source)-most))
	}
	return "The source has " + strings.Join(names, ", ")
}

// Simplify reduces a name to what the simple match compares: it ignores case,
// spaces and underscores.
func Simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

func simplifyDerived(header string) string { return Simplify(DeriveName(header)) }

// DeriveName makes an API name of a header: "Worker ID" gives Worker_ID and
// "Prénom ($)" gives Prenom. It is empty if the header has no Latin letters or digits.
func DeriveName(header string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ReplaceAll(header, "ß", "ss")))
	name := strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return r == '_' || !isNameRune(r) }), "_")
	if name != "" && (!isLetter(rune(name[0])) || hasSystemPrefix(name)) {
		name = "Field_" + name
	}
	return strings.TrimRight(name[:min(len(name), maxNameLength)], "_")
}

// Knows returns a test for the names of source fields that the change has a
// use for.
func (c *Change) Knows(t *Table) func(name string) bool {
	known := map[string]bool{}
	for _, f := range t.AllFields() {
		known[Simplify(f.API())], known[Simplify(f.Name)], known[Simplify(f.Label())] = true, true, true
	}
	for _, f := range c.Fields {
		known[Simplify(f.Name)] = true
	}
	for _, a := range c.Map {
		known[Simplify(a.Field)] = true
	}
	delete(known, "")
	return func(name string) bool { return known[Simplify(name)] || known[simplifyDerived(name)] }
}
