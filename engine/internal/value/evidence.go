package value

import (
	"cmp"
	"slices"

	"github.com/prism/prism/connectors/source"
)

// Evidence is what the files of one dialect show of their decimal separator. It
// settles a column like 1.200, which cannot show that itself.
type Evidence struct {
	dialect source.Dialect
	votes   source.Votes
	// columns are those that are surveyed as numbers.
	columns []*numberSurvey
}

// NewEvidence starts with what the files' first rows show.
func NewEvidence(d source.Dialect) *Evidence {
	return &Evidence{dialect: d, votes: source.Votes{Delimiter: d.Delimiter}}
}

// Wanting reports whether a column that has been surveyed needs more than the
// first rows show. If so, every cell of the files is to be given to Add.
func (e *Evidence) Wanting() bool {
	return e.dialect.Decimal == "" && slices.ContainsFunc(e.columns, func(s *numberSurvey) bool {
		return s.period.open.count+s.comma.open.count > 0 && s.period.proof.count+s.comma.proof.count < 2
	})
}

// Add takes note of a cell that is text, of any column.
func (e *Evidence) Add(cell []byte) { e.votes.Add(cell) }

// decimal returns the separator that the columns beside one show, if they show one.
func (e *Evidence) decimal(beside *numberSurvey) string {
	if e == nil {
		return ""
	}
	voted := cmp.Or(e.dialect.Decimal, e.votes.Decimal())
	// Beside semicolons 10.5 has no vote, since it may be a version, unless its column is one of numbers.
	showsPeriod := func(s *numberSurvey) bool {
		return s != beside && s.period.proof.count > 0 && s.period.taken == s.cells
	}
	switch {
	case !e.hasSemicolons() || !slices.ContainsFunc(e.columns, showsPeriod):
		return voted
	case voted == ",":
		return ""
	}
	return "."
}

func (e *Evidence) isNeutral() bool { return e != nil && e.dialect.IsNeutral() }

func (e *Evidence) hasSemicolons() bool { return e != nil && e.dialect.HasSemicolons() }
