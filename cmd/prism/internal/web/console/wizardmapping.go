package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

const (
	// byField starts the choice of a source field, and byExpression is that of an expression.
	byField      = "field:"
	byExpression = "expression"
	// maxChoices is how many a page lists. Past it, a source field is typed, with one list to complete them all.
	maxChoices = 20_000
)

// A mapper changes a draft's MAP, a field at a time.
type mapper struct {
	*matching
	d *draft
	c *catalog.Change
	// first is the change that the draft began with, if that was to the same table.
	first catalog.Change
}

func (v *visit) mapper(d *draft) mapper {
	result := d.result().Change
	m := mapper{matching: match(&result, d.table, v.look(d)), d: d, c: &d.task.Change}
	if first := d.first.task.Change; first.Target.Key() == result.Target.Key() {
		m.first = first
	}
	return m
}

// pick is the choice that stands for an entry of MAP.
func (m mapper) pick(entry catalog.Assignment) string {
	switch {
	case entry.Expr != "":
		return byExpression
	case entry.Field == "":
		return ""
	}
	heading, _ := m.heading(entry)
	return byField + escaped(heading)
}

func (m mapper) put(entry catalog.Assignment) {
	m.c.Map = withEntry(m.c.Map, m.first.Map, entry, assignmentKey)
}

func (m mapper) remove(target catalog.Field) {
	m.c.Map = without(m.c.Map, func(a catalog.Assignment) bool { return strings.EqualFold(a.Target, target.Name) })
}

// choose gives a field one of its choices. MAP names only what differs from the
// simple match where it can, so that a saved task also takes the fields that come later.
func (m mapper) choose(target catalog.Field, pick string) {
	first, wasListed := entryFor(m.first.Map, target)
	simple, matches := m.simpleEntry(target)
	switch {
	case wasListed && pick == m.pick(first):
		m.put(first)
	case pick == "" && matches && !m.c.MapOnly: // which only MAP ONLY can say
		m.c.MapOnly, m.d.pinned = true, true
		m.listMatches()
		m.remove(target)
	case pick == "", pick == m.pick(simple) && !m.c.MapOnly:
		m.remove(target)
	case pick == byExpression:
		start := "NULL"
		if field := m.filling(m.c, target).Field; field != "" {
			start = script.Name(field)
		}
		m.put(catalog.Assignment{Target: target.Name, Expr: start})
	default:
		name, _ := url.QueryUnescape(strings.TrimPrefix(pick, byField)) // it is one of the choices
		m.put(catalog.Assignment{Target: target.Name, Field: name})
	}
	if m.d.pinned && !slices.ContainsFunc(m.targets, m.isLeftOut) {
		m.c.MapOnly, m.d.pinned = false, false
		m.unlistMatches()
	}
}

// isLeftOut reports whether MAP lacks a field that the simple match would fill.
func (m mapper) isLeftOut(target catalog.Field) bool {
	_, listed := entryFor(m.c.Map, target)
	_, matches := m.simple[target.Name]
	return matches && !listed
}

// setOnly turns MAP ONLY on or off. That leaves each field with the value that it has,
// unless the task began with MAP ONLY, and so with a list that is all that it should fill.
func (m mapper) setOnly(only bool) {
	switch {
	case m.first.MapOnly, m.d.pinned:
	case only:
		m.listMatches()
	default:
		m.unlistMatches()
	}
	m.c.MapOnly, m.d.pinned = only, false
}

// listMatches writes the pairs of the simple match into MAP.
func (m mapper) listMatches() {
	for _, target := range m.targets {
		if m.isLeftOut(target) {
			simple, _ := m.simpleEntry(target)
			m.put(simple)
		}
	}
}

// unlistMatches takes out of MAP what listMatches has written.
func (m mapper) unlistMatches() {
	for _, target := range m.targets {
		simple, matches := m.simpleEntry(target)
		entry, _ := entryFor(m.c.Map, target)
		if _, wasListed := entryFor(m.first.Map, target); matches && entry == simple && !wasListed {
			m.remove(target)
		}
	}
}

