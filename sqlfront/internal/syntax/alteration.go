package syntax

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
)

// This file prints the clauses of an ALTER TABLE.

// FormatField writes a field's whole definition, as ADD and MODIFY take it. A text that
// compares by its bytes says so only if that is to be explicit, and otherwise takes its table's collation.
func FormatField(f catalog.Field, explicit bool) string {
	column, differs := columnType(f.Type)
	if differs {
		column = f.Type.String()
	}
	if f.Type.IsText() && (explicit || f.Type.Collation != catalog.ByBytes) {
		column += " " + FormatCollation(f.Type.Collation)
	}
	s := phrase{formatField(f, column)}
	s.addText("FORMAT", f.Format)
	s.addText("DISPLAY NAME", f.DisplayName)
	s.addText("API NAME", f.APIName)
	return s.String()
}

// Unsetting writes what a MODIFY needs, after FormatField, to remove the attributes that it would otherwise keep.
func Unsetting(was, f catalog.Field) (attributes string) {
	if was.DisplayName != "" && f.DisplayName == "" {
		attributes += " DISPLAY NAME ''"
	}
	if was.Format != "" && f.Format == "" {
		attributes += " FORMAT ''"
	}
	return attributes
}

// AddRules writes a clause for each of some rules of a table.
func AddRules(t *catalog.Table, rules []catalog.Rule) (clauses []string) {
	some := *t
	some.Rules = rules
	for _, line := range formatRules(&some) {
		clauses = append(clauses, "ADD "+line)
	}
	return clauses
}

// DropRules writes a clause for each of some rules.
func DropRules(rules []catalog.Rule) (clauses []string) {
	for _, r := range rules {
		kind := string(r.Kind)
		if r.Kind == catalog.UniqueRule {
			kind = "INDEX"
		}
		clauses = append(clauses, "DROP "+kind+" "+Quote(r.Name))
	}
	return clauses
}

// AlterOptions writes a clause for each option of a table that is not as it was.
func AlterOptions(old, t *catalog.Table) []string {
	var clauses phrase
	text := func(keyword, was, is string) { clauses.addIf(was != is, keyword+" "+QuoteText(is)) }
	text("DISPLAY NAME", old.DisplayName, t.DisplayName)
	text("COMMENT", old.Comment, t.Comment)
	text("TAGS", old.About.Tags, t.About.Tags)
	text("CATEGORIES", old.About.Categories, t.About.Categories)
	text("DOCUMENTATION", old.About.Documentation, t.About.Documentation)
	text("API NAME", old.API(), cmp.Or(t.APIName, old.API()))
	clauses.addIf(t.Collation != old.Collation, FormatCollation(t.Collation))
	clauses.addIf(t.About.ForAnalysis && !old.About.ForAnalysis, "ENABLE FOR ANALYSIS")
	clauses.addIf(!t.About.ForAnalysis && old.About.ForAnalysis, "DISABLE FOR ANALYSIS")
	clauses.addIf(t.RetainDays != old.RetainDays, fmt.Sprint("RETAIN ", t.RetainDays, " DAYS"))
	var was, is phrase
	was.addTime(old)
	is.addTime(t)
	clauses.addIf(len(is) > 0 && !slices.Equal(was, is), is.String())
	return clauses
}

// FormatOptions writes the OPTIONS of a dataset or a connection.
func FormatOptions(options []catalog.Option) string {
	s := formatOptions(options)
	return s.String()
}
