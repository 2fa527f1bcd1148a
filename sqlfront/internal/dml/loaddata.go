package dml

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"golang.org/x/text/encoding/charmap"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// A fileLoad is LOAD DATA LOCAL. As in MySQL it passes over duplicates, unless
// told to replace; unlike MySQL it rejects a row that it would have to bend.
type fileLoad struct {
	clock   clock
	lines   lineReader
	columns sql.Schema // one for each of the file's fields
	fills   []fill     // one for each of the edit's fields
	read    []int      // the file's fields that SET reads
	row     sql.Row    // which has only those
}

// A fill is where a field gets its values: from a formula, or else from one of the file's fields.
type fill struct {
	field   catalog.Field
	formula *planner.Formula
	pick    int // or -1
	// respells is that of the field's type, which is too slow to ask for each cell.
	respells bool
}

// LoadData lowers LOAD DATA LOCAL. The file is fetched once the rows are read.
func (l Lowerer) LoadData(s *ast.Load, fetch job.Upload) (*job.Edit, error) {
	if !s.Local {
		return nil, catalog.Unsupported.Errorf("LOAD DATA reads only LOCAL files; for one on the server, use RUN DATA CHANGE … SOURCE FILE '…'")
	}
	table, err := l.namedTarget(s.Table)
	if err != nil {
		return nil, err
	}
	f := &fileLoad{clock: l.clock}
	fields, err := f.bind(l, table, s)
	if err != nil {
		return nil, err
	}
	if err := checkGiven(table, fields); err != nil {
		return nil, err
	}
	if err := f.lines.punctuate(s, session.Of(l.Ctx).Mode()); err != nil {
		return nil, err
	}
	decode, err := decoder(s.Charset)
	if err != nil {
		return nil, err
	}
	edit := l.newEdit(table, catalog.Insert, fields)
	if edit.Source, edit.Ignore = "LOAD DATA", l.warn; strings.TrimSpace(s.IgnoreOrReplace) == ast.ReplaceStr {
		replacing(edit)
	}
	var file io.ReadCloser
	edit.Rows.Next = func(b *source.Block) (err error) {
		if file == nil {
			if file, err = fetch(l.Ctx, s.Infile); err != nil {
				return err
			}
			f.lines.r = bufio.NewReaderSize(decode(file), 64<<10)
			if err := f.lines.skip(s.IgnoreNum); err != nil {
				return err
			}
		}
		return f.next(b)
	}
	edit.Rows.Close = func() (err error) {
		for _, fill := range f.fills {
			if fill.formula != nil {
				err = errors.Join(err, fill.formula.Close())
			}
		}
		if file != nil {
			err = errors.Join(err, file.Close())
		}
		return err
	}
	return edit, nil
}

func decoder(charset string) (func(io.Reader) io.Reader, error) {
	switch strings.ToLower(charset) {
	case "", "utf8", "utf8mb3", "utf8mb4", "ascii", "binary":
		return func(r io.Reader) io.Reader { return r }, nil
	case "latin1":
		return charmap.Windows1252.NewDecoder().Reader, nil
	}
	return nil, catalog.Unsupported.Errorf("LOAD DATA reads utf8mb4 and latin1; for %s, use RUN DATA CHANGE … OPTIONS (encoding = '…')", charset)
}

// bind works out which of the table's fields the statement sets, and from what.
func (f *fileLoad) bind(l Lowerer, table *catalog.Table, s *ast.Load) (fields []catalog.Field, err error) {
	names := s.Columns
	for i := 0; len(s.Columns) == 0 && i < len(table.Fields); i++ {
		names = append(names, ast.NewColIdent(table.Fields[i].Name))
	}
	set := func(name string, pick int) (int, error) {
		target, err := field(table, name)
		if indexOf(fields, target) < 0 {
			fields, f.fills = append(fields, target), append(f.fills, fill{field: target, pick: pick, respells: target.Type.Respells()})
		}
		return indexOf(fields, target), err
	}
	for i, name := range names {
		c := &sql.Column{Name: variableName(name.String()), Type: types.CreateLongText(sqltype.Collation), Nullable: true}
		if f.columns = append(f.columns, c); c.Name == name.String() {
			if _, err := set(c.Name, i); err != nil {
				return nil, err
			}
		}
	}
	for _, a := range s.SetExprs {
		i, err := set(a.Name.Name.String(), -1)
		if err != nil {
			return nil, err
		}
		e, err := l.clock.value(fields[i], a.Expr)
		if err != nil {
			return nil, err
		}
		e = tree.Substitute(e, func(e ast.Expr) ast.Expr {
			if c, ok := e.(*ast.ColName); ok && f.columns.IndexOfColName(variableName(c.Name.String())) >= 0 {
				return column("", variableName(c.Name.String()))
			}
			return nil
		})
		if f.fills[i].formula, err = l.Formula(l.Ctx, e, table.Name.Name, f.columns); err != nil {
			return nil, err
		}
	}
	f.row = make(sql.Row, len(f.columns))
	for i, c := range f.columns {
		if slices.ContainsFunc(f.fills, func(fill fill) bool { return fill.formula != nil && fill.formula.MayRead(c.Name) }) {
			f.read = append(f.read, i)
		}
	}
	return fields, nil
}

// variableName is the column that stands for a @variable of the file's.
func variableName(name string) string {
	if variable, ok := strings.CutPrefix(name, "@"); ok {
		return "variable " + variable
	}
	return name
}

func (f *fileLoad) next(b *source.Block) error {
	cells, err := f.lines.next()
	if err != nil {
		return err
	}
	var flaw error
	if len(cells) != len(f.columns) {
		flaw = catalog.FieldCount.Errorf("expected %d fields, found %d", len(f.columns), len(cells))
		cells = append(cells, make([][]byte, len(f.columns))...)[:len(f.columns)]
	}
	for _, i := range f.read {
		f.row[i] = nil
		if cells[i] != nil {
			f.row[i] = string(cells[i])
		}
	}
	for i := range f.fills {
		switch fill := &f.fills[i]; {
		case fill.formula != nil && flaw == nil:
			if err := f.compute(b, fill); err != nil {
				return err
			}
		case fill.pick < 0 || cells[fill.pick] == nil:
			b.AppendNull()
		case fill.respells:
			b.AppendCell(fill.field.Type.FromString(cells[fill.pick]))
		default:
			b.AppendCell(cells[fill.pick])
		}
	}
	return flaw
}

func (f *fileLoad) compute(b *source.Block, fill *fill) error {
	v, err := fill.formula.Eval(f.row)
	if err != nil {
		return err
	}
	return f.clock.append(b, fill.field, fill.formula.Type, v)
}

func (r *lineReader) skip(lines *ast.SQLVal) error {
	if lines == nil {
		return nil
	}
	n, err := strconv.Atoi(string(lines.Val))
	if err != nil {
		return catalog.Invalid.Errorf("IGNORE %s LINES: %w", lines.Val, err)
	}
	prefix := r.prefix
	for r.prefix = ""; n > 0 && err == nil; n-- {
		_, err = r.next()
	}
	r.prefix = prefix
	if err == nil && r.ended() && r.terminator == "\n" && bytes.ContainsRune(bytes.TrimRight(r.text, "\r"), '\r') {
		return catalog.BadSource.Errorf(`the file's lines end with a carriage return alone, so all of it would be ignored; add LINES TERMINATED BY '\r'`)
	}
	return err
}
