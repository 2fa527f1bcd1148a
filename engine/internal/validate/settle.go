package validate

import (
	"context"
	"slices"

	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/value"
)

// Settle reads the whole source to learn how each field spells its values.
func (v *Validator) Settle(ctx context.Context) error {
	surveys := make([]*survey, len(v.readers))
	for i, r := range v.readers {
		surveys[i] = newSurvey(r)
	}
	err := v.plan.Source.Each(ctx, func(b *source.Block) {
		acrossColumns(len(surveys), func(i int) { surveys[i].add(b) })
	})
	if err != nil {
		return err
	}
	if err := completeEvidence(ctx, v.plan.Source, v.evidence); err != nil {
		return err
	}
	for _, s := range surveys {
		notes, err := s.settle()
		if err != nil {
			return err
		}
		for _, note := range notes {
			if note != "" && !slices.Contains(v.notes, note) {
				v.notes = append(v.notes, note)
			}
		}
		if s.spelling != "" {
			v.spellings[s.name] = s.spelling
		}
	}
	return nil
}

// A survey settles one reader.
type survey struct {
	*reader
	dialects []*value.Survey // nil where there is nothing to detect
	files    []string        // of halves, in order
	halves   map[string]*value.Halves
	spelling string
}

func newSurvey(r *reader) *survey {
	s := &survey{reader: r, halves: map[string]*value.Halves{}}
	for _, n := range r.notations {
		s.dialects = append(s.dialects, value.NewSurvey(r.valueType, n))
	}
	return s
}

func (s *survey) add(b *source.Block) {
	if dialect := s.dialects[b.Dialect]; dialect != nil {
		eachValue(b, s.source, func(c *value.Cell) {
			if !s.isTyped(c.Kind) {
				dialect.Add(c.Text)
			}
		})
	}
	if !s.mayHaveDateCells(b) {
		return
	}
	halves := s.halves[b.File]
	if halves == nil {
		halves = &value.Halves{}
		s.files, s.halves[b.File] = append(s.files, b.File), halves
	}
	eachValue(b, s.source, func(c *value.Cell) {
		if c.Kind == source.Date {
			halves.AddDate(c.Text)
		} else {
			halves.AddText(c.Text)
		}
	})
}

func (s *survey) settle() (notes []string, err error) {
	s.swapped = map[string]bool{}
	for _, file := range s.files {
		if s.swapped[file], err = s.halves[file].Swapped(s.name, s.notations[0]); err != nil {
			return nil, err
		}
		if s.swapped[file] {
			notes = append(notes, s.name+": date cells with their day and month swapped")
		}
	}
	for i, dialect := range s.dialects {
		if dialect == nil {
			continue
		}
		var note string
		if s.notations[i], note, err = dialect.Settle(s.name); err != nil {
			return nil, err
		}
		notes = append(notes, note)
		switch spelling := s.notations[i].Spelling(); {
		case s.spelling == "":
			s.spelling = spelling
		case spelling != "" && spelling != s.spelling:
			s.spelling = value.MixedSpellings
		}
	}
	return notes, s.makeParsers()
}

// newEvidence returns one for each of a source's dialects, and at least one.
func newEvidence(rows *source.Source) (evidence []*value.Evidence) {
	for _, d := range rows.Dialects {
		evidence = append(evidence, value.NewEvidence(d))
	}
	if evidence == nil {
		evidence = append(evidence, value.NewEvidence(source.Dialect{}))
	}
	return evidence
}

func inDialects(n value.Notation, evidence []*value.Evidence) []value.Notation {
	notations := make([]value.Notation, len(evidence))
	for i, e := range evidence {
		notations[i] = n.Of(e)
	}
	return notations
}

// completeEvidence reads the source once more if a column's own cells, and the
// first rows of the others, leave its decimal separator open.
func completeEvidence(ctx context.Context, rows *source.Source, evidence []*value.Evidence) error {
	if !slices.ContainsFunc(evidence, (*value.Evidence).Wanting) {
		return nil
	}
	return rows.Each(ctx, func(b *source.Block) {
		for _, cell := range b.Cells {
			if b.Kind(cell) == source.Text {
				evidence[b.Dialect].Add(b.Bytes(cell))
			}
		}
	})
}

func decode(b *source.Block) {
	if b.Decode != nil {
		b.Decode(b)
	}
}

// eachValue visits the cells of one field that hold a value.
func eachValue(b *source.Block, field int, visit func(*value.Cell)) {
	c := value.Cell{Dialect: b.Dialect, File: b.File}
	for row, line := range b.Lines {
		cell := b.Cells[row*b.Width+field]
		c.Text, c.Kind, c.Line = b.Bytes(cell), b.Kind(cell), line
		if !cell.IsNull() && c.Kind != source.Bad && isText(b, cell) {
			visit(&c)
		}
	}
}