type mappingRow struct {
	catalog.Field
	Source, Expression setting
	IsKey, Changed     bool
	Sample             string
}

// wide reports whether there are too many choices to list for each field.
func (m mapper) wide() bool { return len(m.targets)*len(m.sources) > maxChoices }

func (m mapper) rows(s *survey) []mappingRow {
	rows := make([]mappingRow, len(m.targets))
	for i, target := range m.targets {
		entry := m.filling(m.c, target)
		simple, _ := m.simpleEntry(target)
		rows[i] = mappingRow{
			Field: target, Source: m.sourceSetting(target, entry), Expression: m.expressionSetting(target, entry),
			IsKey: target.IsSystem() || !m.targets[0].IsSystem() && m.d.table.InKey(target), Changed: m.pick(entry) != m.pick(simple),
		}
		if at := lookup(s.fields, entry.Field); at >= 0 {
			rows[i].Sample = s.described(at).Sample
		}
	}
	return rows
}

func (m mapper) sourceSetting(target catalog.Field, entry catalog.Assignment) setting {
	c := control{Name: "map." + escaped(target.Name), Label: "The source of " + target.Label()}
	if m.wide() && entry.Expr == "" && !target.IsSystem() {
		return m.typedSetting(c, target, entry)
	}
	c.Widget, c.Value, c.Choices = menu, m.pick(entry), []choice{{"", "Not mapped"}}
	for _, i := range m.compatible(target) {
		c.Choices = append(c.Choices, choice{byField + escaped(m.names[i]), clip(m.names[i])})
	}
	first, _ := entryFor(m.first.Map, target)
	for _, named := range []catalog.Assignment{entry, first} {
		if named.Field != "" && !slices.ContainsFunc(c.Choices, func(o choice) bool { return o.Value == m.pick(named) }) {
			heading, found := m.heading(named)
			c.Choices = append(c.Choices, choice{m.pick(named), clip(heading) + textIf(!found, " (not in this source)")})
		}
	}
	c.Choices = append(c.Choices, choice{byExpression, "An expression…"})
	return setting{control: c, set: func(pick string) error {
		m.choose(target, pick)
		return nil
	}}
}

// typedSetting takes the name of a source field.
func (m mapper) typedSetting(c control, target catalog.Field, entry catalog.Assignment) setting {
	c.Name, c.Placeholder = "typed."+escaped(target.Name), "Not mapped"
	c.Value, _ = m.heading(entry)
	return setting{control: c.fresh(), List: "sources", set: func(name string) error {
		typed := catalog.Assignment{Field: strings.TrimSpace(name)}
		first, _ := entryFor(m.first.Map, target)
		if _, found := m.heading(typed); !found && typed.Field != "" && typed.Field != first.Field {
			return data.Invalid(c.Name, "%s: the source has no field %q", target.Name, name)
		}
		m.choose(target, m.pick(typed))
		return nil
	}}
}

func (m mapper) expressionSetting(target catalog.Field, entry catalog.Assignment) setting {
	first, _ := entryFor(m.first.Map, target)
	c := control{Widget: code, Name: "expr." + escaped(target.Name), Label: "The expression for " + target.Label()}
	return settingFor(c, entry.Expr, first.Expr, asSQL(), func(expr string) {
		if now, _ := entryFor(m.c.Map, target); now.Expr != "" { // or else the same form has chosen a field in its place
			now.Expr = cmp.Or(expr, "NULL")
			m.put(now)
		}
	}).shownIf(entry.Expr != "")
}

