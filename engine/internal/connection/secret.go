package connection

import (
	"slices"

	"github.com/prism/prism/catalog"
)

// HasOption reports, to an administrator, whether a connection has an option with a value, which may be a secret.
func (h Handle) HasOption(name string, option catalog.Option) (bool, error) {
	if err := h.tx.RequireAdmin("comparing secrets"); err != nil {
		return false, err
	}
	s, err := Service(h.tx, name, catalog.MayUse)
	if err != nil {
		return false, err
	}
	c, err := s.Alter(nil)
	return slices.Contains(c.Options, option), err
}
