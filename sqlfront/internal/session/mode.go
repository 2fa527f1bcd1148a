package session

import (
	"context"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Mode is how the session reads SQL.
func (s *Session) Mode() syntax.Mode {
	return syntax.ModeOf(sql.LoadSqlMode(&sql.Context{Session: s}))
}

// TakesZeroDates reports whether MySQL would store 0000-00-00 in the session's mode, as it does in that of a dump.
func (s *Session) TakesZeroDates() bool {
	mode := sql.LoadSqlMode(&sql.Context{Session: s})
	return !slices.ContainsFunc([]string{"STRICT_TRANS_TABLES", "STRICT_ALL_TABLES", "TRADITIONAL", "NO_ZERO_DATE"}, mode.ModeEnabled)
}

// ForkPlain is Fork for SQL that is written for the default mode, whatever the session's.
func (s *Session) ForkPlain(ctx context.Context, tx *engine.Tx, database string) *sql.Context {
	fork := s.Fork(ctx, tx, database)
	Of(fork).plain = true
	return fork
}

// without takes settings out of a value of sql_mode.
func without(mode string, settings ...string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(strings.ToUpper(mode), ","), func(s string) bool { return slices.Contains(settings, s) }), ",")
}
