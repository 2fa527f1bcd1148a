package script

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Field spells a field for ADD COLUMN or MODIFY COLUMN. Was is zero for a new one.
func Field(was, f catalog.Field) string {
	return syntax.FormatField(f, was.Type.IsText()) + syntax.Unsetting(was, f)
}
