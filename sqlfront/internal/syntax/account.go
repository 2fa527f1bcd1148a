package syntax

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// A User is a user or role as a statement names it. Its Name is empty for the current user.
type User struct {
	Name      string
	LocalOnly bool
	Password  *string
}

type (
	// CreateUsers is CREATE USER or CREATE ROLE.
	CreateUsers struct {
		is
		Users              []User
		Roles, IfNotExists bool
	}

	// AlterUsers is ALTER USER or SET PASSWORD.
	AlterUsers struct {
		is
		Users    []User
		IfExists bool
	}

	// DropUsers is DROP USER or DROP ROLE.
	DropUsers struct {
		is
		Users    []User
		IfExists bool
	}

	// Grants is GRANT or REVOKE.
	Grants struct {
		is
		Grants []catalog.Grant
		To     []User
		Revoke bool
	}

	// ShowGrants is SHOW GRANTS.
	ShowGrants struct {
		is
		For User
	}

	// CreateClient is CREATE API CLIENT.
	CreateClient struct {
		is
		Name string
		For  User
	}

	// DropClient is DROP API CLIENT.
	DropClient struct {
		is
		Name     string
		IfExists bool
	}

	// ShowClients is SHOW API CLIENTS.
	ShowClients struct{ is }

	// Backup is BACKUP, whose rows are the parts of an archive.
	Backup struct{ is }
)

func (p *parser) user() (u User) {
	if p.either("CURRENT_USER", "USER ( )") != "" {
		p.accept("( )")
		return u
	}
	if u.Name = p.header(); u.Name == "" {
		p.fail("a name")
	}
	if p.accept("@") {
		host := p.header()
		if u.LocalOnly = slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host); !u.LocalOnly && host != "%" {
			p.refuse(catalog.Unsupported.Errorf("a user's host is '%%' or 'localhost', and not '%s'; limit other addresses with --listen or a firewall", host))
		}
	}
	return u
}

func (p *parser) userWithPassword() User {
	u := p.user()
	if p.accept("PASSWORD UNSET") { // which nobody knows, so that nobody logs in
		u.Password = new(rand.Text())
	} else if p.accept("IDENTIFIED") {
		// Both ways of logging in always work.
		if p.accept("WITH") && !slices.Contains([]string{"mysql_native_password", "caching_sha2_password"}, strings.ToLower(p.header())) {
			p.refuse(catalog.Unsupported.Errorf("Prism logs in with caching_sha2_password or mysql_native_password"))
		}
		p.expect("BY")
		u.Password = new(p.string())
	}
	return u
}

// account reads the statements about users and what they may do, from their first word.
func (p *parser) account() Statement {
	switch words := p.either("CREATE USER", "CREATE ROLE", "ALTER USER", "DROP USER", "DROP ROLE", "SET PASSWORD",
		"SET DEFAULT ROLE", "SET ROLE", "GRANT", "REVOKE", "SHOW GRANTS", "CREATE API CLIENT", "DROP API CLIENT", "SHOW API CLIENTS"); words {
	case "CREATE USER", "CREATE ROLE":
		return CreateUsers{Roles: words == "CREATE ROLE", IfNotExists: p.accept("IF NOT EXISTS"), Users: list(p, p.userWithPassword)}
	case "ALTER USER":
		return AlterUsers{IfExists: p.accept("IF EXISTS"), Users: list(p, p.userWithPassword)}
	case "DROP USER", "DROP ROLE":
		return DropUsers{IfExists: p.accept("IF EXISTS"), Users: list(p, p.user)}
	case "SET PASSWORD":
		var u User
		if p.accept("FOR") {
			u = p.user()
		}
		p.expect("=")
		u.Password = new(p.string())
		return AlterUsers{Users: []User{u}}
	case "SET DEFAULT ROLE", "SET ROLE":
		if p.sees("NONE", "ALL EXCEPT") {
			p.refuse(catalog.Unsupported.Errorf("a user's roles are always active; take one away with REVOKE"))
		}
		p.sql("roles")
		return Nothing{}
	case "GRANT", "REVOKE":
		return p.grants(words == "REVOKE")
	case "SHOW GRANTS":
		var s ShowGrants
		if p.accept("FOR") {
			if s.For = p.user(); p.accept("USING") {
				list(p, p.user)
			}
		}
		return s
	case "CREATE API CLIENT":
		s := CreateClient{Name: p.identifier()}
		p.expect("FOR")
		s.For = p.user()
		return s
	case "DROP API CLIENT":
		return DropClient{IfExists: p.accept("IF EXISTS"), Name: p.identifier()}
	case "SHOW API CLIENTS":
		return ShowClients{}
	}
	return p.restriction()
}

var rightsByName = map[string]catalog.Rights{
	"TABLE OWNER": catalog.Owner, "TABLE EDITOR": catalog.Editor, "TABLE VIEWER": catalog.MaySelect, "SHOW VIEW": catalog.MaySelect,
	"SELECT": catalog.MaySelect, "INSERT": catalog.MayInsert, "UPDATE": catalog.MayUpdate, "DELETE": catalog.MayDelete,
	"TRUNCATE": catalog.MayTruncate, "RUN": catalog.MayRun, "ALL PRIVILEGES": catalog.Editor, "ALL": catalog.Editor,
	"USE": catalog.MayUse, "WRITE": catalog.MayWrite,
}

