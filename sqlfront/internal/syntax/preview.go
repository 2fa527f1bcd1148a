package syntax

import "github.com/prism/prism/catalog"

// How many rows a PREVIEW gives, unless it says, and at most.
const (
	defaultPreview = 20
	maxPreview     = 1000
)

// Preview is PREVIEW SOURCE, or PREVIEW SHEETS OF SOURCE. Its change has no operation or target.
type Preview struct {
	is
	Change catalog.Change
	Limit  int
	Sheets bool
}

// preview reads a statement that starts with PREVIEW, from its second word.
func (p *parser) preview() Statement {
	what := p.expect("SOURCE", "SHEETS OF SOURCE", "DATA CHANGE")
	if what == "DATA CHANGE" {
		s := p.runWith("FULL")
		s.Preview = new(p.previewLimit())
		return s
	}
	s := Preview{Change: p.sampled(), Sheets: what != "SOURCE"}
	if !s.Sheets {
		s.Limit = p.previewLimit()
	}
	return s
}

// sampled reads a source that is only looked at, with the clauses that say how to read it.
func (p *parser) sampled() catalog.Change {
	c := catalog.Change{Source: p.source()}
	p.clauses(func(clause string) { p.clause(&c, clause) }, "OPTIONS", "FIELDS", "PARAMETERS")
	return c
}

func (p *parser) previewLimit() int {
	if !p.accept("LIMIT") {
		return defaultPreview
	}
	limit := p.size()
	if limit > maxPreview {
		p.refuse(catalog.Syntax.Errorf("a PREVIEW has at most %d rows; to read them all, make a dataset", maxPreview))
	}
	return limit
}
