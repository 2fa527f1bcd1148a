package syntax

import (
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
)

// clauses reads clauses in any order, each but AUDIT at most once.
func (p *parser) clauses(read func(clause string), phrases ...string) {
	seen := map[string]bool{}
	for clause := p.either(phrases...); clause != ""; clause = p.either(phrases...) {
		if seen[clause] && clause != "AUDIT" {
			p.refuse(catalog.Syntax.Errorf("%s is given twice", clause))
		}
		seen[clause] = true
		read(clause)
	}
}

func (p *parser) change() (c catalog.Change) {
	words := p.expect("INSERT INTO", "TRUNCATE AND INSERT INTO", "UPDATE", "UPSERT INTO", "DELETE FROM")
	c.Operation = catalog.Operation(strings.TrimSuffix(strings.TrimSuffix(words, " INTO"), " FROM"))
	c.Target = p.name()
	p.expect("SOURCE")
	c.Source = p.source()
	p.clauses(func(clause string) { p.clause(&c, clause) },
		"OPTIONS", "FIELDS", "KEY", "MAP", "MAX ERRORS", "DUPLICATES", "ALLOW EMPTY",
		"DELETE WHEN", "DELETE MISSING", "LATEST FILE", "INCREMENTAL", "WITHIN", "IGNORE NULLS",
		"SKIP WHEN", "AUDIT", "ON NEW FIELD", "HOLD NEVER", "HOLD ALWAYS")
	return c
}

// reading reads the clauses that say how to read a source.
func (p *parser) reading(c *catalog.Change) {
	p.clauses(func(clause string) { p.clause(c, clause) }, "OPTIONS", "FIELDS")
}

func (p *parser) clause(c *catalog.Change, clause string) {
	switch clause {
	case "OPTIONS":
		c.Options = p.options()
	case "FIELDS":
		c.Fields = enclosed(p, p.listedField)
	case "PARAMETERS":
		c.Parameters = enclosed(p, p.parameter)
	case "KEY":
		c.Key = p.names()
	case "MAP":
		c.MapOnly = p.accept("ONLY")
		c.Map = enclosed(p, p.assignment)
	case "MAX ERRORS":
		c.MaxErrors = p.limit()
	case "DUPLICATES":
		c.Duplicates = catalog.Duplicates(p.expect(string(catalog.KeepFirst), string(catalog.KeepLast), string(catalog.FailOnDuplicate)))
	case "ALLOW EMPTY":
		c.AllowEmpty = true
	case "DELETE WHEN":
		c.DeleteWhen = p.mode.Plain(p.parenthesized("a condition"))
	case "DELETE MISSING":
		c.DeleteMissing = true
		if !p.sees("MAX ERRORS") && p.accept("MAX") {
			c.MaxMissing = p.limit()
		}
	case "LATEST FILE":
		c.LatestFile = true
	case "INCREMENTAL":
		c.Incremental = p.incremental()
	case "WITHIN":
		c.Within = p.within()
	case "IGNORE NULLS":
		c.IgnoreNulls = &catalog.IgnoreNulls{}
		if p.sees("(") {
			c.IgnoreNulls.Fields = p.names()
		}
	case "SKIP WHEN":
		c.SkipWhen = p.mode.Plain(p.parenthesized("a condition"))
	case "AUDIT":
		c.Audits = append(c.Audits, catalog.Audit{Name: p.identifier(), Select: p.mode.Plain(p.parenthesized("a SELECT"))})
	case "ON NEW FIELD":
		if rule := p.expect("IGNORE", string(catalog.AddNewField), string(catalog.HoldNewField)); rule != "IGNORE" {
			c.OnNewField = catalog.OnNewField(rule)
		}
	case "HOLD NEVER", "HOLD ALWAYS":
		if c.Hold != "" {
			p.refuse(catalog.Syntax.Errorf("HOLD is given twice"))
		}
		c.Hold = catalog.Holding(strings.TrimPrefix(clause, "HOLD "))
	}
}

func (p *parser) within() *catalog.Within {
	if p.accept("EACH") {
		return &catalog.Within{Each: enclosed(p, p.identifier)}
	}
	return &catalog.Within{Condition: p.mode.Plain(p.parenthesized("a condition"))}
}