func (p *parser) grants(revoke bool) Statement {
	s := Grants{Revoke: revoke}
	names := []string{"TABLE OWNER", "TABLE EDITOR", "TABLE VIEWER", "SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "RUN", "SHOW VIEW", "ALL PRIVILEGES", "ALL", "USE", "WRITE"}
	if ahead := *p; (!p.sees(names...) || p.sees("USE", "WRITE")) && ahead.sql("a role", "TO", "FROM", "ON") != "" && !ahead.sees("ON") {
		s.Grants = list(p, func() catalog.Grant { return catalog.Grant{Role: p.user().Name} })
	} else {
		var g catalog.Grant
		all := p.sees("ALL")
		for _, name := range list(p, func() string { return p.expect(names...) }) {
			g.Rights |= rightsByName[name]
		}
		p.withParameters(&g, revoke)
		p.expect("ON")
		if p.seesConnection(g.Rights) {
			g.Connection = p.grantedConnection(g.Rights)
		} else {
			g.On = p.grantObject(g.Rights)
		}
		g.Admin = all && g.On == catalog.Name{Database: catalog.EveryDatabase}
		s.Grants = []catalog.Grant{g}
	}
	if revoke {
		p.expect("FROM")
	} else {
		p.expect("TO")
	}
	s.To = list(p, p.user)
	p.withParameters(&s.Grants[0], revoke)
	if g := &s.Grants[0]; revoke && g.Rights.Has(catalog.MayRun) { // or a later GRANT RUN would bring it back
		g.Rights |= catalog.MayGiveParameters
	}
	if !revoke && p.accept("WITH GRANT OPTION") {
		if g := &s.Grants[0]; g.Rights.Has(catalog.Editor) {
			g.Rights = catalog.Owner
		} else {
			p.refuse(catalog.Unsupported.Errorf("only an owner shares a table; use GRANT TABLE OWNER"))
		}
	}
	return s
}

// withParameters reads WITH PARAMETERS, which may follow RUN or the users. To revoke that leaves RUN.
func (p *parser) withParameters(g *catalog.Grant, revoke bool) {
	if !g.Rights.Has(catalog.MayRun) || !p.accept("WITH PARAMETERS") {
		return
	}
	g.Rights |= catalog.MayGiveParameters
	if revoke {
		g.Rights &^= catalog.MayRun
	}
}

// seesConnection tells a grant on a connection from one on a table of that name.
func (p *parser) seesConnection(rights catalog.Rights) bool {
	return rights&catalog.ConnectionRights != 0 || p.sees("CONNECTION") && !p.sees("CONNECTION TO", "CONNECTION FROM", "CONNECTION .")
}

func (p *parser) grantedConnection(rights catalog.Rights) string {
	p.expect(string(Connection))
	if rights&^catalog.ConnectionRights != 0 {
		p.refuse(catalog.Syntax.Errorf("a connection has the rights USE and WRITE"))
	}
	return p.identifier()
}

const taskRights = catalog.MayRun | catalog.MayGiveParameters

func (p *parser) grantObject(rights catalog.Rights) catalog.Name {
	if rights&taskRights != 0 {
		if p.expect(string(Task), string(ExportTask)); rights&^taskRights != 0 {
			p.refuse(catalog.Syntax.Errorf("a task has the one right RUN"))
		}
		return p.name()
	}
	if p.accept("* . *") {
		return catalog.Name{Database: catalog.EveryDatabase}
	}
	if !p.sees("DATASET TO", "DATASET FROM", "DATASET .") {
		p.either("TABLE", "DATASET")
	}
	if ahead := *p; ahead.identifier() != "" && ahead.sees(". *") {
		defer p.expect(". *")
		return catalog.Name{Database: p.identifier()}
	}
	return p.name()
}

// FormatGrant writes a line of SHOW GRANTS. Tools read these as MySQL's, so an
// editor has ALL PRIVILEGES, and an owner those WITH GRANT OPTION.
func FormatGrant(g catalog.Grant, to string) string {
	to = " TO " + Quote(to) + "@`%`"
	rights, on := g.Rights.String(), QuoteName(g.On)
	switch {
	case g.Role != "":
		return "GRANT " + Quote(g.Role) + "@`%`" + to
	case g.Connection != "":
		on = string(Connection) + " " + Quote(g.Connection)
	case g.On.Database == catalog.EveryDatabase:
		on = "*.*"
	case g.On.Name == "":
		on = Quote(g.On.Database) + ".*"
	case g.Rights.Has(catalog.MayRun):
		on = string(Task) + " " + on
	}
	switch {
	case g.Rights.Has(catalog.MayGiveParameters):
		to += " WITH PARAMETERS"
	case g.Admin, g.Rights.Has(catalog.Owner) && on != "*.*":
		rights, to = "ALL PRIVILEGES", to+" WITH GRANT OPTION"
	case g.Rights.Has(catalog.Editor) && on != "*.*":
		rights = "ALL PRIVILEGES"
	case g.Rights == 0:
		rights = "USAGE"
	}
	return "GRANT " + rights + " ON " + on + to
}
