package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/internal/value"
)

// Fetched is rows from a connection, copied into a transaction so that its
// queries can use them. They last until it next changes a table, or ends.
type Fetched struct {
	Fields []catalog.Field
	Rows   query.Relation // nil where only the fields were asked for
	Count  int64
}

// CheckFetch reports whether the user may read from a connection.
func (t *Tx) CheckFetch(connection string) error {
	if _, err := t.connection(connection); err != nil {
		return err
	}
	return t.CheckRead(connectionName(connection))
}

// Fetch runs a query expression on a connection.
func (t *Tx) Fetch(ctx context.Context, resolver Resolver, connection, expression string, fieldsOnly bool) (*Fetched, error) {
	if err := t.CheckFetch(connection); err != nil {
		return nil, err
	}
	if strings.TrimSpace(expression) == "" {
		return nil, catalog.Syntax.Errorf("a query expression cannot be empty")
	}
	from := catalog.Source{Kind: catalog.ConnectionSource, Connection: connection, Selector: catalog.ByQuery, Text: expression}
	fetched, err := (&input{Request: &Request{Change: catalog.Change{Source: from}, Resolver: resolver}, tx: t, fieldsOnly: fieldsOnly}).stage(ctx)
	if err == nil && fieldsOnly {
		fetched.Rows = nil
	}
	return fetched, err
}

// stage reads the input into its transaction, and closes it. No row may be bad.
func (in *input) stage(ctx context.Context) (*Fetched, error) {
	defer in.close()
	in.typed = true
	rows, err := in.open(ctx, nil, nil)
	if err = cmp.Or(err, in.tx.Open(ctx)); err != nil {
		return nil, err
	}
	connection := in.Change.Source.Connection
	plan := validate.Plan{Source: rows, Fields: slices.Clone(rows.Fields), Notation: in.notation(), Reject: func(r catalog.Reject) error {
		return r.Code.Errorf("connection %s: %s: %s", connection, place(r.File, r.Line), r.Message)
	}}
	untyped := in.Change.Source.IsFiles() && slices.ContainsFunc(rows.Fields, func(f catalog.SourceField) bool { return f.Type.Kind == "" })
	if untyped {
		if err := guess(ctx, rows, plan.Fields, plan.Notation); err != nil {
			return nil, err
		}
	}
	fetched, names := &Fetched{}, map[string]bool{}
	for i, from := range plan.Fields {
		if names[strings.ToLower(from.Name)] {
			return nil, catalog.FieldExists.Errorf("connection %s: there are two columns named %s; give one an alias", connection, from.Name)
		}
		f := catalog.Field{ID: i + 1, Name: from.Name, Type: from.InputType()}
		fetched.Fields, plan.Inputs = append(fetched.Fields, f), append(plan.Inputs, validate.Input{Target: f, Source: i})
		names[strings.ToLower(from.Name)] = true
	}
	l := &load{tx: in.tx}
	if l.validator, err = validate.New(plan); err != nil {
		return nil, err
	}
	defer l.validator.Close()
	if untyped {
		if err := l.validator.Settle(ctx); err != nil {
			return nil, err
		}
	}
	staged, n, err := l.stage(ctx)
	fetched.Rows, fetched.Count = staged.Relation, n
	return fetched, err
}

// guess gives a type to each field that has none. A query has no FIELDS to
// settle one that can be read in two ways, so that stays text.
func guess(ctx context.Context, rows *source.Source, fields []catalog.SourceField, n value.Notation) error {
	guesses := make([]*value.Guess, len(fields))
	for i, f := range fields {
		if f.Type.Kind == "" {
			guesses[i] = value.NewGuess(n.Of(rows))
		}
	}
	err := eachBlock(ctx, rows, func(b *source.Block) {
		for i, cell := range b.Cells {
			if g := guesses[i%b.Width]; g != nil && !cell.IsNull() {
				g.Add(b.Bytes(cell))
			}
		}
	})
	for i, g := range guesses {
		if f := &fields[i]; g != nil {
			var doubt error
			if f.Type, f.Format, _, doubt = g.Result(f.Name); doubt != nil {
				f.Type = catalog.Type{Kind: catalog.Text}
			}
		}
	}
	return err
}
