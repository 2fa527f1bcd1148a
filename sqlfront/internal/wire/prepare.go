package wire

import (
	"context"
	"encoding/hex"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/proto/query"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/session"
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

func (h *handler) ComPrepare(ctx context.Context, c *mysql.Conn, text string, p *mysql.PrepareData) (fields []*query.Field, err error) {
	text = outletOf(c).prepares.Restore(text)
	err = h.guard(ctx, c, func(ctx context.Context) (err error) {
		p.PrepareStmt = withDatabase(modeOf(c).Escaped(text), h.sessions.GetCurrentDB(c))
		fields, err = h.Handler.ComPrepare(ctx, c, p.PrepareStmt, p)
		return err
	})
	return fields, err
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
