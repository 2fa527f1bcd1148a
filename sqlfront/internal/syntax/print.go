package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// Quote spells a name.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteName spells a name with its database.
func QuoteName(name catalog.Name) string { return Quote(name.Database) + "." + Quote(name.Name) }

// QuoteText spells a string.
func QuoteText(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", "''", "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x00", `\0`).Replace(text) + "'"
}

// A phrase is words that are joined by spaces.
type phrase []string

func (p *phrase) add(words ...string) { *p = append(*p, words...) }

func (p *phrase) addIf(present bool, words ...string) {
	if present {
		p.add(words...)
	}
}

func (p *phrase) addText(keyword, text string) { p.addIf(text != "", keyword, QuoteText(text)) }

func (p *phrase) String() string { return strings.Join(*p, " ") }

func listOf[T any](items []T, separator string, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return "(" + strings.Join(parts, separator) + ")"
}

// FormatTable writes the CREATE TABLE that makes t, which is valid MySQL too.
// Tools parse it line by line, so it has MySQL's layout.
func FormatTable(t *catalog.Table) string {
	var lines []string
	var own phrase
	own.addText("DISPLAY NAME", t.DisplayName)
	own.addIf(t.RetainDays != catalog.DefaultRetainDays, fmt.Sprint("RETAIN ", t.RetainDays, " DAYS"))
	own.addAbout(t)
	own.addTime(t)
	for _, f := range t.Fields {
		column, differs := columnType(f.Type)
		lines = append(lines, formatField(f, withCollation(column, f, t)))
		var rest phrase
		rest.addIf(differs, f.Type.String())
		rest.addText("FORMAT", f.Format)
		rest.addText("DISPLAY NAME", f.DisplayName)
		rest.addText("API NAME", f.APIName)
		own.addIf(len(rest) > 0, "FIELD", quoteInComment(f.Name), rest.String())
	}
	if len(t.ExternalID) > 0 {
		lines = append(lines, "PRIMARY KEY "+listOf(t.ExternalID, ",", Quote))
	}
	if f, numbered := t.Numbered(); numbered && !slices.ContainsFunc(t.Keys(), func(key []catalog.Field) bool { return key[0].ID == f.ID }) {
		lines = append(lines, "KEY ("+Quote(f.Name)+")") // without which MySQL refuses the field
	}
	lines = append(lines, formatRules(t)...)
	s := phrase{"CREATE"}
	s.addIf(t.Session != 0, "TEMPORARY")
	s.add("TABLE", Quote(t.Name.Name), "(\n  "+strings.Join(lines, ",\n  ")+"\n)", "ENGINE=InnoDB")
	s.addIf(t.NextNumber > 1, fmt.Sprint("AUTO_INCREMENT=", t.NextNumber))
	s.add(formatTableCollation(t.Collation))
	s.addIf(t.Comment != "", "COMMENT="+QuoteText(t.Comment))
	s.addIf(len(own) > 0, attributes, withinComment(own.String()), "*/")
	return s.String()
}

// quoteInComment spells a name as a string if it needs escapes within a comment, since backticks have none.
func quoteInComment(name string) string {
	if strings.ContainsAny(name, "*`'\"\\\r\n") {
		return QuoteText(name)
	}
	return Quote(name)
}

// withinComment escapes what, in a string, would start or end a comment.
func withinComment(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "*/", `*\/`), "/*", `/\*`)
}

// columnType is MySQL's nearest type, and whether that is another one.
func columnType(t catalog.Type) (column string, differs bool) {
	switch t.Kind {
	case catalog.Boolean:
		return "tinyint(1)", true
	case catalog.Currency:
		return "varchar(32)", true
	case catalog.Instance:
		return fmt.Sprintf("varchar(%d)", catalog.MaxIDLength), true
	case catalog.MultiInstance:
		return "json", true
	default:
		return t.Lower(), false
	}
}

func formatField(f catalog.Field, column string) string {
	s := phrase{Quote(f.Name), column}
	s.addIf(f.Required, "NOT NULL")
	unsized := f.Type.IsLarge()
	switch {
	case f.IsNumbered():
		s.add("AUTO_INCREMENT")
	case f.Default != nil:
		s.add("DEFAULT", FormatDefault(f))
	case !f.Required && !unsized:
		s.addIf(f.Type.Kind == catalog.Timestamp, "NULL")
		s.add("DEFAULT NULL")
	}
	s.addIf(f.OnUpdateNow, "ON UPDATE", formatNow(f.Type))
	s.addText("COMMENT", f.Comment)
	return s.String()
}

// A printer leaves out the database of the names that are in its own.
type printer struct{ database string }

func (p printer) name(n catalog.Name) string {
	if strings.EqualFold(n.Database, p.database) {
		return Quote(n.Name)
	}
	return QuoteName(n)
}
