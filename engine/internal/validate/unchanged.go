package validate

import (
	"slices"

	"github.com/prism/prism/engine/internal/keys"
)

// LeaveOut has the rows that claim one of a digest's left out of the next reading.
// The digest must be of the fields of the plan's inputs. With nil, no row is left out.
func (v *Validator) LeaveOut(unchanged *keys.Digest) { v.digest = unchanged }

// leaveOutUnchanged takes them out of the batch. A row that has a mark, such as Rejected or Gone, is always staged.
func (c *cursor) leaveOutUnchanged() {
	fields, positions, marks := c.out[:len(c.columns)], c.out[len(c.columns)].Ints, c.out[len(c.columns)+1:]
	c.drop = c.drop[:0]
	for row := range positions {
		marked := false
		for i := range marks {
			marked = marked || marks[i].Ints[row] != 0
		}
		c.drop = append(c.drop, !marked)
	}
	c.digest.Claim(fields, positions, c.drop)
	if !slices.Contains(c.drop, false) {
		c.out.Reset()
		return
	}
	c.out.Remove(c.drop)
}
