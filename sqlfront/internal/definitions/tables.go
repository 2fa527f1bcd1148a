package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// changeTables plans the work on tables. Foreign keys go first and come last, so that their parents can change between.
func changeTables(have, want []Table) []Step {
	var unlink, alter, create, link []Step
	existing, reloaded := index(have), reloadedTables(have, want)
	for _, w := range want {
		t, found := existing[w.key()]
		if !found {
			create = append(create, w.create())
			continue
		}
		if t.Create == w.Create && len(reloaded) == 0 {
			continue
		}
		d := compare(t.Table, w.Table)
		d.reloaded = reloaded
		unlink = append(unlink, d.linkStep(syntax.DropRules(d.goneRules(true)))...)
		if t.Create != w.Create {
			alter = append(alter, d.alter(t.HasRows)...)
		}
		link = append(link, d.linkStep(syntax.AddRules(d.next, d.newRules(true)))...)
	}
	return slices.Concat(unlink, dropTables(lacking(have, want)), alter, create, link)
}

// reloadedTables lists the tables whose rows must be taken out while they change.
func reloadedTables(have, want []Table) (names []catalog.Name) {
	wanted := index(want)
	for _, t := range have {
		if w, found := wanted[t.key()]; found && t.HasRows && t.Create != w.Create && compare(t.Table, w.Table).needsNoRows() {
			names = append(names, t.Name)
		}
	}
	return names
}

// dropTables drops all at once, since they may refer to each other.
func dropTables(tables []Table) []Step {
	if len(tables) == 0 {
		return nil
	}
	var step Step
	var quoted, plain []string
	for _, t := range tables {
		step.Locks, quoted, plain = append(step.Locks, t.Name), append(quoted, syntax.QuoteName(t.Name)), append(plain, t.Name.String())
	}
	step.SQL, step.Loses = "DROP TABLE "+strings.Join(quoted, ", "), "drop table "+strings.Join(plain, ", ")
	return []Step{step}
}

// A difference is between a table as it is and as it is to be.
type difference struct {
	// old has its fields under their new names, and next has the IDs of the fields that it keeps.
	old, next *catalog.Table
	dropped   []catalog.Field
	renames   []catalog.Rename
	// reloaded has the tables, this one or others, that are empty for a while.
	reloaded []catalog.Name
}

func (d difference) needsNoRows() bool {
	return errors.Is(d.next.CheckKeepsRows(d.old), catalog.WrongState)
}

func compare(old, want *catalog.Table) difference {
	d := difference{next: want.Clone()}
	places := match(fieldNames(old), fieldNames(want))
	for i, place := range places {
		d.next.Fields[i].ID = old.LastFieldID + 1 + i
		if place >= 0 {
			d.next.Fields[i].ID = old.Fields[place].ID
		}
	}
	for place, f := range old.Fields {
		next, kept := d.next.FieldByID(f.ID)
		switch {
		case !slices.Contains(places, place):
			d.dropped = append(d.dropped, f)
		case kept && next.Name != f.Name:
			d.renames = append(d.renames, catalog.Rename{From: f.Name, To: next.Name})
		}
	}
	d.old = old.WithRenames(d.next.Renames(old))
	return d
}

func fieldNames(t *catalog.Table) (names []named) {
	for _, f := range t.Fields {
		names = append(names, named{f.Name, f.APIName})
	}
	return names
}

// goneRules lists the foreign keys, or else the other rules, that the table is to lose.
// One that changes goes and comes again, as does one whose parent is reloaded.
func (d difference) goneRules(foreign bool) []catalog.Rule {
	return d.rulesApart(d.old, d.next, foreign)
}

func (d difference) newRules(foreign bool) []catalog.Rule {
	return d.rulesApart(d.next, d.old, foreign)
}

func (d difference) rulesApart(t, other *catalog.Table, foreign bool) []catalog.Rule {
	others := syntax.AddRules(other, other.Rules)
	return slices.DeleteFunc(slices.Clone(t.Rules), func(r catalog.Rule) bool {
		if (r.Kind == catalog.ForeignKey) != foreign {
			return true
		}
		return !d.hasReloadedParent(r) && slices.Contains(others, syntax.AddRules(t, []catalog.Rule{r})[0])
	})
}

// step is the ALTER TABLE that has some clauses, if there are any.
func (d difference) step(clauses []string) []Step {
	if len(clauses) == 0 {
		return nil
	}
	statement := "ALTER TABLE " + syntax.Quote(d.old.Name.Name) + "\n  " + strings.Join(clauses, ",\n  ")
	return []Step{{
		SQL: syntax.EscapePlaceholders(statement), Database: d.old.Name.Database, Changes: Table{Table: d.old}.key(), Locks: []catalog.Name{d.old.Name},
	}}
}

// linkStep is step for clauses about foreign keys. Around a parent's reload they are needed although the table ends as it was.
func (d difference) linkStep(clauses []string) []Step {
	steps := d.step(clauses)
	if len(steps) > 0 && slices.ContainsFunc(d.old.Rules, d.hasReloadedParent) {
		steps[0].Changes = ""
	}
	return steps
}

func (d difference) hasReloadedParent(r catalog.Rule) bool {
	return slices.ContainsFunc(d.reloaded, func(name catalog.Name) bool { return name.Key() == r.Parent.Table.Key() })
}

