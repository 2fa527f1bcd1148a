package dml

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A merge is the SELECT that a MERGE lowers to: the number of the branch that
// applies, the target's WPA_RowID, and then each value that some branch needs.
// Values of different branches never share a column, which would mix their types.
type merge struct {
	syntax.Merge
	clock   clock
	table   *catalog.Table
	fields  []catalog.Field  // that some branch sets
	sets    []map[int]string // by branch, the SQL for each field ID
	columns []string
	picks   [][]int // by branch and field, the column, or -1 for NULL
}

// Merge lowers MERGE.
func (l Lowerer) Merge(s syntax.Merge) (*job.Edit, error) {
	table, err := l.target(s.Target)
	if err != nil {
		return nil, err
	}
	m := &merge{Merge: s, clock: l.clock, table: table}
	for _, b := range s.Branches {
		if err := m.addBranch(b); err != nil {
			return nil, err
		}
	}
	m.addKeys()
	text, err := m.text()
	if err != nil {
		return nil, err
	}
	selection, err := planner.ParseSelect(l.Ctx, text)
	if err != nil {
		return nil, err
	}
	rows, err := l.Query(functions.Strictly(l.Ctx), selection)
	if sql.ErrAmbiguousColumnName.Is(err) && strings.EqualFold(s.Alias, s.SourceAlias) {
		return nil, sqlerr.New(1066, "42000", "the target and the source are both called %s; give one an alias with AS", s.Alias)
	} else if err != nil {
		return nil, err
	}
	edit := l.newEdit(table, catalog.Merge, m.fields)
	edit.Carried = carried(m.fields, m.alwaysUpdates)
	for _, b := range s.Branches {
		switch {
		case b.Delete:
			edit.Needs |= catalog.MayDelete
		case b.Match == syntax.SourceOnly:
			edit.Needs |= catalog.MayInsert
		default:
			edit.Needs |= catalog.MayUpdate
		}
	}
	converts := func(picks []int) bool { return !l.clock.copies(m.fields, rows.Schema, picks) }
	if whole := rows.Whole(); whole != nil && !slices.ContainsFunc(m.picks, converts) {
		edit.Query = &query.Changes{Rows: whole, Tag: 0, RowID: 1}
		for i, b := range s.Branches {
			edit.Query.Branches = append(edit.Query.Branches, query.Branch{Tag: tag(i), Delete: b.Delete, Columns: m.picks[i]})
		}
	}
	edit.Rows.Close = rows.Close
	edit.Rows.Next = func(b *source.Block) error {
		row, err := rows.Next()
		for err == nil && row[0] == nil {
			row, err = rows.Next()
		}
		if err != nil {
			return err
		}
		text, _ := row[0].(string)
		branch, _ := strconv.Atoi(text)
		for i, c := range m.picks[branch] {
			if c < 0 {
				b.AppendNull()
			} else if err := l.clock.append(b, m.fields[i], rows.Schema[c].Type, row[c]); err != nil {
				return err
			}
		}
		err = rows.Append(b, row, 1)
		if s.Branches[branch].Delete {
			b.AppendCell([]byte("1"))
		} else {
			b.AppendNull()
		}
		return err
	}
	return edit, nil
}

// tag is a branch's number as text, whose type does not depend on how many there are.
func tag(branch int) string { return strconv.Itoa(branch) }

func (m *merge) addBranch(b syntax.Branch) (err error) {
	var fields []catalog.Field
	if b.Match == syntax.SourceOnly {
		fields, err = listed(m.table, b.Fields)
	} else {
		fields = make([]catalog.Field, len(b.Fields))
		for i := 0; i < len(fields) && err == nil; i++ {
			fields[i], err = field(m.table, b.Fields[i])
		}
	}
	if err == nil && len(fields) != len(b.Values) {
		err = errValueCount(1)
	}
	set := map[int]string{}
	for i := 0; i < len(fields) && err == nil; i++ {
		f := fields[i]
		if set[f.ID] = b.Values[i]; strings.EqualFold(b.Values[i], "DEFAULT") {
			set[f.ID], err = m.defaultSQL(f)
		}
		if indexOf(m.fields, f) < 0 {
			m.fields = append(m.fields, f)
		}
	}
	m.sets = append(m.sets, set)
	return err
}

