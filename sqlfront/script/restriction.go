package script

import (
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// ParseRestriction reads the definition of a row policy or a mask.
func ParseRestriction(text string) (catalog.TableRestriction, error) {
	s, err := parseAs[syntax.CreateRestriction](text, "a row policy or a mask")
	return s.TableRestriction, err
}

// Restriction spells the statement that makes a row policy or a mask, from the word after CREATE.
func Restriction(r catalog.TableRestriction) string {
	return strings.TrimPrefix(syntax.FormatRestriction(r), "CREATE ")
}
