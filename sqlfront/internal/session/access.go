package session

import (
	"cmp"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// An Access says whether a transaction may write. An empty one leaves that to transaction_read_only.
type Access string

// The kinds of access, as vitess spells them.
const (
	ReadOnly  Access = ast.TxReadOnly
	ReadWrite Access = ast.TxReadWrite
)

// SetNextAccess is SET TRANSACTION, which holds for one transaction.
func (s *Session) SetNextAccess(a Access) { s.nextAccess = a }

// Begin readies the session for a BEGIN, which may name its access.
func (s *Session) Begin(a Access) {
	s.ReleaseTables()
	s.access, s.nextAccess = cmp.Or(a, s.nextAccess), ""
}

// Continue readies the session for any other statement that is part of a transaction.
func (s *Session) Continue() { s.access, s.nextAccess = cmp.Or(s.nextAccess, s.access), "" }

// isReadOnly lets a transaction that has written go on, since a setting is for those after it.
func (s *Session) isReadOnly() bool {
	if s.access != "" || s.edits > 0 {
		return s.access == ReadOnly
	}
	return s.IsOn("transaction_read_only")
}

// IsOn reports whether a system variable that is a switch is on.
func (s *Session) IsOn(variable string) bool {
	value, _ := s.GetSessionVariable(&sql.Context{Session: s}, variable) // one that is unknown is off
	return value == int8(1)
}

// CheckUnchanged refuses work that commits by itself in a transaction that has changes, which goes on.
func (s *Session) CheckUnchanged(work string) error {
	if s.edits > 0 {
		return catalog.WrongState.Errorf("%s cannot be part of a transaction, and this one has changes; COMMIT or ROLLBACK first", work)
	}
	return nil
}

func (s *Session) checkWritable() error {
	if err := s.CheckNoSnapshot(); err != nil {
		return err
	}
	if s.isReadOnly() {
		return sqlerr.New(1792, "25006", "Cannot execute statement in a READ ONLY transaction.")
	}
	return nil
}
