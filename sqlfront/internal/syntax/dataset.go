package syntax

import (
	"slices"

	"github.com/prism/prism/catalog"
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
	return s
}

func (p *parser) alterDataset() Statement {
	s := AlterDataset{Name: p.name()}
	switch p.expect("FIELDS", "OPTIONS", "RENAME FIELD", "DISPLAY NAME", "AS") {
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
		from := p.identifier()
		p.expect("TO")
		to := p.identifier()
		s.Edit = func(t *catalog.Table) error { return t.RenameField(from, to) }
	case "DISPLAY NAME":
		s.DisplayName = new(p.string())
		s.Edit = displayName(*s.DisplayName)
	default:
		s.Select = p.sql("a SELECT")
	}
	return s
}

func (p *parser) importDataset() Statement {
	p.expect("INTO DATASET")
	return Import{Name: p.name(), With: p.with(), Replace: p.either("APPEND", "REPLACE") == "REPLACE"}
}

func (p *parser) publish(withdraw bool) Statement {
	p.expect("DATASET")
	s := Publish{Name: p.name(), Withdraw: withdraw}
	if p.accept("AS") {
		p.database = s.Name.Database
		s.As = new(p.name())
	}
	return s
}
