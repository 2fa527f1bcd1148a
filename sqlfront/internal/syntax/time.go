package syntax

import "github.com/prism/prism/catalog"

// timeOption reads a table's SEQUENCE BY or EFFECTIVE DATED, and returns nil if neither comes next.
func (p *parser) timeOption() Edit {
	switch p.either("SEQUENCE BY", "EFFECTIVE DATED") {
	case "SEQUENCE BY":
		names := enclosed(p, p.header)
		return func(t *catalog.Table) error { return t.SetSequence(names...) }
	case "EFFECTIVE DATED":
		p.expect("(")
		since := p.header()
		p.expect(",")
		until := p.header()
		p.expect(")")
		return func(t *catalog.Table) error { return t.SetEffective(since, until) }
	}
	return nil
}

// addTime writes what timeOption reads.
func (p *phrase) addTime(t *catalog.Table) {
	p.addIf(len(t.SequenceBy) > 0, "SEQUENCE BY", listOf(t.SequenceBy, ", ", quoteInComment))
	if t.Effective != nil {
		p.add("EFFECTIVE DATED", listOf([]string{t.Effective.Since, t.Effective.Until}, ", ", quoteInComment))
	}
}
