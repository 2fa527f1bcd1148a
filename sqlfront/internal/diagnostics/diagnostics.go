// Package diagnostics tells a client of its last statement's warnings and error.
package diagnostics

import (
	"fmt"
	"math"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/syntax"
)

const (
	warningCount = "warning_count"
	errorCount   = "error_count"
	errorLevel   = "Error"
)

// Variables defines @@warning_count and @@error_count, whose values a session takes from its Counts.
func Variables() (variables []sql.SystemVariable) {
	for _, name := range []string{warningCount, errorCount} {
		variables = append(variables, &sql.MysqlSystemVariable{
			Name: name, Scope: sql.GetMysqlScope(sql.SystemVariableScope_Session),
			Type: types.NewSystemIntType(name, 0, math.MaxInt64, false), Default: int64(0),
		})
	}
	return variables
}

// Counts are of what the statement before the running one has left.
type Counts struct{ all, errors int64 }

// Variable returns the value of one of the Variables.
func (c Counts) Variable(name string) (value int64, ok bool) {
	switch strings.ToLower(name) {
	case warningCount:
		return c.all, true
	case errorCount:
		return c.errors, true
	}
	return 0, false
}

// Begin counts a session's warnings, and clears them unless the statement is one that shows them.
func Begin(s sql.Session, text string) (c Counts) {
	for _, w := range s.Warnings() {
		if c.all++; w.Level == errorLevel {
			c.errors++
		}
	}
	l := syntax.Lexer{Text: text}
	if first, what := l.Next(), l.Next(); first.Is("SHOW") && (what.Is("WARNINGS") || what.Is("ERRORS") || what.Is("COUNT")) {
		s.LockWarnings()
	} else {
		forget(s)
	}
	return c
}

func forget(s sql.Session) {
	s.UnlockWarnings()
	s.ClearWarnings()
}

// Fail makes an error all that a statement leaves.
func Fail(s sql.Session, err *mysql.SQLError) {
	forget(s)
	s.Warn(&sql.Warning{Level: errorLevel, Code: err.Num, Message: err.Message})
}

// Show returns the query that stands for SHOW ERRORS or a SHOW COUNT(*), and any other SHOW as it is.
func Show(s sql.Session, show *ast.Show) ast.Statement {
	item := func(e ast.Expr, name string) ast.SelectExpr {
		return &ast.AliasedExpr{Expr: e, As: ast.NewColIdent(name)}
	}
	ofErrors := strings.EqualFold(show.Type, "errors")
	if show.CountStar {
		name := "@@session." + warningCount
		if ofErrors {
			name = "@@session." + errorCount
		}
		return &ast.Select{SelectExprs: ast.SelectExprs{item(ast.NewColName(name), name)}}
	}
	if !ofErrors {
		return show
	}
	var failure sql.Warning
	for _, w := range s.Warnings() {
		if w.Level == errorLevel {
			failure = *w
		}
	}
	return &ast.Select{
		SelectExprs: ast.SelectExprs{
			item(ast.NewStrVal([]byte(failure.Level)), "Level"),
			item(ast.NewIntVal(fmt.Append(nil, failure.Code)), "Code"),
			item(ast.NewStrVal([]byte(failure.Message)), "Message"),
		},
		Where: ast.NewWhere(ast.WhereStr, ast.BoolVal(failure.Level != "")),
		Limit: show.Limit,
	}
}
