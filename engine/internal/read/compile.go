package read

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/job"
)

// A Planner is the SQL layer's part in compiling a restriction. It reads with the rights of tx.
type Planner func(ctx context.Context, tx *access.Tx, c job.Compilation) (*job.Compiled, error)

// Compile gives the meaning of a restriction, with what that rests on. It is for txn.DB.
func (plan Planner) Compile(ctx context.Context, in *txn.Tx, c job.Compilation) (*job.Compiled, error) {
	if slices.Contains(c.Within, c.Table.ID) {
		return nil, catalog.Invalid.Errorf("%s is looked up by the tables that it looks up", c.Table.Name.Name)
	}
	tx := access.Compiling(in, c)
	if tx.RequireRights(c.Table.Name, catalog.MayShare) != nil {
		return nil, catalog.Denied.Errorf("its author '%s' no longer owns the table", c.Author.Name)
	}
	compiled, err := plan(ctx, tx, c)
	for _, r := range tx.Reads() { // which tell more than the planner's failure
		if r.Connection() != "" {
			return nil, catalog.Unsupported.Errorf("it cannot read from a connection; load those rows into a table, and look that up")
		}
	}
	if err != nil {
		return nil, err
	}
	if compiled.Referents, err = referents(tx, compiled.Words); err != nil {
		return nil, err
	}
	if c.Kind == catalog.Mask {
		compiled.Expr, err = maskValue(c, compiled)
	}
	return compiled, err
}

// referents lists, in a fixed order, what a transaction has found under the names in an expression.
// It has each field that one of the words could mean, since a name that one table loses may be found in another.
func referents(tx *access.Tx, words []string) (all []catalog.Referent, err error) {
	for _, r := range tx.Reads() {
		switch {
		case !r.Allowed:
			return nil, catalog.Denied.Errorf("its author may not read %s", r.Name)
		case r.Role != "":
			role, err := tx.Identify(r.Role)
			if a := tx.Accounts()[r.Role]; err != nil || a != nil && !a.IsRole {
				return nil, catalog.NoAccount.Errorf("there is no role '%s'", r.Role)
			}
			all = append(all, catalog.Referent{ID: role.ID, Text: role.Name})
		case r.View != nil:
			all = append(all, catalog.Referent{ID: r.View.ID, Text: r.View.Select})
		case r.Table != nil:
			all = append(all, referentsIn(r, words)...)
		}
	}
	slices.SortFunc(all, func(a, b catalog.Referent) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Field, b.Field), strings.Compare(a.Text, b.Text))
	})
	return slices.Compact(all), nil
}

func referentsIn(r access.Read, words []string) []catalog.Referent {
	found := []catalog.Referent{{ID: r.Table.ID, Text: r.Hidden}}
	for _, f := range r.Table.AllFields() {
		if name := strings.ToLower(f.Name); !r.Indirect && slices.Contains(words, name) {
			found = append(found, catalog.Referent{ID: r.Table.ID, Field: f.ID, Text: name, Collation: f.Type.Collation, Members: f.Type.Members})
		}
	}
	return found
}

// maskValue gives a mask's value the type of its field.
func maskValue(c job.Compilation, compiled *job.Compiled) (query.Expr, error) {
	f, exists := c.Table.FieldByID(c.Field)
	if !exists {
		return nil, catalog.NoField.Errorf("its field is gone")
	}
	constant, isConstant := compiled.Expr.(query.Literal)
	switch {
	case isConstant && constant.Null:
		return query.Literal{Null: true, Type: f.Type}, nil
	case isConstant:
		respell := f.Type.FromString
		if constant.Type.IsNumber() || constant.Type.Kind == catalog.Boolean {
			respell = f.Type.FromNumber
		}
		v, err := validate.One(f.Type, string(respell([]byte(constant.Text))), time.UTC)
		if err != nil {
			return nil, catalog.BadValue.Errorf("field %s is %s: %s", f.Name, f.Type, err.Error())
		}
		if v.Nulls[0] {
			return query.Literal{Null: true, Type: f.Type}, nil
		}
		return query.Literal{Text: string(v.Format(nil, 0)), Type: f.Type}, nil
	case !isAlike(f.Type, compiled.Type):
		return nil, catalog.Invalid.Errorf("field %s is %s, and the value is %s; a mask keeps its field's type, so use CAST or NULL", f.Name, f.Type, cmp.Or(compiled.Type.Kind, catalog.Text))
	}
	return query.Call{Op: query.Cast, Args: []query.Expr{compiled.Expr}, Type: f.Type}, nil
}

func isAlike(field, value catalog.Type) bool {
	family := func(t catalog.Type) catalog.Kind {
		switch {
		case t.IsNumber(), t.Kind == catalog.Boolean:
			return catalog.Decimal
		case t.IsTime():
			return catalog.DateTime
		case t.IsText(), t.Kind == catalog.Instance, t.Kind == "":
			return catalog.Text
		}
		return t.Kind
	}
	if field.Members != "" { // of which a computed text need not be one
		return field == value
	}
	return family(field) == family(value)
}

// Compile gives the meaning of a restriction that is being saved, or that has been, for the actor.
func Compile(ctx context.Context, tx *access.Tx, table *catalog.Table, r catalog.Restriction) (*job.Compiled, error) {
	if tx.DB.CompileRestriction == nil {
		return nil, catalog.Internal.Errorf("internal error: nothing can compute %s", r)
	}
	return tx.DB.CompileRestriction(ctx, tx.Tx, tx.Compilation(table, r))
}

// compileSaved fails for a restriction whose names no longer mean what they did.
func (g Gate) compileSaved(ctx context.Context, table *catalog.Table, r catalog.Restriction) (query.Expr, error) {
	compiled, err := Compile(ctx, g.tx, table, r)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(compiled.Referents, r.Referents, catalog.Referent.StillMeans) {
		return nil, catalog.WrongState.Errorf("a table, field, view or role that it names is not the same as when it was saved")
	}
	return compiled.Expr, nil
}

// CheckRestriction reports why one of a table's policies or masks no longer works.
// The cause may name what that looks up, and so is for the table's owners.
func (g Gate) CheckRestriction(ctx context.Context, table *catalog.Table, r catalog.Restriction) error {
	if err := g.tx.Open(ctx); err != nil {
		return err
	}
	_, err := g.compileSaved(ctx, table, r)
	return err
}
