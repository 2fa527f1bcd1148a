package state

import (
	"slices"
	"time"

	"github.com/prism/prism/catalog/query"
)

// Storage says where a table's rows are.
//
// Each activity that changes rows makes a new version of the table. A row
// carries the version in which it was born, and when it is updated or deleted
// moves among the old rows with the version in which it died. Truncating
// starts a new generation in place of that, and undoing it goes back to the
// one before.
type Storage struct {
	Table   int64 `json:"table"`
	Version int64 `json:"version"`
	// CreatedAt is zero for a table from before it was recorded.
	CreatedAt time.Time `json:"created_at,omitzero"`
	// Activity made the version. Unlike a version's number, its ID is not used again after a rollback.
	Activity int64 `json:"activity,omitempty"`
	// Horizon is the earliest version that can still be read.
	Horizon   int64 `json:"horizon,omitempty"`
	Eras      []Era `json:"eras"`
	Rows      int64 `json:"rows"`
	LastRowID int64 `json:"last_row_id"`
	// LastNumber is the counter of the AUTO_INCREMENT field. PeakNumber is the highest that it has been set back from.
	LastNumber uint64 `json:"last_number,omitempty"`
	PeakNumber uint64 `json:"peak_number,omitempty"`
	// Trimmed is set while it is known that no external ID has spaces around it.
	Trimmed bool `json:"trimmed,omitempty"`
	// Erased is set from an erasure until the rows are next rewritten.
	Erased bool `json:"erased,omitempty"`
	// Purged is the horizon at the time PurgedAt, when the rows were last
	// rewritten to be rid of the remains of those before it.
	Purged   int64     `json:"purged,omitempty"`
	PurgedAt time.Time `json:"purged_at,omitzero"`
}

// An Era is the run of versions, starting at From, that one generation holds.
type Era struct {
	From       int64 `json:"from"`
	Generation int64 `json:"generation"`
	// Markers is the Serial of the generation's markers, or 0 if it has none. All its eras agree on that.
	Markers int64 `json:"markers,omitempty"`
}

// Clone returns a copy that can be changed.
func (s *Storage) Clone() *Storage {
	c := *s
	c.Eras = slices.Clone(s.Eras)
	return &c
}

// EraOf returns the era of a version at or after the horizon.
func (s *Storage) EraOf(version int64) Era {
	i := len(s.Eras) - 1
	for i > 0 && s.Eras[i].From > version {
		i--
	}
	return s.Eras[i]
}

// Current returns the rows that the table has now.
func (s *Storage) Current() query.Rows {
	return query.Rows{Table: s.Table, Generation: s.Eras[len(s.Eras)-1].Generation}
}

// Markers returns the markers that the table has now, if a place has been made for them.
func (s *Storage) Markers() (markers query.Rows, exist bool) {
	return s.markersOf(s.Current().Generation)
}

func (s *Storage) markersOf(generation int64) (markers query.Rows, exist bool) {
	era := s.Eras[slices.IndexFunc(s.Eras, func(era Era) bool { return era.Generation == generation })]
	return query.Rows{Table: s.Table, Generation: generation, Markers: true, Serial: era.Markers}, era.Markers != 0
}

// AddMarkers notes that the current generation has a place for markers.
func (s *Storage) AddMarkers(serial int64) {
	for i, era := range s.Eras {
		if era.Generation == s.Current().Generation {
			s.Eras[i].Markers = serial
		}
	}
}

// Generations lists each generation that is kept, once.
func (s *Storage) Generations() []int64 {
	generations := make([]int64, len(s.Eras))
	for i, era := range s.Eras {
		generations[i] = era.Generation
	}
	slices.Sort(generations)
	return slices.Compact(generations)
}

// All returns the current and the old rows of every generation, and its markers likewise.
func (s *Storage) All() []query.Rows {
	var all []query.Rows
	for _, g := range s.Generations() {
		all = append(all, query.Rows{Table: s.Table, Generation: g}, query.Rows{Table: s.Table, Generation: g, Old: true})
		if markers, exist := s.markersOf(g); exist {
			old := markers
			old.Old = true
			all = append(all, markers, old)
		}
	}
	return all
}
