// Package hooks is the one place where Prism reaches into go-mysql-server and
// vitess: it edits the analyzer, and sets what they keep for the whole process.
//
// Some hooks rest on names that the libraries do not export. An upgrade that
// renames one would change answers in silence, so Install fails without it.
package hooks

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/sqlfront/internal/mend/budget"
	"github.com/prism/prism/sqlfront/internal/mend/columns"
	"github.com/prism/prism/sqlfront/internal/mend/packets"
	"github.com/prism/prism/sqlfront/internal/schema"
)

// Version is what clients choose their dialect by.
const Version = "8.0.33-Prism"

// Install makes an analyzer mend every query and push down what it can. What
// stays in the server draws on memory, and spills to tempDir. The analyzer's
// catalog must get its functions from package functions.
func Install(a *analyzer.Analyzer, memory budget.Pool, tempDir string) error {
	if err := packets.CheckLibrary(); err != nil {
		return err
	}
	if err := setGlobals(); err != nil {
		return err
	}
	a.Catalog.InfoSchema = schema.Information{Database: a.Catalog.InfoSchema}
	a.Catalog.RegisterFunction(sql.NewEmptyContext(), versionFunction())
	a.ExecBuilder.PriorityBuilder = columns.Builder{Base: a.ExecBuilder, Next: budget.Builder(a.ExecBuilder, tempDir)}
	return editRules(a, memory)
}

func versionFunction() sql.Function {
	return sql.NewFunction0("version", func(*sql.Context) sql.Expression { return expression.NewLiteral(Version, types.LongText) })
}
