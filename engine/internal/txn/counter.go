package txn

import "github.com/prism/prism/engine/internal/state"

// LastNumber is the last that a table's AUTO_INCREMENT has reached, be it in a statement that was rolled back.
func (t *Tx) LastNumber(s *state.Storage) uint64 {
	found, _ := t.DB.Issued.Load(s.Table)
	issued, _ := found.(uint64)
	return max(issued, s.LastNumber)
}

// SetBack gives the counter of a locked table a value that may be lower than its own. The storage is yet to be saved.
func (t *Tx) SetBack(s *state.Storage, last uint64) {
	s.PeakNumber, s.LastNumber = max(s.PeakNumber, t.LastNumber(s)), last
	t.DB.Issued.Delete(s.Table)
}
