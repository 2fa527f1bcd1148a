package dml

import (
	"bytes"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/sqlfront/internal/session"
)

// IsZeroDate reports whether a text is 0000-00-00, with or without a time of zeros.
func IsZeroDate(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte("0000-00-00"))
	return found && len(bytes.Trim(rest, " 0:.")) == 0
}

// appendLiteral gives NULL for the zero date of a dump, which means that there is no date. In any other mode the validator refuses it.
func (v *valueList) appendLiteral(b *source.Block, f catalog.Field, text []byte) {
	if f.Required || !IsZeroDate(text) || !f.Type.IsTime() {
		b.AppendCell(text)
		return
	}
	if indexOf(v.zeroed, f) < 0 {
		if !session.Of(v.Ctx).TakesZeroDates() {
			b.AppendCell(text)
			return
		}
		v.zeroed = append(v.zeroed, f)
		v.warn(catalog.BadDate.Errorf("Prism has no zero date, so field %s has NULL in its place", f.Name))
	}
	b.AppendNull()
}