func (p *parser) incremental() *catalog.Incremental {
	var i catalog.Incremental
	if p.accept("ON CHANGED FILE") {
		i.OnChanged = catalog.OnChanged(p.expect(string(catalog.ReplaceChanged), string(catalog.AppendChanged)))
	} else if p.accept("BY") {
		i.By = p.header()
		if p.accept("LOOKBACK") {
			i.Lookback = p.duration()
			i.NoLookback = i.Lookback == 0
		}
	}
	return &i
}

func (p *parser) source() catalog.Source {
	if p.sees("(") {
		return catalog.Source{Kind: catalog.Query, Text: p.mode.Plain(p.parenthesized("a SELECT")), Database: p.database}
	}
	kind := p.expect(string(catalog.Upload), string(catalog.LocalFile), string(catalog.Container),
		string(catalog.ServerFile), string(catalog.TableSource), string(catalog.DatasetSource), string(catalog.ConnectionSource), "(SELECT …)")
	s := catalog.Source{Kind: catalog.SourceKind(kind), Database: p.database}
	switch s.Kind {
	case catalog.LocalFile, catalog.ServerFile:
		s.Text = p.string()
	case catalog.Container:
		s.Text = p.identifier()
	case catalog.ConnectionSource:
		p.connectionSource(&s)
	case catalog.TableSource, catalog.DatasetSource:
		name := p.name()
		s.Text, s.Database = name.Name, name.Database
	default:
	}
	return s
}

func (p *parser) options() []catalog.Option { return enclosed(p, p.optionEntry) }

func (p *parser) optionEntry() catalog.Option {
	o := catalog.Option{Name: strings.ToLower(p.identifier())}
	p.expect("=")
	o.Value = p.constant()
	if p.last.Is("TRUE") || p.last.Is("FALSE") {
		o.Value = strings.ToLower(o.Value)
	}
	return o
}

// header reads the name of a source field, which may be any text.
func (p *parser) header() string {
	if p.token.Kind == String {
		return p.string()
	}
	return p.identifier()
}

// listedField reads an entry of a change's FIELDS, which may be only a name for a column that has no heading.
func (p *parser) listedField() catalog.SourceField {
	ahead := *p
	ahead.next()
	if ahead.sees(",", ")") {
		return catalog.SourceField{Name: p.header()}
	}
	return p.sourceField()
}

func (p *parser) sourceField() catalog.SourceField {
	f := catalog.SourceField{Name: p.header(), Type: p.fieldType()}
	if p.accept("FORMAT") {
		f.Format = p.string()
	}
	return f
}

func (p *parser) assignment() catalog.Assignment {
	a := catalog.Assignment{Target: p.identifier()}
	p.expect("=")
	first := p.token
	isValue := p.sees("NULL", "TRUE", "FALSE", "CURRENT_DATE", "CURRENT_TIMESTAMP", "CURRENT_USER", "UTC_DATE", "UTC_TIMESTAMP")
	isName := first.Kind == Quoted || first.Kind == Word && !isValue && !strings.Contains(digits, first.Text[:1])
	if a.Expr = p.sql("a source field or an expression", ","); isName && a.Expr == first.Text {
		a.Field, a.Expr = first.Value(), ""
	}
	a.Expr = p.mode.Plain(a.Expr)
	return a
}

func (p *parser) limit() *catalog.Limit {
	value, err := strconv.ParseFloat(p.token.Text, 64)
	if p.token.Kind != Number || err != nil {
		p.fail("a number")
	}
	p.next()
	limit := &catalog.Limit{Value: value, Percent: p.either("PERCENT", "%") != ""}
	if limit.Percent && value > 100 {
		p.refuse(catalog.Syntax.Errorf("%s is more than all of the rows", limit))
	}
	return limit
}

func (p *parser) duration() time.Duration {
	clause := strings.ToUpper(p.last.Text)
	text := p.string()
	d, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n int64
		n, err = strconv.ParseInt(days, 10, 16)
		d = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || d < 0 {
		p.refuse(catalog.Syntax.Errorf("%s '%s' is not a time such as '30s', '10m', '2h' or '1d'", clause, text))
	}
	return d
}

