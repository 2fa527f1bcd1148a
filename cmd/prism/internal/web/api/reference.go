package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/prism/prism/catalog"
)

// A reference names a thing, or one of a set of choices.
type reference struct {
	ID         string `json:"id,omitempty"`
	Descriptor string `json:"descriptor,omitempty"`
}

func choice(set, name string) reference { return reference{set + "=" + name, name} }

// chosen returns the name of a choice, as it was sent. In a schema that was
// taken from a Workday tenant the id is that tenant's, and the descriptor tells.
func (r reference) chosen() string {
	if _, name, ok := strings.Cut(r.ID, "="); ok {
		return name
	}
	return cmp.Or(r.Descriptor, r.ID)
}

// fold makes the spellings of one choice equal.
func fold(name string) string { return catalog.Simplify(strings.ReplaceAll(name, "-", "")) }

// idOf derives an id from API names, which never change, so that it also outlasts a restore.
func idOf(kind string, name catalog.Name) string {
	sum := sha256.Sum256([]byte(kind + " " + name.Key()))
	return hex.EncodeToString(sum[:16])
}
