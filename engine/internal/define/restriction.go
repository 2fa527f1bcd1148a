package define

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/read"
)

// Restrict gives a table a row policy or a mask, of which the actor is the author. Its accounts need
// only their names. It returns a warning for each task that will no longer read all of the table.
func (h Handle) Restrict(ctx context.Context, given catalog.TableRestriction, replace bool) (warnings []error, err error) {
	old, err := h.tx.Locked(ctx, given.Table, catalog.MayShare)
	if err != nil {
		return nil, err
	}
	r, err := h.resolve(old, given)
	if err != nil {
		return nil, err
	}
	at := old.Restrictions.Index(r.Kind, r.Name)
	if at >= 0 && !replace {
		return nil, catalog.RuleExists.Errorf("table %s already has %s; use CREATE OR REPLACE", old.Name.Name, r)
	}
	for i, other := range old.Restrictions {
		if i != at && r.Kind == catalog.Mask && other.Field == r.Field {
			return nil, catalog.RuleExists.Errorf("field %s already has %s, and a field has only one; tell users apart with HAS_ROLE", given.FieldName, other)
		}
	}
	table, err := h.withRestriction(ctx, old, at, r)
	if err != nil {
		return nil, err
	}
	return h.narrowedTasks(table, old), h.saveRestrictions(table, old)
}

// resolve finds the field and the accounts that a restriction names.
func (h Handle) resolve(table *catalog.Table, given catalog.TableRestriction) (r catalog.Restriction, err error) {
	r = given.Restriction
	r.Author = h.tx.Actor().Identity()
	if table.Session != 0 {
		return r, catalog.Unsupported.Errorf("only its own session reads a temporary table, which therefore has no row policy or mask")
	}
	if err := catalog.CheckSQLName(strings.ToLower(string(r.Kind)), r.Name); err != nil {
		return r, err
	}
	if r.To, err = h.identify(r.To); err != nil {
		return r, err
	}
	if r.Except, err = h.identify(r.Except); err != nil || r.Kind != catalog.Mask {
		return r, err
	}
	f, err := table.Field(given.FieldName)
	if f.IsSystem() {
		return r, catalog.Invalid.Errorf("%s is Prism's own field, and cannot be masked", f.Name)
	}
	r.Field = f.ID
	return r, err
}

func (h Handle) identify(named []catalog.Identity) (accounts []catalog.Identity, err error) {
	for _, name := range catalog.Names(named) {
		account, err := h.tx.Identify(name)
		if err != nil {
			return nil, err
		}
		accounts = append(accounts, account)
	}
	return accounts, nil
}

// withRestriction returns a table with a restriction in the place of another or, for -1, after the rest.
func (h Handle) withRestriction(ctx context.Context, old *catalog.Table, at int, r catalog.Restriction) (*catalog.Table, error) {
	compiled, err := read.Compile(ctx, h.tx, old, r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r, err)
	}
	r.Referents = compiled.Referents
	table := old.Clone()
	table.Restrictions = slices.Clone(old.Restrictions)
	if at < 0 {
		table.Restrictions = append(table.Restrictions, r)
	} else {
		table.Restrictions[at] = r
	}
	return table, nil
}

// DropRestriction removes a row policy or a mask.
func (h Handle) DropRestriction(ctx context.Context, name catalog.Name, kind catalog.RestrictionKind, restriction string) error {
	old, at, err := h.lockRestriction(ctx, name, kind, restriction)
	if err != nil {
		return err
	}
	table := old.Clone()
	table.Restrictions = slices.Delete(slices.Clone(old.Restrictions), at, at+1)
	return h.saveRestrictions(table, old)
}

// SetRestrictionAuthor has a row policy or a mask read with the rights of another of its table's owners.
func (h Handle) SetRestrictionAuthor(ctx context.Context, name catalog.Name, kind catalog.RestrictionKind, restriction, author string) error {
	if err := h.tx.RequireAdmin("setting an author"); err != nil {
		return err
	}
	old, at, err := h.lockRestriction(ctx, name, kind, restriction)
	if err != nil {
		return err
	}
	r := old.Restrictions[at]
	if r.Author, err = h.tx.Identify(author); err != nil {
		return err
	}
	table, err := h.withRestriction(ctx, old, at, r)
	if err != nil {
		return err
	}
	return h.saveRestrictions(table, old)
}

func (h Handle) lockRestriction(ctx context.Context, name catalog.Name, kind catalog.RestrictionKind, restriction string) (*catalog.Table, int, error) {
	table, err := h.tx.Locked(ctx, name, catalog.MayShare)
	if err != nil {
		return nil, 0, err
	}
	at := table.Restrictions.Index(kind, restriction)
	if at < 0 {
		return nil, 0, catalog.NoRule.Errorf("table %s has no %s", table.Name.Name, catalog.Restriction{Kind: kind, Name: restriction})
	}
	return table, at, nil
}

func (h Handle) saveRestrictions(table, old *catalog.Table) error {
	return save(h.tx, table, func() error {
		if err := h.tx.RequireRights(table.Name, catalog.MayShare); err != nil {
			return err
		}
		return h.spareTasks(table, old)
	})
}

// spareTasks refuses restrictions that would bind the editor of a task which changes or publishes their table.
func (h Handle) spareTasks(table, old *catalog.Table) error {
	var stopped, editors []string
	for _, task := range h.tx.Definitions().Tasks.Sorted() {
		c := &task.Change
		needsEditor := c.Target.Key() == table.Name.Key() || c.Operation == catalog.Publish && c.Published().Key() == table.Name.Key()
		if needsEditor && comesToBind(h.tx.AsEditor(task), table, old) {
			stopped, editors = append(stopped, "task "+task.Name.String()), append(editors, "'"+strings.ReplaceAll(task.Editor, "'", "''")+"'")
		}
	}
	if len(stopped) == 0 {
		return nil
	}
	slices.Sort(editors)
	return catalog.WrongState.Errorf("this would stop %s, since a user whom a row policy or a mask binds cannot change %s; add EXCEPT %s",
		strings.Join(stopped, " and "), table.Name.Name, strings.Join(slices.Compact(editors), ", "))
}

func (h Handle) narrowedTasks(table, old *catalog.Table) (warnings []error) {
	for _, task := range h.tx.Definitions().Tasks.Sorted() {
		reads := slices.ContainsFunc(task.Reads, func(name catalog.Name) bool { return name.Key() == table.Name.Key() })
		if reads && comesToBind(h.tx.AsEditor(task), table, old) {
			warnings = append(warnings, catalog.WrongState.Errorf("%s runs as '%s', and will read only what that user sees of %s", h.tx.Mention(task), task.Editor, table.Name.Name))
		}
	}
	return warnings
}

func comesToBind(user *access.Tx, table, old *catalog.Table) bool {
	return user.BondUnder(table).Binds() && !user.BondUnder(old).Binds()
}
