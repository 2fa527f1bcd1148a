package session

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
)

// Warn keeps as many warnings as the protocol can count, and as much of each as MySQL
// does. A statement may give one for each of its rows, and quote a value in it.
func (s *Session) Warn(w *sql.Warning) {
	if w.Level == "Warning" {
		if s.WarningCount() >= math.MaxUint16-1 { // which leaves room for an error
			return
		}
		w.Message = fmt.Sprintf("%.512s", w.Message)
	}
	s.warned().Warn(w)
}

// Warnings come oldest first, as in MySQL.
func (s *Session) Warnings() []*sql.Warning {
	warnings := s.warned().Warnings()
	slices.Reverse(warnings)
	return warnings
}

// WarningCount implements sql.Session.
func (s *Session) WarningCount() uint16 { return s.warned().WarningCount() }

// ClearWarnings implements sql.Session.
func (s *Session) ClearWarnings() { s.warned().ClearWarnings() }

// warned is what holds the session's warnings.
func (s *Session) warned() *sql.BaseSession { return cmp.Or(s.ownWarnings, s.BaseSession) }

// ForkForDefault is ForkPlain for the expression of a default. It keeps the session's time zone, and its warnings are apart from the statement's.
func (s *Session) ForkForDefault(ctx context.Context) *sql.Context {
	fork := s.ForkPlain(ctx, s.Tx, s.GetCurrentDatabase())
	Of(fork).keepsZone, Of(fork).ownWarnings = !s.plain, &sql.BaseSession{}
	return fork
}