func (d difference) alter(hasRows bool) []Step {
	clauses := syntax.DropRules(d.goneRules(false))
	rekeyed := !slices.EqualFunc(d.old.Key(), d.next.Key(), func(a, b catalog.Field) bool { return a.ID == b.ID })
	if rekeyed && len(d.old.ExternalID) > 0 {
		clauses = append(clauses, "DROP EXTERNAL ID")
	}
	for _, f := range d.dropped {
		clauses = append(clauses, "DROP COLUMN "+syntax.Quote(f.Name))
	}
	for _, r := range inTurn(d.renames) {
		clauses = append(clauses, "RENAME COLUMN "+syntax.Quote(r.From)+" TO "+syntax.Quote(r.To))
	}
	clauses = append(clauses, d.defineFields()...)
	if rekeyed && len(d.next.ExternalID) > 0 {
		clauses = append(clauses, "ADD EXTERNAL ID ("+quoteAll(d.next.Key())+")")
	}
	steps := d.step(slices.Concat(clauses, syntax.AddRules(d.next, d.newRules(false)), syntax.AlterOptions(d.old, d.next)))
	if len(steps) == 0 {
		return nil
	}
	steps[0].Loses = strings.Join(d.losses(), "; ")
	if hasRows && d.needsNoRows() {
		return d.reloading(steps[0])
	}
	return steps
}

// defineFields adds the new fields, and defines anew those that have changed or moved.
func (d difference) defineFields() (clauses []string) {
	order := slices.DeleteFunc(slices.Clone(d.old.Fields), func(f catalog.Field) bool { return slices.Contains(d.dropped, f) })
	place, explicit := " FIRST", d.old.Collation != catalog.ByBytes || d.next.Collation != catalog.ByBytes
	for _, f := range d.next.Fields {
		was, existed := d.old.FieldByID(f.ID)
		was.APIName = cmp.Or(was.APIName, d.formerName(was))
		if f.APIName == "" || f.APIName == was.API() {
			f.APIName, was.APIName = "", ""
		}
		switch definition := syntax.FormatField(f, explicit); {
		case !existed:
			clauses = append(clauses, "ADD COLUMN "+definition+place)
		case order[0].ID != f.ID:
			clauses = append(clauses, "MODIFY COLUMN "+definition+syntax.Unsetting(was, f)+place)
		case definition != syntax.FormatField(was, explicit):
			clauses = append(clauses, "MODIFY COLUMN "+definition+syntax.Unsetting(was, f))
		}
		order = slices.DeleteFunc(order, func(g catalog.Field) bool { return g.ID == f.ID })
		place = " AFTER " + syntax.Quote(f.Name)
	}
	return clauses
}

// formerName is empty for a field that keeps its name.
func (d difference) formerName(f catalog.Field) string {
	if i := slices.IndexFunc(d.renames, func(r catalog.Rename) bool { return r.To == f.Name }); i >= 0 {
		return d.renames[i].From
	}
	return ""
}

func (d difference) losses() (losses []string) {
	for _, f := range d.dropped {
		losses = append(losses, fmt.Sprintf("drop field %s of %s", f.Name, d.old.Name))
	}
	for _, f := range d.next.Fields {
		if was, existed := d.old.FieldByID(f.ID); existed && !f.Type.Holds(was.Type) {
			losses = append(losses, fmt.Sprintf("change field %s of %s from %s to %s, which is not wider", f.Name, d.old.Name, was.Type, f.Type))
		}
	}
	if len(losses) == 0 && d.needsNoRows() {
		losses = append(losses, fmt.Sprintf("change the key of %s, which ends its history", d.old.Name))
	}
	if d.next.RetainDays < d.old.RetainDays {
		losses = append(losses, fmt.Sprintf("keep the history of %s for fewer days", d.old.Name))
	}
	return losses
}

// reloading surrounds an ALTER that only an empty table can have with the steps that take its rows out and put them back.
// Those fail if a row does not fit.
func (d difference) reloading(alter Step) []Step {
	var fields []catalog.Field
	var columns []string
	for _, f := range d.next.Fields {
		if _, existed := d.old.FieldByID(f.ID); existed {
			fields = append(fields, f)
			columns = append(columns, syntax.Quote(cmp.Or(d.formerName(f), f.Name))+" AS "+syntax.Quote(f.Name))
		}
	}
	aside := catalog.Name{Database: d.old.Name.Database, Name: fmt.Sprint("being_reloaded_", d.old.ID)}
	table, copied := syntax.Quote(d.old.Name.Name), syntax.Quote(aside.Name)
	empty := Step{SQL: "TRUNCATE TABLE " + table}
	refill := []Step{{SQL: fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM %s ORDER BY WPA_RowID", table, quoteAll(fields), copied)}}
	was, wasNumbered := d.old.Numbered()
	if f, _ := d.next.Numbered(); wasNumbered && f.ID == was.ID {
		refill = d.withoutNumbering(f, refill)
		if !d.old.IsTimed() {
			empty.SQL = "DELETE FROM " + table // which leaves the counter where it is
		}
	}
	steps := slices.Concat([]Step{
		{SQL: fmt.Sprintf("CREATE TABLE %s AS SELECT %s FROM %s ORDER BY WPA_RowID", copied, strings.Join(columns, ", "), table), Locks: []catalog.Name{aside}},
		empty,
		alter,
	}, refill, []Step{{SQL: "DROP TABLE " + copied + " PURGE"}})
	for i := range steps {
		steps[i].Database, steps[i].Changes = alter.Database, alter.Changes
	}
	return steps
}

// withoutNumbering takes AUTO_INCREMENT off a field for some steps, so that a row which has the number 0 keeps it.
func (d difference) withoutNumbering(f catalog.Field, steps []Step) []Step {
	f.APIName = ""
	plain := f
	plain.Default = nil
	modify := func(f catalog.Field) []Step { return d.step([]string{"MODIFY COLUMN " + syntax.FormatField(f, false)}) }
	return slices.Concat(modify(plain), steps, modify(f))
}

func quoteAll(fields []catalog.Field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = syntax.Quote(f.Name)
	}
	return strings.Join(names, ", ")
}
