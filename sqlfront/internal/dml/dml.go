// Package dml lowers each SQL statement that changes rows to one shape, an
// job.Edit: the new values of rows, and which stored row each one changes.
// It writes nothing itself.
package dml

import (
	"cmp"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// rowID is how a query names the row that it changes.
const rowID = "WPA_RowID"

// maxWarnings is how many of a statement's warnings are kept.
const maxWarnings = 1024

// A Lowerer lowers one statement.
type Lowerer struct {
	planner.Planner
	// Ctx is from session.Fork.
	Ctx *sql.Context

	lock  func(catalog.Name) error
	clock clock
}

// New returns a Lowerer. Unless lock is nil, it is called with the target before any row is read.
func New(p planner.Planner, fork *sql.Context, lock func(catalog.Name) error) (Lowerer, error) {
	zone, err := functions.Zone(fork)
	if err != nil {
		return Lowerer{}, err
	}
	return Lowerer{Planner: p, Ctx: fork, lock: lock, clock: clock{fork, fork.QueryTime().In(zone)}}, nil
}

func (l Lowerer) name(table ast.TableName) (catalog.Name, error) {
	name := catalog.Name{Database: cmp.Or(table.DbQualifier.String(), l.Ctx.GetCurrentDatabase()), Name: table.Name.String()}
	if name.Database == "" {
		return name, catalog.NoDatabaseSelected.Errorf("No database selected")
	}
	return name, nil
}

func (l Lowerer) find(name catalog.Name) (*catalog.Table, error) {
	s := session.Of(l.Ctx)
	if view := s.Tx.Catalog().View(s.Resolve(name)); view != nil {
		return nil, catalog.ReadOnly.Errorf("%s is a saved SELECT, and has no rows of its own to change", name.Name)
	}
	return s.Tx.Catalog().Table(l.Ctx, s.Resolve(name))
}

// target locks a table, and returns it as it then is.
func (l Lowerer) target(name catalog.Name) (*catalog.Table, error) {
	if _, err := l.find(name); err != nil { // so that nobody waits for a table that is not theirs to see
		return nil, err
	}
	if l.lock != nil {
		if err := l.lock(session.Of(l.Ctx).Resolve(name)); err != nil {
			return nil, err
		}
	}
	table, err := l.find(name)
	if err != nil {
		return nil, err
	}
	return table, table.CheckWritable()
}

func (l Lowerer) namedTarget(table ast.TableName) (*catalog.Table, error) {
	name, err := l.name(table)
	if err != nil {
		return nil, err
	}
	return l.target(name)
}

func (l Lowerer) newEdit(table *catalog.Table, operation catalog.Operation, fields []catalog.Field) *job.Edit {
	e := &job.Edit{Table: table.Name, Operation: operation, Source: "SQL", Now: l.clock.now, Fields: fields, Rows: &source.Stream{}}
	e.Compile, e.KeepsZero = l.CompileDefault, sql.LoadSqlMode(l.Ctx).ModeEnabled(sql.NoAutoValueOnZero)
	e.Needs = (&catalog.Change{Operation: operation}).Needs()
	for _, f := range fields {
		e.Rows.Fields = append(e.Rows.Fields, catalog.SourceField{Name: f.Name})
	}
	if operation != catalog.Insert && operation != catalog.ReplaceRows {
		e.Rows.Fields = append(e.Rows.Fields, catalog.SourceField{Name: rowID}, catalog.SourceField{Name: "Delete"})
	}
	return e
}

// replacing makes an insert take the place of the rows whose keys it has.
func replacing(e *job.Edit) {
	e.Operation, e.Needs = catalog.ReplaceRows, e.Needs|catalog.MayDelete
}

func (l Lowerer) warn(problem error) {
	if l.Ctx.WarningCount() < maxWarnings {
		err := sqlerr.Of(problem)
		l.Ctx.Warn(err.Num, "%s", err.Message)
	}
}

// field finds a field that a statement may set.
func field(table *catalog.Table, name string) (catalog.Field, error) {
	f, err := table.Field(name)
	switch {
	case err != nil:
		return f, catalog.NoField.Errorf("Unknown column '%s' in table %s", name, table.Name.Name)
	case f.IsSystem():
		return f, catalog.ReadOnly.Errorf("%s is Prism's own field, and is read-only", f.Name)
	}
	return f, nil
}

func indexOf(fields []catalog.Field, f catalog.Field) int {
	return slices.IndexFunc(fields, func(g catalog.Field) bool { return g.ID == f.ID })
}

// listed finds the fields that an insert names, which is all if it names none.
func listed(table *catalog.Table, names []string) (fields []catalog.Field, err error) {
	if len(names) == 0 {
		return table.Fields, nil
	}
	for _, name := range names {
		f, err := field(table, name)
		if err != nil {
			return nil, err
		}
		if indexOf(fields, f) >= 0 {
			return nil, sqlerr.New(1110, "42000", "Column '%s' specified twice", f.Name)
		}
		fields = append(fields, f)
	}
	return fields, checkGiven(table, fields)
}

// value returns e, or the field's default if that is what e says.
func (c clock) value(f catalog.Field, e ast.Expr) (ast.Expr, error) {
	if _, ok := e.(*ast.Default); ok {
		return c.defaultOf(f)
	}
	if now, ok := c.present(f, e); ok {
		return now, nil
	}
	return forField(f, c.asSent(f, e)), nil
}

// forField makes a number of a constant such as 0x31 or b'1' that is given for a field of numbers.
func forField(f catalog.Field, e ast.Expr) ast.Expr {
	v, ok := e.(*ast.SQLVal)
	if !ok || v.Type != ast.HexNum && v.Type != ast.HexVal && v.Type != ast.BitVal || !f.Type.IsNumber() && f.Type.Kind != catalog.Boolean {
		return e
	}
	if digits, ok := spellBytes(v, f.Type); ok {
		return ast.NewIntVal(digits)
	}
	return e
}

func errValueCount(row int) error {
	return catalog.ValueCount.Errorf("Column count doesn't match value count at row %d", row)
}

func column(table, name string) *ast.ColName {
	return &ast.ColName{Qualifier: ast.TableName{Name: ast.NewTableIdent(table)}, Name: ast.NewColIdent(name)}
}
