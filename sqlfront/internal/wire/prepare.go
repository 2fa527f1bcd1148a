package wire

import (
	"context"
	"encoding/hex"
	"math"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/proto/query"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
	"github.com/prism/prism/sqlfront/internal/origin"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A prepared statement runs in the database that it was prepared in. vitess and
// go-mysql-server know one only by its text, so that carries the database after
// a semicolon, where the parser stops.
const databaseMark = "\n;"

func withDatabase(text, database string) string {
	return text + databaseMark + hex.EncodeToString([]byte(database))
}

func cutDatabase(marked string) (text, database string) {
	at := strings.LastIndex(marked, databaseMark)
	name, _ := hex.DecodeString(marked[at+len(databaseMark):]) // as withDatabase wrote it
	return marked[:at], string(name)
}

// standIn is what vitess is given to prepare. It would refuse the syntax that it
// lacks, and count a text that starts with ":v" as a parameter.
const standIn = "SELECT 'a statement that is held'"

// maxPrepared is MySQL's default for max_prepared_stmt_count.
const maxPrepared = 16382

func (o *outlet) holdStatement(text []byte) ([]byte, error) {
	o.preparing = string(text)
	return append([]byte{mysql.ComPrepare}, standIn...), nil
}

func (h *handler) ComPrepare(ctx context.Context, c *mysql.Conn, text string, p *mysql.PrepareData) (fields []*query.Field, err error) {
	if out := outletOf(c); text == standIn {
		text, out.preparing = out.preparing, ""
	}
	err = h.guard(ctx, c, func(ctx context.Context) error {
		if len(c.PrepareData) > maxPrepared {
			return sqlerr.New(1461, "42000", "a connection has at most 16,382 prepared statements: close those that are done with")
		}
		if err := readPrepared(sessionOf(c), text, p); err != nil {
			return err
		}
		fields, err = h.describe(ctx, c, p.PrepareStmt)
		return err
	})
	if err != nil {
		delete(c.PrepareData, p.StatementID)
	}
	return fields, err
}

// readPrepared fills in what vitess keeps of a statement.
func readPrepared(s *session.Session, text string, p *mysql.PrepareData) error {
	text, undecoded, err := s.DecodeStatement(text)
	if err != nil {
		return err
	}
	span, err := syntax.MeasureSent(text, s.Mode())
	switch rest := (syntax.Lexer{Text: text[span.Next:]}); {
	case err != nil:
		return err
	case undecoded != "" || rest.Next().Kind != syntax.End:
		return catalog.Syntax.Errorf("only one statement can be prepared at a time")
	case span.Parameters > math.MaxUint16:
		return sqlerr.New(1390, "HY000", "a prepared statement has at most 65,535 parameters")
	}
	p.PrepareStmt = withDatabase(s.Mode().Escaped(text[:span.End]), s.GetCurrentDatabase())
	p.ParamsCount, p.ParamsType = uint16(span.Parameters), make([]int32, span.Parameters)
	p.BindVars = make(map[string]*query.BindVariable, span.Parameters)
	return nil
}

// describe prepares a statement, and returns its columns if they are known before it runs.
func (h *handler) describe(ctx context.Context, c *mysql.Conn, marked string) ([]*query.Field, error) {
	sqlCtx, err := h.sessions.NewContextWithQuery(ctx, c, marked)
	if err != nil {
		return nil, err
	}
	if sqlCtx, err = sqlCtx.ProcessList.BeginOperation(sqlCtx); err != nil {
		return nil, err
	}
	defer sqlCtx.ProcessList.EndOperation(sqlCtx)
	if err := sql.SessionCommandBegin(sqlCtx.Session); err != nil {
		return nil, err
	}
	defer sql.SessionCommandEnd(sqlCtx.Session)
	plan, err := h.sql.PrepareQuery(sqlCtx, marked)
	if err != nil {
		return nil, err
	}
	if err := rewrite.CheckSize(plan); err != nil {
		return nil, err
	}
	if schema := plan.Schema(sqlCtx); !types.IsOkResultSchema(schema) {
		return fields(sqlCtx, schema, origin.Of(sqlCtx, plan)), nil
	}
	return nil, nil
}

// prepared returns the tree of a statement with parameters, which the session may have forgotten.
func (h *handler) prepared(ctx *sql.Context, marked string) (ast.Statement, error) {
	key := sql.RemoveSpaceAndDelimiter(marked, ';')
	if _, known := ctx.GetPreparedQuery(key); !known {
		if _, err := h.sql.PrepareQuery(ctx, key); err != nil {
			return nil, err
		}
	}
	statement, _ := ctx.GetPreparedQuery(key)
	return statement, nil
}

// visit makes a database the current one, if it is named, until the function that it returns is called.
func visit(s *session.Session, database string) (leave func()) {
	home := s.GetCurrentDatabase()
	if database == "" || database == home {
		return func() {}
	}
	s.SetCurrentDatabase(database)
	return func() {
		if s.GetCurrentDatabase() == database { // or else the statement was a USE
			s.SetCurrentDatabase(home)
		}
	}
}