// addKeys has a statement that inserts send the external ID and any AUTO_INCREMENT
// field, though they may be left to their defaults, since the engine must see those values.
func (m *merge) addKeys() {
	if !slices.ContainsFunc(m.Branches, func(b syntax.Branch) bool { return b.Match == syntax.SourceOnly }) {
		return
	}
	for _, f := range m.table.Fields {
		if (f.IsNumbered() || m.table.InKey(f)) && indexOf(m.fields, f) < 0 {
			m.fields = append(m.fields, f)
		}
	}
}

// alwaysUpdates reports whether each branch that updates rows sets a field.
func (m *merge) alwaysUpdates(f catalog.Field) bool {
	for i, b := range m.Branches {
		if _, sets := m.sets[i][f.ID]; !sets && !b.Delete && b.Match != syntax.SourceOnly {
			return false
		}
	}
	return true
}

func (m *merge) defaultSQL(f catalog.Field) (string, error) {
	e, err := m.clock.defaultOf(f)
	if v, ok := e.(*ast.SQLVal); ok && v.Type == ast.StrVal {
		return syntax.QuoteText(string(v.Val)), nil
	} else if ok {
		return ast.String(v), nil
	}
	if f.Default != nil && f.Default.Computed {
		return "(" + f.Default.Text + "\n)", err
	}
	return "NULL", err
}

func (m *merge) text() (string, error) {
	target, from := syntax.Quote(m.Alias), syntax.Quote(m.SourceAlias)
	id := target + "." + rowID
	has := func(match syntax.Match) bool {
		return slices.ContainsFunc(m.Branches, func(b syntax.Branch) bool { return b.Match == match })
	}
	join, source, present := "JOIN", m.Source, "TRUE"
	if has(syntax.TargetOnly) {
		join, present = "RIGHT JOIN", from+".`is present` IS NOT NULL"
		source = fmt.Sprintf("(SELECT *, 1 AS `is present` FROM %s AS %s)", m.Source, from)
	}
	if has(syntax.SourceOnly) && has(syntax.TargetOnly) {
		join = "FULL OUTER JOIN"
	} else if has(syntax.SourceOnly) {
		join = "LEFT JOIN"
	}
	which := "CASE"
	for i, b := range m.Branches {
		applies := [...]string{
			syntax.Matched:    id + " IS NOT NULL AND " + present,
			syntax.SourceOnly: id + " IS NULL",
			syntax.TargetOnly: "NOT (" + present + ")",
		}[b.Match]
		which += fmt.Sprintf(" WHEN %s AND (%s\n) THEN '%s'", applies, cmp.Or(b.Condition, "TRUE"), tag(i))
	}
	which += " END"
	m.columns = []string{which, id}
	for i := range m.Branches {
		if err := m.pick(i, which); err != nil {
			return "", err
		}
	}
	for i := range m.columns {
		m.columns[i] += fmt.Sprintf(" AS `value %d`", i)
	}
	return fmt.Sprintf("SELECT %s FROM %s AS %s %s %s AS %s ON (%s\n)",
		strings.Join(m.columns, ", "), source, from, join, syntax.QuoteName(m.Target), target, m.On), nil
}

// pick finds the columns that give each field its value in one branch.
func (m *merge) pick(branch int, which string) (err error) {
	b, picks := m.Branches[branch], make([]int, len(m.fields))
	for i, f := range m.fields {
		e, given := m.sets[branch][f.ID]
		switch {
		case b.Delete:
			e = "NULL"
		case given && !isName(e): // which may fail on the rows of other branches
			e = fmt.Sprintf("CASE WHEN %s = '%s' THEN (%s\n) END", which, tag(branch), e)
		case given:
		case b.Match == syntax.SourceOnly:
			if e, err = m.defaultSQL(f); err != nil {
				return err
			}
		default:
			e = syntax.Quote(m.Alias) + "." + syntax.Quote(f.Name)
		}
		if picks[i] = slices.Index(m.columns, e); picks[i] < 0 && e != "NULL" {
			picks[i], m.columns = len(m.columns), append(m.columns, e)
		}
	}
	m.picks = append(m.picks, picks)
	return nil
}

// isName reports whether an expression is one word, or a qualified name.
func isName(text string) bool {
	l := syntax.Lexer{Text: text}
	for l.Next().Kind != syntax.Symbol {
		if after := l.Next(); !after.Is(".") {
			return after.Kind == syntax.End
		}
	}
	return false
}
