package definitions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// NewStored describes a base dataset or a snapshot. The script makes either without rows.
func NewStored(t *catalog.Table) (Object, error) {
	o := Object{Kind: Snapshot, Name: t.Name, Database: t.Name.Database, Stored: t}
	if t.Published != nil {
		o.Create = "PUBLISH DATASET " + syntax.QuoteName(*t.Published) + " AS " + syntax.QuoteName(t.Name) + " WITH NO DATA"
		return o, nil
	}
	from := sourceOf(t)
	home := *t
	home.Name.Database = homeOf(&catalog.Change{Source: from}, t.Name)
	create, err := syntax.FormatDataset(&home, from)
	if from.Kind != catalog.Upload {
		create += " WITH NO DATA"
	}
	o.Kind, o.Database, o.Create = Dataset, home.Name.Database, syntax.EscapePlaceholders(qualify(create, t.Name, home.Name.Database))
	return o, err
}

// sourceOf leaves out which client's file, or which container, a dataset was first made from.
func sourceOf(t *catalog.Table) catalog.Source {
	if t.Dataset.Source.IsUploaded() {
		return catalog.Source{Kind: catalog.Upload}
	}
	return t.Dataset.Source
}

// readsTheSame reports whether ALTER DATASET can make one base dataset into another. It cannot change a source, or remove an option.
func readsTheSame(o, w Object) bool {
	isGone := func(old catalog.Option) bool {
		return !slices.ContainsFunc(w.Stored.Dataset.Options, func(option catalog.Option) bool { return option.Name == old.Name })
	}
	spell := func(o Object) string {
		return syntax.EscapePlaceholders(syntax.FormatSource(sourceOf(o.Stored), o.Database))
	}
	return spell(o) == spell(w) && strings.EqualFold(o.Database, w.Database) && !slices.ContainsFunc(o.Stored.Dataset.Options, isGone)
}

// retention spells the RETAIN of a base dataset or a snapshot, and is empty for any other object.
func retention(o Object) string {
	if o.Stored == nil {
		return ""
	}
	return fmt.Sprintf("ALTER TABLE %s RETAIN %d DAYS", syntax.QuoteName(o.Name), o.Stored.RetainDays)
}

// alterStored plans the changes to a base dataset or a snapshot.
func alterStored(o, w Object) (steps []Step) {
	if o.Stored.RetainDays != w.Stored.RetainDays {
		steps = append(steps, Step{SQL: retention(w)})
	}
	if o.Stored.RetainDays > w.Stored.RetainDays {
		steps[0].Loses = fmt.Sprintf("keep the history of %s for fewer days", o.Name)
	}
	if o.Kind == Snapshot {
		return steps
	}
	alter := func(clause, loses string) {
		steps = append(steps, Step{SQL: syntax.EscapePlaceholders("ALTER " + o.String() + " " + clause), Loses: loses})
	}
	old, next := o.Stored, w.Stored
	if old.DisplayName != next.DisplayName {
		alter("DISPLAY NAME "+syntax.QuoteText(next.DisplayName), "")
	}
	if !slices.Equal(old.Dataset.Options, next.Dataset.Options) {
		alter(syntax.FormatOptions(next.Dataset.Options), "")
	}
	alterDatasetFields(old, next, alter)
	return steps
}

// alterDatasetFields pairs the fields by their headers in the files.
func alterDatasetFields(old, next *catalog.Table, alter func(clause, loses string)) {
	before, after := byHeader(old), byHeader(next)
	var renames []catalog.Rename
	for _, was := range old.Fields {
		if f, kept := after[old.Dataset.Headers[was.ID]]; !kept {
			alter("DROP FIELD "+syntax.Quote(was.Name), fmt.Sprintf("drop field %s of %s", was.Name, old.Name))
		} else if f.Name != was.Name {
			renames = append(renames, catalog.Rename{From: was.Name, To: f.Name})
		}
	}
	for _, r := range inTurn(renames) {
		alter("RENAME FIELD "+syntax.Quote(r.From)+" TO "+syntax.Quote(r.To), "")
	}
	for _, f := range next.Fields {
		header := next.Dataset.Headers[f.ID]
		was, existed := before[header]
		if existed && was.Type == f.Type && was.Format == f.Format {
			continue
		}
		var loses string
		if existed && !f.Type.Holds(was.Type) {
			loses = fmt.Sprintf("change field %s of %s from %s to %s, which is not wider", f.Name, old.Name, was.Type, f.Type)
		}
		clause := "FIELDS (" + syntax.Quote(header) + " " + f.Type.String()
		if f.Format != "" {
			clause += " FORMAT " + syntax.QuoteText(f.Format)
		}
		alter(clause+")", loses)
		if derived := catalog.FreeAPIName(header, f.Name, func(string) bool { return false }); !existed && derived != f.Name {
			alter("RENAME FIELD "+syntax.Quote(derived)+" TO "+syntax.Quote(f.Name), "")
		}
	}
}

func byHeader(dataset *catalog.Table) map[string]catalog.Field {
	fields := map[string]catalog.Field{}
	for _, f := range dataset.Fields {
		fields[dataset.Dataset.Headers[f.ID]] = f
	}
	return fields
}
