package console

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// accountPath is the address of an account's page or, with a verb, of one of its forms. The name may be any text.
func accountPath(verb, name string) string {
	return "/access/" + verb + "?name=" + url.QueryEscape(name)
}

func listAccounts(v *visit) error {
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	if !grants.Admin {
		return v.redirect(accountPath("account", v.db.User()))
	}
	all, err := v.db.Accounts(v.Context())
	if err != nil {
		return err
	}
	page := struct {
		paged[data.Account]
		Search string
	}{Search: v.search()}
	if page.paged, err = pageIn(v, searched(all, page.Search, func(a data.Account) string { return a.Name + " " + a.Roles })); err != nil {
		return err
	}
	return show(v, frame{Template: "accounts", Title: "Access", Section: "access"}, page)
}

// An account is the user or role that a page is about.
type account struct {
	data.Account
	// Admin says that the page's own user is an administrator.
	Admin  bool
	others []data.Account
}

// MayChange reports whether the user may change its rights, and drop it.
func (a account) MayChange() bool { return a.Admin && a.Name != catalog.Root }

func (a account) form(title, submit string, controls ...control) form {
	return form{Title: title, Submit: submit, Back: accountPath("account", a.Name), BackLabel: a.Name, Section: "access", Groups: ungrouped(controls...)}
}

// aboutAccount makes a handler for the account that an address names.
func aboutAccount(handle func(*visit, account) error) func(*visit) error {
	return func(v *visit) error {
		all, err := v.db.Accounts(v.Context())
		if err != nil {
			return err
		}
		i := slices.IndexFunc(all, func(a data.Account) bool { return a.Name == v.query("name") })
		if i < 0 {
			return data.NotFound("user or role")
		}
		grants, err := v.db.Grants(v.Context())
		if err != nil {
			return err
		}
		found := all[i]
		return handle(v, account{found, grants.Admin, slices.Delete(all, i, i+1)})
	}
}

// A shownGrant is one thing that an account has been given.
type shownGrant struct {
	What, On, Path string
	// Line is how SHOW GRANTS spells it.
	Line string
}

func showGrant(g catalog.Grant, to string) shownGrant {
	shown := shownGrant{What: rightsWords(g.Rights.String()), On: scopeWords(g.On), Line: script.Grant(g, to)}
	switch _, isDomain := catalog.Domain(g.Role); {
	case g.Admin:
		shown.What, shown.On = "Administrator", "Everything"
	case isDomain:
		shown.What, shown.On = "Security domain", g.Role
	case g.Role != "":
		shown.What, shown.On, shown.Path = "Role", g.Role, accountPath("account", g.Role)
	case g.Connection != "":
		shown.On, shown.Path = "The connection "+g.Connection, connectionPath(g.Connection)
	case g.Rights.Has(catalog.MayRun):
		shown.Path = link("tasks", g.On)
	case g.On.Name != "":
		shown.Path = link("tables", g.On)
	}
	return shown
}

func scopeWords(on catalog.Name) string {
	switch {
	case on.Database == catalog.EveryDatabase:
		return "All databases"
	case on.Name == "":
		return "All of the database " + on.Database
	}
	return data.Short(on)
}

func showAccount(v *visit, a account) error {
	grants, err := v.db.GrantsOf(v.Context(), a.Name)
	if err != nil {
		return err
	}
	page := struct {
		account
		paged[shownGrant]
		// Own says that it is the user's, whose rights are listed with those of their roles.
		Own bool
	}{account: a, Own: a.Name == v.db.User()}
	var shown []shownGrant
	for _, g := range slices.Backward(grants) { // which puts the roles first
		shown = append(shown, showGrant(g, a.Name))
	}
	if page.paged, err = pageIn(v, shown); err != nil {
		return err
	}
	return show(v, frame{Template: "account", Title: a.Name, Section: "access"}, page)
}

func passwordControls() []control {
	return []control{
		{Widget: password, Name: "password", Label: "Password", Hint: "Choose a long one.", Required: true},
		{Widget: password, Name: "again", Label: "The password again", Required: true},
	}
}

// identifiedBy spells the clause that sets the password of those controls.
func (v *visit) identifiedBy() (string, error) {
	switch typed := v.typed("password"); {
	case typed == "":
		return "", data.Invalid("password", "a user without a password cannot sign in")
	case typed != v.typed("again"):
		return "", data.Invalid("again", "the two passwords differ")
	default:
		return " IDENTIFIED BY " + script.Text(typed), nil
	}
}