// settings has how rows are found, and whether the simple match is on.
func (m mapper) settings() []setting {
	operation := m.c.Operation
	key := control{Widget: menu, Name: "key", Label: "Match rows by", Choices: []choice{
		{"", cmp.Or(textIf(len(m.d.table.ExternalID) > 0, strings.Join(m.d.table.ExternalID, ", ")+" (external ID)"), "Choose a key")},
		{"WPA_RowID", "WPA_RowID, Prism's own number for a row"},
		{"WPA_LoadID", "WPA_LoadID, Prism's own number for a load"},
	}}
	only := control{Widget: tick, Name: "only", Label: "Fill only these fields, even if the table and the source gain others that match", Value: tickIf(m.c.MapOnly && !m.d.pinned)}
	only.Hint = textIf(m.d.pinned, "That is so in any case, for as long as a field that matches is left out.")
	return []setting{
		settingAt(key, &m.c.Key, m.first.Key, spelling[[]string]{
			show: func(key []string) string { return systemKey(&catalog.Change{Key: key}) },
			read: func(text string) ([]string, error) { return strings.Fields(text), nil },
		}).shownIf(operation == catalog.Update || operation == catalog.Delete),
		{control: only, set: func(text string) error {
			m.setOnly(text != "")
			return nil
		}},
	}
}

func showMapping(v *visit, d *draft, w wizardFrame) error {
	m, s := v.mapper(d), v.look(d)
	page := struct {
		wizardFrame
		Operation       catalog.Operation
		Table           *catalog.Table
		Target          catalog.Name
		Rows            []mappingRow
		Settings        []setting
		Sources, Unused []string
		// Unread says that the source's fields are only those that the task expects.
		Unread, Keyless bool
	}{wizardFrame: w, Operation: m.c.Operation, Table: d.table, Target: m.c.Target, Rows: m.rows(s), Settings: m.settings(), Unread: s.err != nil}
	page.Keyless = m.c.Operation == catalog.Delete && len(d.table.ExternalID) == 0
	if m.wide() {
		page.Sources = m.names
	}
	v.refill(w, page.Settings)
	used := map[string]bool{}
	for i, row := range page.Rows {
		v.refillOne(w, &page.Rows[i].Source)
		v.refillOne(w, &page.Rows[i].Expression)
		heading, _ := m.heading(m.filling(m.c, row.Field))
		used[heading] = true
	}
	page.Unused = without(s.fields, func(name string) bool { return used[name] })
	return show(v, w.frame, page)
}

func submitMapping(v *visit, d *draft) (next string, err error) {
	m := v.mapper(d)
	if v.field("action") == "reset" {
		m.c.Map, m.c.MapOnly, d.pinned = nil, false, false
		return d.path(mappingStep), nil
	}
	settings := m.settings()
	for _, row := range m.rows(v.look(d)) {
		settings = append(settings, row.Source, row.Expression)
	}
	if err := v.apply(settings...); err != nil || v.previewing() {
		return "", err
	}
	if err := v.checkMapping(d); err != nil {
		return "", err
	}
	return d.pathAfter(mappingStep), nil
}

// checkMapping refuses a mapping that cannot be run. One that is as it was saved passes, whatever the source is like today.
func (v *visit) checkMapping(d *draft) error {
	c, s := d.runnable(), v.look(d)
	switch {
	case c.Operation == catalog.Delete && len(c.Key)+len(d.table.ExternalID) == 0:
		return data.Invalid("key", "choose what to match rows by first")
	case c.MapOnly && len(c.Map) == 0:
		return data.Refuse(http.StatusBadRequest, "choose a source field for at least one field of the table")
	case s.err != nil, d.editing() && !d.remapped():
		return nil
	}
	c = catalog.Change{
		Operation: c.Operation, Target: c.Target, Source: c.Source, Options: c.Options, Fields: c.Fields,
		Key: c.Key, Map: c.Map, MapOnly: c.MapOnly, Parameters: c.Parameters,
	}
	if !d.creating && len(c.Parameters) == 0 {
		_, err := v.db.Explain(v.Context(), d.spell(c))
		return err
	}
	if _, err := c.Bind(d.table, s.sourceFields(&c)); err != nil {
		return data.Refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// remapped reports whether the draft reads or maps its source otherwise than it did at first.
func (d *draft) remapped() bool {
	now, first := d.result().Change, d.first.task.Change
	return now.Source != first.Source || now.Target != first.Target || now.Operation != first.Operation || now.MapOnly != first.MapOnly ||
		!slices.Equal(now.Options, first.Options) || !slices.Equal(now.Fields, first.Fields) || !slices.Equal(now.Key, first.Key) || !slices.Equal(now.Map, first.Map)
}
