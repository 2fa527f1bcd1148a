package syntax

import (
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
)

type (
	// CreateDataset makes a derived dataset if it has a Select, and else a base one.
	CreateDataset struct {
		is
		Name                   catalog.Name
		DisplayName            string
		OrReplace, IfNotExists bool
		Change                 catalog.Change
		Edits                  []Edit // of a base one, once it has its source's fields
		Select                 string
		NoData                 bool
	}

	// AlterDataset changes a dataset's DisplayName or Select, or else applies Edit.
	AlterDataset struct {
		is
		Name        catalog.Name
		DisplayName *string
		Select      string
		Edit        Edit
	}

	// Import is IMPORT INTO DATASET.
	Import struct {
		is
		Change catalog.Change
	}

	// Publish is PUBLISH DATASET, or UNPUBLISH DATASET.
	Publish struct {
		is
		Name     catalog.Name
		As       *catalog.Name
		Withdraw bool
		NoData   bool
	}
)

func (p *parser) createDataset(orReplace bool) Statement {
	s := CreateDataset{OrReplace: orReplace, IfNotExists: p.accept("IF NOT EXISTS"), Name: p.name()}
	if p.accept("DISPLAY NAME") {
		s.DisplayName = p.string()
	}
	if p.expect("SOURCE", "AS") == "AS" {
		s.Select = p.sql("a SELECT")
		return s
	}
	if orReplace {
		p.refuse(catalog.Unsupported.Errorf("OR REPLACE would lose a base dataset's files; use IMPORT INTO DATASET … REPLACE, or DROP DATASET"))
	}
	s.Change.Source = p.source()
	p.reading(&s.Change)
	s.Edits = []Edit{displayName(s.DisplayName)}
	for p.accept("DROP FIELD") {
		s.Edits = append(s.Edits, p.dropDatasetField())
	}
	var renames []catalog.Rename
	for p.accept("RENAME FIELD") {
		renames = append(renames, p.rename())
	}
	s.Edits = append(s.Edits, func(t *catalog.Table) error { return t.RenameFields(renames...) })
	if p.sees("RETAIN") {
		s.Edits = append(s.Edits, p.tableOption())
	}
	s.NoData = p.accept("WITH NO DATA")
	return s
}

func (p *parser) dropDatasetField() Edit {
	name := p.identifier()
	return func(t *catalog.Table) error { return t.DropField(name) }
}

func (p *parser) rename() catalog.Rename {
	from := p.identifier()
	p.expect("TO")
	return catalog.Rename{From: from, To: p.identifier()}
}

func (p *parser) alterDataset() Statement {
	s := AlterDataset{Name: p.name()}
	if p.sees("RETAIN") {
		s.Edit = p.tableOption()
		return s
	}
	switch p.expect("FIELDS", "OPTIONS", "RENAME FIELD", "DROP FIELD", "RETAIN", "DISPLAY NAME", "AS") {
	case "FIELDS":
		fields := enclosed(p, p.sourceField)
		s.Edit = func(t *catalog.Table) error { return t.Retype(fields) }
	case "OPTIONS":
		options := p.options()
		s.Edit = func(t *catalog.Table) error {
			kept := slices.DeleteFunc(slices.Clone(t.Dataset.Options), func(old catalog.Option) bool {
				return slices.ContainsFunc(options, func(o catalog.Option) bool { return o.Name == old.Name })
			})
			t.Dataset.Options = slices.Concat(kept, options)
			return nil
		}
	case "RENAME FIELD":
		rename := p.rename()
		s.Edit = func(t *catalog.Table) error { return t.RenameFields(rename) }
	case "DROP FIELD":
		s.Edit = p.dropDatasetField()
	case "DISPLAY NAME":
		s.DisplayName = new(p.string())
		s.Edit = displayName(*s.DisplayName)
	default:
		s.Select = p.sql("a SELECT")
	}
	return s
}

func (p *parser) importDataset() Import {
	p.expect("INTO DATASET")
	c := catalog.Change{Operation: catalog.Import, Target: p.name()}
	if with := p.with(); with != nil {
		c.Source = *with
	}
	c.Replaces = p.either("APPEND", "REPLACE") == "REPLACE"
	if p.sees("ON CHANGED FILE") {
		c.Incremental = p.incremental()
	}
	return Import{Change: c}
}

func (p *parser) publish(withdraw bool) Publish {
	p.expect("DATASET")
	s := Publish{Name: p.name(), Withdraw: withdraw}
	if p.accept("AS") {
		p.database = s.Name.Database
		s.As = new(p.name())
	}
	return s
}

// datasetChange reads the IMPORT or PUBLISH of a task. A PUBLISH without an AS has no Target yet.
func (p *parser) datasetChange() (c catalog.Change) {
	if p.expect("IMPORT", "PUBLISH") == "IMPORT" {
		c = p.importDataset().Change
	} else {
		database := p.database // which an AS changes
		s := p.publish(false)
		p.database, c = database, catalog.PublishChange(s.Name, catalog.Name{})
		if s.As != nil {
			c.Target = *s.As
		}
	}
	p.clauses(func(clause string) { p.clause(&c, clause) }, "ALLOW EMPTY", "AUDIT", "HOLD NEVER", "HOLD ALWAYS")
	return c
}

// datasetChange writes the IMPORT or PUBLISH of a task.
func (p printer) datasetChange(c *catalog.Change) string {
	var s phrase
	if c.Operation == catalog.Publish {
		s.add("PUBLISH DATASET", p.name(c.Published()))
		s.addIf(c.Target.Name != "", "AS", printer{c.Published().Database}.name(c.Target))
	} else {
		s.add("IMPORT INTO DATASET", p.name(c.Target))
		s.addIf(c.Source.IsUploaded() && c.Source.Kind != catalog.Upload, "WITH", FormatSource(c.Source, p.database))
		s.addIf(c.Replaces, "REPLACE")
	}
	if c.Incremental != nil {
		s.add("ON CHANGED FILE", string(c.Incremental.OnChanged))
	}
	s.addIf(c.AllowEmpty, "ALLOW EMPTY")
	return s.String()
}

// FormatDataset writes the statement that makes a base dataset.
func FormatDataset(t *catalog.Table, from catalog.Source) (string, error) {
	s := phrase{"CREATE", string(Dataset), Quote(t.Name.Name)}
	s.addText("DISPLAY NAME", t.DisplayName)
	s.add(printer{t.Name.Database}.change(&catalog.Change{Source: from, Options: t.Dataset.Options, Fields: t.SourceFields()}))
	dropped, renames, err := t.Amendments()
	for _, name := range dropped {
		s.add("DROP FIELD", Quote(name))
	}
	for _, r := range renames {
		s.add("RENAME FIELD", Quote(r.From), "TO", Quote(r.To))
	}
	s.addIf(t.RetainDays != catalog.DefaultRetainDays, fmt.Sprint("RETAIN ", t.RetainDays, " DAYS"))
	return s.String(), err
}

// FormatDerived writes the statement that makes a derived dataset.
func FormatDerived(v *catalog.View) string {
	s := phrase{"CREATE", string(Dataset), Quote(v.Name.Name)}
	s.addText("DISPLAY NAME", v.DisplayName)
	s.add("AS", PlainView(v).Select)
	return s.String()
}
