package validate

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// A Finding is what Infer has to say of a field, beside its type.
type Finding struct {
	job.Finding
	// Doubt says why the field, which is left as TEXT, could be read in two ways.
	Doubt error
	// Misleads is set for TEXT that SQL would misread as numbers or dates.
	Misleads bool
}

// Infer reads a whole source, and gives a type to each of its fields that has
// none in fields. A type that the file itself gives stays if it takes every cell.
func Infer(ctx context.Context, rows *source.Source, fields []catalog.SourceField, n value.Notation) ([]Finding, error) {
	findings := make([]Finding, len(fields))
	g := newGuesser(rows, n)
	checks := make([]*typeCheck, len(fields))
	for i, f := range fields {
		err := rows.Gaps[i]
		switch {
		case err != nil:
		case f.Type.Kind == "":
			_, err = g.add(i)
		case f.Loose && !f.Type.IsText():
			checks[i], err = newTypeCheck(f.Type, n)
		}
		if err != nil {
			return nil, err
		}
	}
	err := g.read(ctx, func(b *source.Block) {
		for i := range findings {
			if findings[i].Sample == nil {
				findings[i].Sample = firstValue(b, i)
			}
			if checks[i] != nil {
				eachValue(b, i, checks[i].add)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range fields {
		f, finding := &fields[i], &findings[i]
		var found value.Inferred
		switch guess := g.guesses[i]; {
		case guess != nil:
			found, finding.Doubt = guess.Result(f.Name)
			finding.Misleads = found.Type.IsText() && guess.Misleads()
		case checks[i] != nil && checks[i].failed != nil:
			found = *checks[i].failed
		default:
			continue
		}
		f.Type, f.Format, f.Learned = found.Type, found.Format, found.Learned
		finding.Note, finding.Sample = found.Note, cmp.Or(found.Culprit, finding.Sample)
	}
	return findings, nil
}

func firstValue(b *source.Block, field int) (first *string) {
	eachValue(b, field, func(c *value.Cell) {
		if first == nil && len(c.Text) > 0 {
			first = new(string(c.Text))
		}
	})
	return first
}

// A typeCheck finds the first cell that its field's type refuses, as DATETIME does nanoseconds.
type typeCheck struct {
	parser *value.Parser
	values batch.Vector
	failed *value.Inferred
}

func newTypeCheck(t catalog.Type, n value.Notation) (*typeCheck, error) {
	parser, err := value.NewParser(t, n.Typed())
	return &typeCheck{parser: parser, values: batch.Vector{Type: t}}, err
}

func (t *typeCheck) add(c *value.Cell) {
	t.values.Reset()
	if t.failed == nil && t.parser.Append(&t.values, c.Text) != nil {
		t.failed = new(c.Spoils("does not fit " + t.values.Type.String()))
	}
}

// A guesser makes guesses at some of a source's fields.
type guesser struct {
	rows     *source.Source
	notation value.Notation
	evidence []*value.Evidence
	guesses  map[int]*value.Guess // by field
}

func newGuesser(rows *source.Source, n value.Notation) *guesser {
	return &guesser{rows: rows, notation: n, evidence: newEvidence(rows), guesses: map[int]*value.Guess{}}
}

// add starts a guess at a field.
func (g *guesser) add(field int) (*value.Guess, error) {
	guess, err := value.NewGuess(inDialects(g.notation.For(g.rows.Fields[field].Name), g.evidence)...)
	g.guesses[field] = guess
	return guess, err
}

// read gives the guesses all that they need. Its first reading also visits each block.
func (g *guesser) read(ctx context.Context, visit func(*source.Block)) error {
	err := g.rows.Each(ctx, func(b *source.Block) {
		acrossColumns(b.Width, func(i int) {
			if guess := g.guesses[i]; guess != nil {
				eachValue(b, i, guess.Add)
			}
		})
		visit(b)
	})
	if err != nil {
		return err
	}
	if err := completeEvidence(ctx, g.rows, g.evidence); err != nil {
		return err
	}
	reviews := maps.Clone(g.guesses)
	maps.DeleteFunc(reviews, func(_ int, guess *value.Guess) bool { return guess.Thorough || !guess.WantsReview() })
	if len(reviews) == 0 {
		return nil
	}
	return g.rows.Each(ctx, func(b *source.Block) {
		for i, guess := range reviews {
			eachValue(b, i, guess.Review)
		}
	})
}

// One returns the value that INSERT would make of a text, as a vector's only row.
func One(t catalog.Type, text string, zone *time.Location) (*batch.Vector, error) {
	p, err := value.NewParser(t, value.Insert().In(zone))
	if err != nil {
		return nil, err
	}
	v := &batch.Vector{Type: t}
	if err = p.Append(v, []byte(text)); err == nil && v.Nulls[0] {
		err = catalog.BadValue.Errorf("%q is blank", text)
	}
	return v, err
}
