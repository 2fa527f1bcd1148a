package query

import "github.com/prism/prism/catalog"

// A store compares texts by their bytes, whatever their types say. To compare
// them in a collation, a query compares what the functions here make of them.

// SortKey is a value that is equal, and sorts, as another does in a collation.
func SortKey(c catalog.Collation, value Expr) Expr {
	if c == catalog.ByBytes {
		return value
	}
	return Call{Op: CollationKey, Args: []Expr{value}, Type: text, Collation: c}
}

// Identity is a SortKey that is only tested for equality, which may be had more cheaply.
func Identity(c catalog.Collation, value Expr) Expr {
	if c != catalog.ByBytes && !c.IgnoresCase() {
		return Call{Op: Unpadded, Args: []Expr{value}, Type: text}
	}
	return SortKey(c, value)
}

// Folded is a text as LIKE compares it in a collation.
func Folded(c catalog.Collation, value Expr) Expr {
	if !c.IgnoresCase() {
		return value
	}
	return Call{Op: Fold, Args: []Expr{value}, Type: text, Collation: c}
}

// SortKey is the column's, in its own collation.
func (e Ref) SortKey() Expr { return SortKey(e.Type.Collation, e) }

// Identity is the column's, in its own collation.
func (e Ref) Identity() Expr { return Identity(e.Type.Collation, e) }
