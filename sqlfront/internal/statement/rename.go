package statement

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) rename(s syntax.Rename) (result, error) {
	return x.define(func() error {
		var names []catalog.Name
		for _, m := range s.Moves {
			names = append(names, x.Resolve(m.From), m.To)
		}
		if err := x.lockVisible(names); err != nil {
			return err
		}
		return x.renaming(names, func() error {
			for _, m := range s.Moves {
				if err := x.move(m); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// lockVisible locks some names in their proper order, but for those of tables that do not exist for the user.
func (x *execution) lockVisible(names []catalog.Name) error {
	return x.Tx.Lock(x.ctx, slices.DeleteFunc(slices.Clone(names), func(name catalog.Name) bool {
		return x.Tx.AllDefinitions().HasTable(name) && !x.Tx.Catalog().HasTable(name)
	})...)
}

func (x *execution) move(m catalog.Move) error {
	m.From = x.Resolve(m.From)
	if view := x.Tx.Catalog().View(m.From); view != nil {
		return x.Tx.Define().MoveView(x.ctx, m.From, syntax.RenamedView(view, m.To))
	}
	return x.Tx.Define().MoveTable(x.ctx, m)
}

// altering makes the change that an edit of a table asks for, and fails if that breaks a dependent.
func (x *execution) altering(name catalog.Name, edit syntax.Edit, change func() error) error {
	if err := x.Tx.Lock(x.ctx, name); err != nil {
		return err
	}
	old, err := x.Tx.Catalog().Table(x.ctx, name)
	if err != nil {
		return err
	}
	if trial := old.Clone(); edit(trial) == nil && (trial.Name != old.Name || len(trial.Renames(old)) > 0) {
		return x.renaming([]catalog.Name{name}, change)
	}
	return x.sparing([]catalog.Name{name}, change)
}
