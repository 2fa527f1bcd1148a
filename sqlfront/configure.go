package sqlfront

import (
	"io"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/vt/log"
	"github.com/sirupsen/logrus"

	"github.com/prism/prism/sqlfront/internal/diagnostics"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// version is what clients choose their dialect by.
const version = "8.0.33-Prism"

func versionFunction() sql.Function {
	return sql.NewFunction0("version", func(*sql.Context) sql.Expression { return expression.NewLiteral(version, types.LongText) })
}

// configure sets what go-mysql-server and vitess keep for the whole process.
// Their logs are silenced because they would quote statements, and so data.
var configure = sync.OnceValue(func() error {
	logrus.SetOutput(io.Discard)
	logrus.SetLevel(logrus.PanicLevel)
	quiet, quietf := func(...any) {}, func(string, ...any) {}
	log.Info, log.Warning, log.Error = quiet, quiet, quiet
	log.Infof, log.Warningf, log.Errorf = quietf, quietf, quietf
	sql.SystemVariables.AddSystemVariables(diagnostics.Variables())
	collation := sqltype.Collation.Name()
	return sql.SystemVariables.AssignValues(map[string]any{
		"version": version, "version_comment": "Prism",
		"collation_server": collation, "collation_database": collation, "collation_connection": collation,
		"local_infile": 1, "lower_case_table_names": 2, "system_time_zone": "UTC",
	})
})