// FormatSource writes a source as it is seen from a database.
func FormatSource(s catalog.Source, database string) string {
	switch s.Kind {
	case catalog.Query:
		return "(" + s.Text + ")"
	case catalog.LocalFile, catalog.ServerFile:
		return string(s.Kind) + " " + QuoteText(s.Text)
	case catalog.ConnectionSource:
		return formatConnectionSource(s)
	case catalog.Container:
		return string(s.Kind) + " " + Quote(s.Text)
	case catalog.TableSource, catalog.DatasetSource:
		return string(s.Kind) + " " + printer{database}.name(catalog.Name{Database: s.Database, Name: s.Text})
	default:
		return string(s.Kind)
	}
}

func formatOptions(options []catalog.Option) (s phrase) {
	s.addIf(len(options) > 0, "OPTIONS", listOf(options, ", ", func(o catalog.Option) string { return Quote(o.Name) + " = " + QuoteText(o.Value) }))
	return s
}

// A clauseList is the parts of a statement, each of which is a whole clause.
type clauseList []string

// add makes one clause of some words, if there are any.
func (l *clauseList) add(words ...string) {
	if len(words) > 0 {
		*l = append(*l, strings.Join(words, " "))
	}
}

func (l *clauseList) addIf(present bool, words ...string) {
	if present {
		l.add(words...)
	}
}

// change writes a change from its SOURCE on.
func (p printer) change(c *catalog.Change) string { return strings.Join(p.clauses(c), " ") }

// clauses is change, a clause at a time.
func (p printer) clauses(c *catalog.Change) (l clauseList) {
	l.add("SOURCE", FormatSource(c.Source, p.database))
	l.add(formatOptions(c.Options)...)
	l.addIf(len(c.Fields) > 0, "FIELDS", listOf(c.Fields, ", ", formatSourceField))
	l.addIf(len(c.Key) > 0, "KEY", listOf(c.Key, ", ", Quote))
	l.addIf(len(c.Map) > 0 && !c.MapOnly, "MAP", listOf(c.Map, ", ", formatAssignment))
	l.addIf(c.MapOnly, "MAP ONLY", listOf(c.Map, ", ", formatAssignment))
	if c.MaxErrors != nil {
		l.add("MAX ERRORS", c.MaxErrors.String())
	}
	l.addIf(c.Duplicates != "", "DUPLICATES", string(c.Duplicates))
	l.addIf(c.AllowEmpty, "ALLOW EMPTY")
	l.addIf(c.DeleteWhen != "", "DELETE WHEN ("+c.DeleteWhen+")")
	l.addIf(c.DeleteMissing && c.MaxMissing == nil, "DELETE MISSING")
	if c.MaxMissing != nil {
		l.add("DELETE MISSING MAX", c.MaxMissing.String())
	}
	l.addIf(c.LatestFile, "LATEST FILE")
	if i := c.Incremental; i != nil {
		s := phrase{"INCREMENTAL"}
		s.addIf(i.By != "", "BY", Quote(i.By))
		s.addIf(i.Lookback > 0 || i.NoLookback, "LOOKBACK", QuoteText(i.Lookback.String()))
		s.addIf(i.OnChanged != "", "ON CHANGED FILE", string(i.OnChanged))
		l.add(s...)
	}
	if w := c.Within; w != nil {
		l.addIf(w.Condition != "", "WITHIN ("+w.Condition+")")
		l.addIf(len(w.Each) > 0, "WITHIN EACH", listOf(w.Each, ", ", Quote))
	}
	if n := c.IgnoreNulls; n != nil {
		s := phrase{"IGNORE NULLS"}
		s.addIf(len(n.Fields) > 0, listOf(n.Fields, ", ", Quote))
		l.add(s...)
	}
	l.addIf(c.SkipWhen != "", "SKIP WHEN ("+c.SkipWhen+")")
	l.addIf(c.OnNewField != "", "ON NEW FIELD", string(c.OnNewField))
	l.add(formatGuards(c)...)
	return l
}

func formatSourceField(f catalog.SourceField) string {
	s := phrase{Quote(f.Name)}
	s.addIf(f.Type.Kind != "", f.Type.String())
	s.addText("FORMAT", f.Format)
	return s.String()
}

func formatAssignment(a catalog.Assignment) string {
	if a.Field != "" {
		return Quote(a.Target) + " = " + Quote(a.Field)
	}
	return Quote(a.Target) + " = " + a.Expr
}
