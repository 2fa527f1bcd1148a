package catalog

import (
	"slices"
	"strings"
)

// A Collation says which texts are equal, and how they sort. It has MySQL's
// name, and MySQL's meaning.
type Collation string

// ByBytes is the default, in which texts are equal only if their bytes are.
const ByBytes Collation = ""

// bytesName is MySQL's name for ByBytes.
const bytesName = "utf8mb4_0900_bin"

// collations is those besides ByBytes. The first of each character set is its default in MySQL.
var collations = []Collation{
	"utf8mb4_0900_ai_ci", "utf8mb4_0900_as_ci", "utf8mb4_general_ci", "utf8mb4_unicode_ci", "utf8mb4_unicode_520_ci", "utf8mb4_bin",
	"utf8mb3_general_ci", "utf8mb3_unicode_ci", "utf8mb3_unicode_520_ci", "utf8mb3_bin",
	"latin1_swedish_ci", "latin1_bin",
	"ascii_general_ci", "ascii_bin",
}

// Collations lists those that a field may have, besides ByBytes.
func Collations() []Collation { return slices.Clone(collations) }

// CollationNamed finds a collation by any of its names in MySQL.
func CollationNamed(name string) (Collation, error) {
	spelled := strings.ToLower(name)
	if rest, ok := strings.CutPrefix(spelled, "utf8_"); ok {
		spelled = "utf8mb3_" + rest
	}
	if spelled == bytesName || spelled == "binary" {
		return ByBytes, nil
	}
	if c := Collation(spelled); slices.Contains(collations, c) {
		return c, nil
	}
	return ByBytes, Unsupported.Errorf("Prism does not have the collation %.64s; use utf8mb4_0900_ai_ci to ignore case and accents, "+
		"utf8mb4_0900_as_ci to ignore only case, or %s to compare bytes", name, bytesName)
}

// DefaultCollation is the one that MySQL gives a character set.
func DefaultCollation(characterSet string) (Collation, error) {
	set := strings.ToLower(characterSet)
	switch set {
	case "binary":
		return ByBytes, nil
	case "utf8":
		set = "utf8mb3"
	}
	if i := slices.IndexFunc(collations, func(c Collation) bool { return c.CharacterSet() == set }); i >= 0 {
		return collations[i], nil
	}
	return ByBytes, Unsupported.Errorf("Prism has no collation of the character set %.64s; use utf8mb4, which has all of its characters", characterSet)
}

// String is the name in MySQL.
func (c Collation) String() string {
	if c == ByBytes {
		return bytesName
	}
	return string(c)
}

// CharacterSet names the one that the collation belongs to. Text is stored as Unicode whichever that is.
func (c Collation) CharacterSet() string {
	set, _, _ := strings.Cut(c.String(), "_")
	return set
}

// Binary is the collation of the same character set that MySQL's attribute BINARY stands for.
func (c Collation) Binary() Collation { return Collation(c.CharacterSet() + "_bin") }

// IgnoresCase reports whether a capital equals its small letter.
func (c Collation) IgnoresCase() bool { return strings.HasSuffix(string(c), "_ci") }

// PadsSpace reports whether the spaces at the end of a text count for nothing.
func (c Collation) PadsSpace() bool { return !strings.Contains(c.String(), "_0900_") }
