package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestManagingUsersAndRoles(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE (SELECT 1 AS id)")
	p := s.person("root")
	const name, quoted = "o'`neil TO <x>@/?", "'o''`neil TO <x>@/?'"
	refused := p.trySubmit(p.get("/new/user"), "name", name, "password", password, "again", "other")
	assert.Contains(t, refused.text(), "passwords differ")
	assert.NotContains(t, refused.body, password)
	page := p.submit(refused, "password", password, "again", password)

	role := p.fill("/new/role", "name", "payroll")
	p.submit(p.follow(role, "Role or domain"), "role", "Prism: Tables Create")
	p.submit(p.follow(page, "Role or domain"), "role", "payroll")
	p.submit(p.follow(page, "Rights on a database"), "database", "*", "rights", "TABLE EDITOR")
	p.submit(p.follow(page, "Rights on a database"), "database", "prism", "rights", "SELECT", "rights", "INSERT")
	s.sql("GRANT TABLE OWNER ON t TO "+quoted, "GRANT RUN ON DATA CHANGE TASK k TO "+quoted+" WITH PARAMETERS")
	assert.Contains(t, p.get(page.path).text(), "Role payroll Revoke Run k Revoke Owner t Revoke Read, Insert All of the database prism Revoke Editor All databases Revoke")
	assert.Contains(t, p.follow(p.get("/access?q=neil+payroll"), name).text(), "Role payroll")

	user := s.person(name)
	own := user.get("/access")
	assert.Contains(t, own.text(), "Your rights")
	assert.NotRegexp(t, "Revoke|Drop|Administrator", own.text())
	assert.Contains(t, user.get("/tables").text(), "New table", "the domain comes through the role")
	assert.Equal(t, http.StatusNotFound, user.send(user.client, "GET", "/access/account?name=root", body{}).status)
	assert.Equal(t, http.StatusForbidden, user.try("/access/administrator?name="+url.QueryEscape(name)).status)

	for range 5 {
		line := s.rows("SHOW GRANTS FOR " + quoted)
		p.post("/access/revoke?name="+url.QueryEscape(name), "grant", line[len(line)-1][0])
	}
	assert.Contains(t, p.get(page.path).text(), "Nothing yet")
	assert.Contains(t, p.submit(p.follow(page, "Administrator")).text(), "Administrator Everything")

	p.submit(p.follow(page, "New password"), "password", "another one", "again", "another one")
	assert.Contains(t, user.get("/tables").path, "/signin")
	p.submit(p.follow(page, "Drop"))
	p.submit(p.follow(role, "Drop"))
	assert.Equal(t, [][]string{{"root"}}, s.rows("SELECT user_name FROM prism_system.users"))
}

func TestAnOwnerSharesATable(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "CREATE TABLE u (id INT)", "CREATE VIEW w AS SELECT 1 AS n")
	s.user("ann", "TABLE OWNER ON t", "TABLE OWNER ON w", "SELECT ON u")
	s.user("bo")
	s.user("auditor", "SELECT ON prism.*", "TABLE EDITOR ON u")
	p := s.person("ann")
	assert.Contains(t, p.trySubmit(p.get("/tables/t/share"), "grantee", "nobody", "rights", "SELECT").text(), "no user or role")
	page := p.fill("/tables/t/share", "grantee", "bo", "rights", "SELECT", "rights", "UPDATE")
	assert.Contains(t, page.text(), "ann Owner Remove bo Read, Update Remove")
	assert.Contains(t, s.person("root").get(page.path).text(), "auditor Read All of the database prism")
	assert.Contains(t, p.fill("/views/w/share", "grantee", "bo", "rights", "SELECT").text(), "bo Read")
	assert.NotContains(t, page.body+p.query("SELECT * FROM prism_system.grants").body, "auditor")
	assert.Contains(t, s.person("bo").query("SELECT * FROM prism_system.grants").text(), "0 rows")

	p.submit(p.follow(page, "Stop sharing with bo"))
	assert.Equal(t, [][]string{{"w", "SELECT"}}, s.rows("SELECT table_name, rights FROM prism_system.grants WHERE grantee = 'bo'"))
}

func TestPoliciesAndMasksAreMadeOnATablesPage(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE DATABASE hr", "CREATE TABLE hr.t (mark TEXT, region TEXT, pay INT)", "INSERT INTO hr.t VALUES ('r1', 'EU', 4242), ('r2', 'US', 4343)",
		"CREATE TABLE hr.regions AS SELECT 'EU' AS region", "CREATE ROLE 'pay, roll'")
	s.user("ann", "TABLE OWNER ON hr.*")
	s.user("bo", "TABLE EDITOR ON hr.t")
	ann, bo := s.person("ann"), s.person("bo")
	ann.fill("/tables/hr.t/policy", "name", "own", "expression", "region IN (SELECT region FROM regions)", "to", "bo\n pay, roll\n")
	page := ann.fill("/tables/hr.t/mask", "name", "hide", "field", "pay", "expression", "0", "except", "pay, roll")
	assert.Contains(t, page.text(), "own by ann bo, pay, roll region IN")
	assert.Contains(t, page.text(), "hide by ann pay 0 except to pay, roll")

	rows := bo.get("/tables/hr.t?tab=rows")
	assert.Contains(t, rows.text(), "r1 EU 0")
	assert.NotRegexp(t, "r2|4242|Load data|Settings", rows.text())
	assert.Empty(t, marks(bo.get(filtered("/tables/hr.t?tab=rows", "pay", "is", "4242"))))
	assert.NotRegexp(t, "r2|4242|4343", bo.get(filtered("/tables/hr.t?tab=history", "region", "is not null", "")).text())
	assert.Equal(t, http.StatusForbidden, bo.send(bo.client, "GET", "/tables/hr.t/policy?name=own", body{}).status)

	assert.Contains(t, s.person("root").fill("/tables/hr.t/policy?name=own").text(), "own by ann", "a save without a change keeps the author")
	assert.Contains(t, ann.submit(ann.follow(page, "Edit own"), "expression", "region = 'US'").text(), "bo, pay, roll region = 'US'")
	assert.Equal(t, "r2", marks(bo.get(rows.path)))
	ann.submit(ann.follow(page, "Remove own"))
	ann.submit(ann.follow(page, "Remove hide"))
	assert.Contains(t, bo.get(rows.path).text(), "r1 EU 4242 r2 US 4343")
}

func TestSharingAConnection(t *testing.T) {
	s := newSite(t)
	s.withLake()
	s.user("ann", "'Prism: Manage Connection'")
	s.user("bo")
	ann, bo := s.person("ann"), s.person("bo")
	page := ann.fill("/connections/lake/share", "grantee", "bo", "rights", "USE")
	assert.Contains(t, page.text(), "bo Use Remove")
	assert.Contains(t, bo.get("/access").text(), "Use The connection lake")
	theirs := bo.get("/connections/lake?objects=1").text()
	assert.Contains(t, theirs, "in/orders.csv")
	assert.NotRegexp(t, "Edit|Share|bucket", theirs)
	ann.submit(ann.follow(page, "Stop sharing with bo"))
	assert.Equal(t, http.StatusNotFound, bo.send(bo.client, "GET", "/connections/lake", body{}).status)
}