func newAccountForm(kind string, controls ...control) form {
	controls = slices.Insert(controls, 0, control{Name: "name", Label: "Name", Required: true})
	return form{Title: "New " + kind, Submit: "Make the " + kind, Back: "/access", BackLabel: "Access", Section: "access", Groups: ungrouped(controls...)}
}

func makeUser(v *visit) error {
	return v.serveForm(newAccountForm("user", passwordControls()...), func() error {
		clause, err := v.identifiedBy()
		if err != nil {
			return err
		}
		return v.commit("CREATE USER "+script.Name(v.field("name"))+clause, accountPath("account", v.field("name")), "The user is made, and has no rights yet.")
	})
}

func makeRole(v *visit) error {
	f := newAccountForm("role")
	f.Intro = "A role holds rights for all the users who are given it."
	return v.serveForm(f, func() error {
		return v.commit("CREATE ROLE "+script.Name(v.field("name")), accountPath("account", v.field("name")), "The role is made, and has no rights yet.")
	})
}

func setPassword(v *visit, a account) error {
	f := a.form("New password", "Set the password", passwordControls()...)
	f.Intro = "This signs " + a.Name + " out of the console everywhere."
	return v.serveForm(f, func() error {
		clause, err := v.identifiedBy()
		if err != nil {
			return err
		}
		return v.commit("ALTER USER "+script.Name(a.Name)+clause, f.Back, "The password is set.")
	})
}

func dropAccount(v *visit, a account) error {
	f := a.form("Drop "+a.Name+"?", "Drop "+a.Name)
	f.Danger, f.Intro = true, "Its rights go for good, and a later account of this name inherits none."
	return v.serveForm(f, func() error {
		return v.commit("DROP USER "+script.Name(a.Name), "/access", "The account "+a.Name+" is dropped.")
	})
}

func grantRole(v *visit, a account) error {
	choices := []choice{{"", "Choose one"}}
	for _, other := range a.others {
		if other.IsRole && other.Name != catalog.Root {
			choices = append(choices, plainChoice(other.Name))
		}
	}
	choices = append(choices, choicesOf(catalog.Domains(), plainChoice)...)
	f := a.form("Give a role", "Give it", control{Widget: menu, Name: "role", Label: "Role or security domain", Choices: choices, Required: true})
	return v.serveForm(f, func() error {
		if v.typed("role") == "" {
			return data.Invalid("role", "choose a role")
		}
		return v.commit(script.Grant(catalog.Grant{Role: v.typed("role")}, a.Name), f.Back, "The role is given.")
	})
}

// grantWidely gives rights on whole databases. Those on one table are given on its page.
func grantWidely(v *visit, a account) error {
	databases, err := v.db.Databases(v.Context())
	if err != nil {
		return err
	}
	scopes := choicesOf(append(databases, catalog.EveryDatabase), func(name string) choice { return choice{name, scopeWords(catalog.Name{Database: name})} })
	f := a.form("Give rights on a database", "Give them", control{Widget: menu, Name: "database", Label: "On", Choices: scopes}, rightsControl(tableLevels()))
	f.Intro = "They hold for its tables, views and datasets, later ones too. To share one table, open its Access tab."
	return v.serveForm(f, func() error {
		rights, err := v.postedRights(tableLevels())
		if err != nil {
			return err
		}
		return v.commit(script.Grant(catalog.Grant{Rights: rights, On: catalog.Name{Database: v.typed("database")}}, a.Name), f.Back, "The rights are given.")
	})
}

func makeAdministrator(v *visit, a account) error {
	f := a.form("Make "+a.Name+" an administrator?", "Make an administrator")
	f.Danger, f.Intro = true, "An administrator reads and changes every table, whatever its policies and masks, and manages all accounts."
	return v.serveForm(f, func() error {
		everything := catalog.Grant{Admin: true, On: catalog.Name{Database: catalog.EveryDatabase}}
		return v.commit(script.Grant(everything, a.Name), f.Back, "The rights are given.")
	})
}

func revokeGrant(v *visit, a account) error {
	g, err := script.ParseGrant(v.typed("grant"))
	if err != nil || g == (catalog.Grant{}) {
		return data.Refuse(http.StatusBadRequest, "the form names no grant")
	}
	return v.report(accountPath("account", a.Name), "The grant is taken back.", v.db.Exec(v.Context(), script.Revoke(g, a.Name)))
}
