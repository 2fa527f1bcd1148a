package syntax

import "github.com/prism/prism/catalog"

// aboutOption reads an option of a table that only describes it, and returns nil if none comes next.
func (p *parser) aboutOption() Edit {
	words := p.either("API NAME", "TAGS", "CATEGORIES", "DOCUMENTATION", "ENABLE FOR ANALYSIS", "DISABLE FOR ANALYSIS")
	var text string
	switch words {
	case "":
		return nil
	case "ENABLE FOR ANALYSIS", "DISABLE FOR ANALYSIS":
	default:
		text = p.string()
	}
	return func(t *catalog.Table) error {
		switch words {
		case "API NAME":
			t.APIName = text
		case "TAGS":
			t.About.Tags = text
		case "CATEGORIES":
			t.About.Categories = text
		case "DOCUMENTATION":
			t.About.Documentation = text
		default:
			t.About.ForAnalysis = words == "ENABLE FOR ANALYSIS"
		}
		return nil
	}
}

// addAbout writes what aboutOption reads.
func (p *phrase) addAbout(t *catalog.Table) {
	p.addText("API NAME", t.APIName)
	p.addText("TAGS", t.About.Tags)
	p.addText("CATEGORIES", t.About.Categories)
	p.addText("DOCUMENTATION", t.About.Documentation)
	p.addIf(t.About.ForAnalysis, "ENABLE FOR ANALYSIS")
}
