package wire

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
)

// ownProcesses is the process list of a user who is no administrator.
type ownProcesses struct {
	sql.ProcessList
	user string
}

func (l ownProcesses) Processes() []sql.Process {
	return slices.DeleteFunc(l.ProcessList.Processes(), func(p sql.Process) bool { return p.User != l.user })
}
