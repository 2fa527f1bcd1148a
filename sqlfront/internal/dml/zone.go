package dml

import (
	"cmp"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// The engine reads a time in the session's zone, unless it names another. An
// instant that is for a TIMESTAMP field names UTC, since the hour that clocks
// repeat in autumn could not otherwise be told from the one before it.
const inUTC = "+00:00"

// A clock is a statement's time, in its session's time zone.
type clock struct {
	ctx *sql.Context
	now time.Time
}

// spell writes a value of type t, which is not NULL, for a field.
func (c clock) spell(dst []byte, f catalog.Field, t sql.Type, value functions.Value) ([]byte, error) {
	if double, ok := value.(float64); ok {
		value = doubleFor(f.Type, double)
	}
	at, isTime := value.(time.Time)
	switch {
	case !isTime || !types.IsTimestampType(t):
		return sqltype.AppendFor(c.ctx, dst, f.Type, t, value)
	case f.Type.Kind != catalog.Timestamp:
		return sqltype.AppendFor(c.ctx, dst, f.Type, t, catalog.WallClock(at, c.now.Location()))
	}
	dst, err := sqltype.AppendText(c.ctx, dst, t, at)
	return append(dst, inUTC...), err
}

// append adds a value of type t, which is for a field, to the record being built.
func (c clock) append(b *source.Block, f catalog.Field, t sql.Type, value functions.Value) error {
	if value == nil {
		b.AppendNull()
		return nil
	}
	text, err := c.spell(b.Text[len(b.Text):], f, t, value)
	b.AppendCell(text)
	return err
}

// copies reports whether the store may give fields the values of some columns as they are. A column of -1 is NULL.
func (c clock) copies(fields []catalog.Field, schema sql.Schema, columns []int) bool {
	for i, column := range columns {
		if column >= 0 && !c.copiesValue(fields[i], schema[column].Type) {
			return false
		}
	}
	return true
}

// copiesValue reports whether a value of type t needs no change of zone to become a field's.
func (c clock) copiesValue(f catalog.Field, t sql.Type) bool {
	return c.now.Location() == time.UTC || (f.Type.Kind == catalog.Timestamp) == types.IsTimestampType(t)
}

// stored is a constant for a value of type t, which is spelled as it is stored.
func (c clock) stored(t catalog.Type, text string) ast.Expr {
	if t.Kind == catalog.Timestamp && c.now.Location() != time.UTC {
		text += inUTC
	}
	return constantOf(t, text)
}

// present returns the instant that e stands for, if it is a NOW() that is given for a TIMESTAMP field.
func (c clock) present(f catalog.Field, e ast.Expr) (ast.Expr, bool) {
	call, ok := e.(*ast.FuncExpr)
	if !ok || f.Type.Kind != catalog.Timestamp || c.now.Location() == time.UTC || !call.Name.EqualString("now") && !call.Name.EqualString("current_timestamp") {
		return nil, false
	}
	digits := slices.Index([]string{"0", "1", "2", "3", "4", "5", "6"}, cmp.Or(ast.String(call.Exprs), "0"))
	if digits < 0 {
		return nil, false
	}
	t := catalog.Type{Kind: catalog.Timestamp, Scale: digits}
	return c.stored(t, t.Spell(c.now)), true
}
