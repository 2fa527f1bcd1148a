package source_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// A counter gives three blocks of one line, and then whatever its end does.
type counter struct {
	line int64
	end  func() error
}

func (c *counter) Next(b *source.Block) error {
	if c.line == 3 {
		return c.end()
	}
	c.line++
	b.Reset("", c.line, 1)
	b.Decode = func(b *source.Block) { b.EndRecord(b.FirstLine) }
	return nil
}

func (*counter) Close() error { return nil }

func TestEachVisitsEveryBlockBeforeTheEnd(t *testing.T) {
	for want, end := range map[catalog.Reason]func() error{
		"":                func() error { return io.EOF },
		catalog.BadSource: func() error { return catalog.BadSource.Errorf("it is cut short") },
		catalog.Internal:  func() error { panic("a bug") },
	} {
		rows := source.Source{Open: func() (source.Reader, error) { return &counter{end: end}, nil }}
		var lines []int64
		err := rows.Each(t.Context(), func(b *source.Block) { lines = append(lines, b.Lines...) })
		assert.Equal(t, []int64{1, 2, 3}, lines)
		assert.Equal(t, want, catalog.ReasonOf(err))
	}
}
