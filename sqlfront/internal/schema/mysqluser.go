package schema

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/session"
)

const mysqlDatabase = "mysql"

// mysqlSystem is as much of MySQL's own database as tools read: the names of the accounts that the user may see.
// It is not listed, so that no dump has it, and it gives way to a stored database of its name.
type mysqlSystem struct{}

// findsMySQLSystem is false within a SHOW, since go-mysql-server adds the database to SHOW DATABASES if it can find it.
func findsMySQLSystem(s *session.Session, name string) bool {
	return s != nil && !s.Lists() && strings.EqualFold(name, mysqlDatabase)
}

func (mysqlSystem) Name() string { return mysqlDatabase }

func (mysqlSystem) GetTableNames(*sql.Context) ([]string, error) { return []string{"user"}, nil }

func (mysqlSystem) GetTableInsensitive(_ *sql.Context, name string) (sql.Table, bool, error) {
	if !strings.EqualFold(name, "user") {
		return nil, false, nil
	}
	type account = *catalog.Account
	report := Report[account]{
		Text("Host", func(account) string { return "%" }),
		Text("User", func(a account) string { return a.Name }),
		Text("plugin", func(account) string { return "caching_sha2_password" }),
		Optional("authentication_string", func(account) *string { return nil }),
	}
	t := listing("user", report, func(tx *engine.Tx) []account { return tx.Accounts().All() })
	t.Columns = report.Schema(mysqlDatabase, t.name)
	return t, true, nil
}
