package apply

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// Adopt stages the rows of a query that the store can run, without reading them.
//
// It is only a speed-up, and no second validator: it takes values that fit
// their fields as they are, and returns a count of -1 if any needs converting
// or refusing, which is then the validator's to do.
func (t *Target) Adopt(ctx context.Context, s *query.Changes, fields []catalog.Field) (staged Staged, count int64, err error) {
	columns := s.Rows.Refs()
	applies := make([]query.Expr, len(s.Branches))
	for i, b := range s.Branches {
		applies[i] = query.Test(query.And)
		if b.Tag != "" {
			applies[i] = query.Test(query.Equal, columns[s.Tag], query.Literal{Text: b.Tag, Type: columns[s.Tag].Type})
		}
	}
	rows, misfits := &query.Select{Columns: query.Pick(Position)}, []query.Expr{}
	share := shareOfRow(fields)
	for i, f := range fields {
		var cases []query.Expr
		for j, b := range s.Branches {
			var value query.Expr = query.Literal{Null: true, Type: f.Type}
			if at := b.Columns[i]; at >= 0 {
				given := unpadded(columns[at], f.Type)
				misfit, possible := misfit(given, f.Type)
				if s.Stored && columns[at].Type == f.Type {
					misfit = query.Test(query.Or)
				} else if !possible {
					return staged, -1, nil
				}
				value = query.Call{Op: query.Cast, Args: []query.Expr{given}, Type: f.Type}
				if !s.Stored && f.Type.MaxLength() > share {
					misfit = query.Test(query.Or, misfit, isLonger(given, query.Bytes, share))
				}
				misfits = append(misfits, query.Test(query.And, applies[j], misfit))
			}
			cases = append(cases, applies[j], value)
			if f.Required && !b.Delete {
				misfits = append(misfits, query.Test(query.And, applies[j], isNull(b.Columns[i], columns)))
			}
		}
		rows.Columns = append(rows.Columns, query.Column{Name: f.Column(), Expr: query.Apply(query.Case, cases...)})
	}
	staged = Staged{Relation: rows, Fields: fields, HasGone: s.RowID >= 0}
	if staged.HasGone {
		var deleting []query.Expr
		for j, b := range s.Branches {
			if b.Delete {
				deleting = append(deleting, applies[j])
			}
		}
		rows.Columns = append(rows.Columns,
			query.Column{Name: rowID.Name, Expr: columns[s.RowID]}, query.Column{Name: Gone.Name, Expr: query.Test(query.Or, deleting...)})
		staged.Fields = slices.Concat(catalog.SystemFields()[:1], fields)
	}
	raw := &query.Select{Columns: query.Pick(columns...), From: s.Rows, Where: query.Test(query.Or, applies...)}
	if rows.From, count, err = t.tx.Number(ctx, raw, Position); err != nil {
		return staged, 0, err
	}
	if found, err := store.Int(ctx, t.tx, query.Int(1), rows.From, query.Test(query.Or, misfits...)); err != nil || found > 0 {
		return staged, -1, err
	}
	return staged, count, nil
}

// unpadded drops the spaces at the end of a text that is for a CHAR, as the validator does.
func unpadded(value query.Ref, to catalog.Type) query.Expr {
	if to.Kind != catalog.Char || !value.Type.IsText() {
		return value
	}
	return query.Apply(query.TrimRight, value, query.Literal{Text: " ", Type: catalog.Type{Kind: catalog.Text}})
}

func isNull(at int, columns []query.Ref) query.Expr {
	if at < 0 {
		return query.Test(query.And)
	}
	return query.Test(query.IsNull, columns[at])
}

// shareOfRow is a length that no row passes its limit with, if none of its values is longer.
func shareOfRow(fields []catalog.Field) int {
	total, texts := 0, 0
	for _, f := range fields {
		if length := f.Type.MaxLength(); length > 0 {
			total, texts = total+length, texts+1
		}
	}
	if total <= catalog.MaxRowLength {
		return catalog.MaxRowLength
	}
	return catalog.MaxRowLength / texts
}

