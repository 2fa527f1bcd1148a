package statement

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
	"github.com/prism/prism/sqlfront/internal/wire"
)

// account runs the statements on users and their rights.
func (x *execution) account(statement syntax.Statement) (result, error) {
	switch s := statement.(type) {
	case syntax.CreateUsers:
		return x.createUsers(s)
	case syntax.AlterUsers:
		return x.alterUsers(s)
	case syntax.DropUsers:
		return x.eachUser(s.Users, func(u syntax.User) error {
			return unless(s.IfExists, catalog.NoAccount, x.Tx.Accounts().Drop(x.ctx, u.Name))
		})
	case syntax.Grants:
		return x.grant(s)
	case syntax.ShowGrants:
		return x.showGrants(s)
	case syntax.CreateClient:
		return x.createClient(s)
	case syntax.DropClient:
		return x.define(func() error { return unless(s.IfExists, catalog.NoAccount, x.Tx.Accounts().DropClient(x.ctx, s.Name)) })
	case syntax.CreateRestriction:
		return x.createRestriction(s)
	case syntax.DropRestriction:
		return x.dropRestriction(s)
	case syntax.ShowRestrictions:
		return x.showRestrictions(s)
	case syntax.ShowClients:
		return x.showClients(), nil
	}
	return result{}, catalog.Internal.Errorf("internal error: no way to run %T", statement)
}

// eachUser does one statement's work for each of its users, all or none.
func (x *execution) eachUser(users []syntax.User, work func(syntax.User) error) (result, error) {
	return x.define(func() error {
		for _, u := range users {
			u.Name = cmp.Or(u.Name, x.User())
			if err := work(u); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *execution) createUsers(s syntax.CreateUsers) (result, error) {
	return x.eachUser(s.Users, func(u syntax.User) error {
		a := catalog.Account{Name: u.Name, IsRole: s.Roles, LocalOnly: u.LocalOnly}
		if u.Password != nil {
			a.Verifiers = wire.Verifiers(*u.Password)
		}
		return unless(s.IfNotExists, catalog.AccountExists, x.Tx.Accounts().Create(x.ctx, a))
	})
}

func (x *execution) alterUsers(s syntax.AlterUsers) (result, error) {
	r, err := x.eachUser(s.Users, func(u syntax.User) error {
		if u.Password == nil {
			return catalog.Unsupported.Errorf("ALTER USER changes only the password: add IDENTIFIED BY '…'")
		}
		return unless(s.IfExists, catalog.NoAccount, x.Tx.Accounts().SetPassword(x.ctx, u.Name, wire.Verifiers(*u.Password)))
	})
	for _, u := range s.Users {
		if err == nil && cmp.Or(u.Name, x.User()) == catalog.Root && x.parser.OnRootPassword != nil {
			err = x.parser.OnRootPassword(*u.Password)
		}
	}
	return r, err
}

func (x *execution) grant(s syntax.Grants) (result, error) {
	return x.eachUser(s.To, func(u syntax.User) (err error) {
		for i := 0; i < len(s.Grants) && err == nil; i++ {
			err = x.Tx.Accounts().Grant(x.ctx, s.Grants[i], u.Name, s.Revoke)
		}
		return err
	})
}

// showGrants gives a user's own as they take effect, since tools look for their tables in them.
func (x *execution) showGrants(s syntax.ShowGrants) (result, error) {
	name := cmp.Or(s.For.Name, x.User())
	grants, err := x.Tx.Accounts().Grants(name, name == x.User())
	if len(grants) == 0 || grants[0].On.Database != catalog.EveryDatabase {
		grants = slices.Insert(grants, 0, catalog.Grant{On: catalog.Name{Database: catalog.EveryDatabase}})
	}
	line := func(g catalog.Grant) string { return syntax.FormatGrant(g, name) }
	return show(schema.Report[catalog.Grant]{schema.Text("Grants for "+name+"@%", line)}, grants...), err
}

// kill ends a statement or a connection, which must be one that the user can see.
func (x *execution) kill(connection bool) (result, error) {
	text, err := x.argument()
	if err != nil {
		return result{}, err
	}
	id, _ := strconv.ParseUint(text, 10, 32)
	if !slices.ContainsFunc(x.ctx.ProcessList.Processes(), func(p sql.Process) bool { return p.Connection == uint32(id) }) {
		return result{}, sqlerr.New(1094, "HY000", "Unknown thread id: %.20s", text)
	}
	if x.ctx.ProcessList.Kill(uint32(id)); connection {
		err = x.ctx.KillConnection(uint32(id))
	}
	return done(), err
}

// checkSet keeps what holds for every connection to administrators.
func checkSet(ctx *sql.Context, s *ast.Set) error {
	for _, e := range s.Exprs {
		spelled := strings.ToLower(string(e.Scope) + " " + ast.String(e.Name))
		if current := session.Of(ctx); current != nil && (strings.Contains(spelled, "global") || strings.Contains(spelled, "persist")) && e.Scope != ast.SetScope_User {
			return current.Tx.RequireAdmin("SET GLOBAL")
		}
	}
	return nil
}

// backupPart is how many bytes of the archive a row of BACKUP has.
const backupPart = 1 << 20

func (x *execution) backup() (result, error) {
	r, w := io.Pipe()
	rows := &backupRows{r, make(chan struct{})}
	tx := x.Tx.Beside()
	go func() {
		defer close(rows.ended)
		buffered := bufio.NewWriterSize(w, backupPart)
		err := tx.Backup(x.ctx, buffered)
		if err == nil {
			err = buffered.Flush()
		}
		w.CloseWithError(err)
	}()
	return result{schema: sql.Schema{{Name: "part", Type: types.LongBlob}}, rows: rows}, nil
}

type backupRows struct {
	archive *io.PipeReader
	ended   chan struct{}
}

func (b *backupRows) Next(*sql.Context) (sql.Row, error) {
	part := make([]byte, backupPart)
	n, err := b.archive.Read(part)
	return sql.Row{part[:n]}, err
}

func (b *backupRows) Close(*sql.Context) error {
	_ = b.archive.CloseWithError(catalog.Interrupted.Errorf("the client stopped reading"))
	<-b.ended
	return nil
}
