package wire

import (
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

var (
	errTimeLimit = errors.New("the query was interrupted: it took longer than max_execution_time")
	timeHint     = regexp.MustCompile(`(?is)^/\*\+.*\bMAX_EXECUTION_TIME\s*\(\s*(\d{1,9})\s*\)`)
)

// timeLimit is how long a query may take, by its hint or else by the session's variable, or 0.
func timeLimit(ctx *sql.Context, statement ast.Statement) time.Duration {
	if _, reads := statement.(ast.SelectStatement); !reads {
		return 0
	}
	setting, _ := ctx.GetSessionVariable(ctx, "max_execution_time") // which every session has
	milliseconds, _ := setting.(int64)
	if s, ok := statement.(*ast.Select); ok && len(s.Comments) > 0 {
		if hint := timeHint.FindSubmatch(s.Comments[0]); hint != nil {
			milliseconds, _ = strconv.ParseInt(string(hint[1]), 10, 64) // digits
		}
	}
	return time.Duration(min(milliseconds, 1<<32)) * time.Millisecond
}