func isLonger(text query.Expr, measure query.Op, length int) query.Expr {
	return query.Test(query.Greater, query.Call{Op: measure, Args: []query.Expr{text}, Type: Position.Type}, query.Int(int64(length)))
}

// maxListed is the most members of an ENUM that a store is asked to look for.
const maxListed = 100

// isStranger returns the test for a text that is none of an ENUM's labels.
func isStranger(text query.Expr, labels []string) query.Expr {
	args := []query.Expr{text}
	for _, label := range labels {
		args = append(args, query.Literal{Text: label, Type: catalog.Type{Kind: catalog.Text}})
	}
	return query.Test(query.Not, query.Test(query.In, args...))
}

// misfit returns the test for a value that a type does not hold as it is, and
// false if there is none. A computed value may not be all that its type says,
// so only the store's own width is taken on trust.
func misfit(value query.Expr, to catalog.Type) (test query.Expr, possible bool) {
	from := value.ResultType()
	outside := func(low, high string, t catalog.Type) query.Expr {
		return query.Test(query.Not, query.Test(query.Between, value, query.Literal{Text: low, Type: t}, query.Literal{Text: high, Type: t}))
	}
	whole := catalog.Type{Kind: catalog.Decimal, Size: catalog.MaxPrecision}
	switch {
	case to.IsFreeText() && from.IsText():
		limit := to.MaxLength()
		return query.Test(query.And, isLonger(value, query.Bytes, limit), isLonger(value, query.Length, limit)), true // bytes need no counting
	case to.Kind == catalog.Enum && from.IsText():
		labels := to.Members.Labels()
		return isStranger(value, labels), len(labels) <= maxListed
	case to.Bits() > 0 && from.Bits() > 0 && to.Unsigned:
		return outside("0", strconv.FormatUint(^uint64(0)>>(64-to.Bits()), 10), whole), true
	case to.Bits() > 0 && from.Bits() > 0:
		high := int64(^uint64(0) >> (65 - to.Bits()))
		return outside(strconv.FormatInt(-high-1, 10), strconv.FormatInt(high, 10), whole), true
	case to.Unsigned && !from.Unsigned:
		return nil, false
	case to.Kind == catalog.Decimal && (from.Kind == catalog.Decimal || from.Bits() > 0) && from.Scale <= to.Scale:
		digits := to.Size - to.Scale
		if from.Kind == catalog.Decimal && from.Size-from.Scale <= digits {
			return query.Test(query.Or), true
		}
		high := strings.Repeat("9", digits) + "." + strings.Repeat("9", from.Scale)
		return outside("-0"+high, "0"+high, catalog.Type{Kind: catalog.Decimal, Size: catalog.MaxPrecision, Scale: from.Scale}), true
	case to.Kind == catalog.Double && from == to:
		return outside("-1.7976931348623157e308", "1.7976931348623157e308", to), true
	case to.Kind == catalog.Timestamp && from.IsTime() && from.Kind != catalog.Date && from.Scale <= to.Scale:
		return outside("1970-01-01 00:00:01", "2038-01-19 03:14:07", to), true
	case to.Kind == catalog.Date && from == to:
		return outside("1000-01-01", "9999-12-31", to), true
	case to.Kind == catalog.DateTime && from.Kind == to.Kind && from.Scale <= to.Scale:
		return outside("1000-01-01", "9999-12-31 23:59:59.999999", to), true
	}
	return query.Test(query.Or), from == to && isAlwaysValid(to)
}

// isAlwaysValid reports whether no query can make a store give a value of a type that a field of it would refuse.
func isAlwaysValid(t catalog.Type) bool {
	return t.IsBytes() || slices.Contains([]catalog.Kind{catalog.Boolean, catalog.JSON, catalog.Time, catalog.Year, catalog.Bit}, t.Kind)
}
