package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *site) definition(table string) string { return s.rows("SHOW CREATE TABLE " + table)[0][1] }

func TestMakingATableByHand(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE DATABASE hr", "CREATE ROLE makers", "GRANT 'Prism: Tables Create' TO makers")
	s.user("ann", "makers")
	p := s.person("ann")
	form := p.submit(p.follow(p.get("/tables"), "New table"), "action", "more", "database", "hr", "name", "pay/day? #1.`x", "label", "<b>Pay", "days", "30",
		"name.0", "Worker ID", "type.0", "varchar(20)", "key.0", "1", "name.2", "hired", "type.2", "DATE", "format.2", "dd.MM.yyyy", "label.2", "Hired on")
	refused := p.trySubmit(form, "action", "create", "name.7", "pay", "type.7", "MONEY", "required.7", "1", "default.7", "0 USD", "name.8", "note")
	assert.Contains(t, refused.text(), "The type of pay")
	page := p.submit(refused, "action", "create", "type.7", "CURRENCY")
	assert.Contains(t, page.text(), "<b>Pay")
	assert.NotContains(t, page.body, "<b>Pay")
	assert.Contains(t, page.text(), "by ann")
	assert.Equal(t, [][]string{
		{"Worker ID", "Worker ID", "VARCHAR(20)", "NULL", "1", "1", "NULL"},
		{"hired", "Hired on", "DATE", "dd.MM.yyyy", "0", "0", "NULL"},
		{"pay", "pay", "CURRENCY", "NULL", "1", "0", "0.00 USD"},
		{"note", "note", "TEXT", "NULL", "0", "0", "NULL"},
	}, s.rows("SELECT field_name, display_name, type, format, required, external_id, default_value FROM prism_system.fields WHERE database_name = 'hr'"))
	assert.Equal(t, [][]string{{"pay/day? #1.`x", "30"}}, s.rows("SELECT table_name, retain_days FROM prism_system.tables"))
	p.submit(p.follow(page, "Edit Worker ID"), "label", "Worker")
	assert.Contains(t, p.follow(p.get("/tables"), "<b>Pay").text(), "Worker External ID Worker ID")
}

const everyAttribute = `CREATE TABLE t (
	id INT AUTO_INCREMENT EXTERNAL ID COMMENT '\nfirst\r\nsecond ', code VARCHAR(5) COLLATE utf8mb4_0900_ai_ci REQUIRED DEFAULT ' a\nb' DISPLAY NAME ' Code ' COMMENT 'its code' UNIQUE,
	blank TEXT DEFAULT '', word TEXT DEFAULT 'CURRENT_TIMESTAMP', seen TIMESTAMP(3) DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP(3) FORMAT 'dd/MM/yyyy HH:mm',
	size ENUM('s','m') DEFAULT 'm', serial VARCHAR(40) DEFAULT (UUID()), flags BIT(4) DEFAULT 5,
	pay NUMERIC(9,2) DEFAULT 1.5, boss INSTANCE OF Worker, paid BOOLEAN DEFAULT TRUE, CONSTRAINT sane CHECK (pay > 0 AND
	code <> 'x')) DISPLAY NAME ' All ' COMMENT 'one\rtwo' DOCUMENTATION '\n\nread me' TAGS '["hr"]' RETAIN 9 DAYS`

func TestEditingATableChangesOnlyWhatWasTouched(t *testing.T) {
	s := newSite(t)
	s.sql(everyAttribute, "INSERT INTO t (id) VALUES (1)")
	p, want := s.person("root"), s.definition("t")
	forms := []string{"settings", "key", "check?kind=CHECK&name=sane"}
	for _, field := range s.rows("SELECT field_name FROM prism_system.fields") {
		forms = append(forms, "field?name="+field[0])
	}
	for _, form := range forms {
		assert.Contains(t, p.fill("/tables/t/"+form).text(), "Nothing was changed", form)
	}
	for _, edit := range []struct{ form, control, value, before, after string }{
		{"field?name=code", "type", "VARCHAR(9)", "varchar(5)", "varchar(9)"},
		{"field?name=code", "label", "Short", "' Code '", "'Short'"},
		{"field?name=code", "comment", "", " COMMENT 'its code'", ""},
		{"field?name=code", "required", "", "ai_ci NOT NULL", "ai_ci"},
		{"field?name=size", "type", "ENUM('s','m','l')", "'s','m'", "'s','m','l'"},
		{"field?name=serial", "type", "VARCHAR(50)", "varchar(40)", "varchar(50)"},
		{"field?name=serial", "default", "(UPPER(UUID()))", "(UUID())", "(UPPER(UUID()))"},
		{"field?name=serial", "default", "'(none)'", "(UPPER(UUID()))", "'(none)'"},
		{"field?name=id", "type", "BIGINT", "`id` int", "`id` bigint"},
		{"field?name=seen", "type", "TIMESTAMP(6)", "(3)", "(6)"},
		{"field?name=seen", "format", "yyyy-MM-dd HH:mm", "dd/MM/yyyy", "yyyy-MM-dd"},
		{"field?name=blank", "default", "", "`blank` text DEFAULT ('')", "`blank` text"},
		{"field?name=blank", "default", "''", "`blank` text", "`blank` text DEFAULT ('')"},
		{"settings", "days", "12", "RETAIN 9", "RETAIN 12"},
		{"settings", "label", "Every", "' All '", "'Every'"},
		{"check?kind=CHECK&name=sane", "name", "sound", "`sane`", "`sound`"},
		{"check?kind=CHECK&name=sound", "enforced", "", "'x')", "'x') /*!80016 NOT ENFORCED */"},
		{"check?kind=CHECK&name=sound", "condition", "pay > 1 -- at least", "pay > 0 AND\n\tcode <> 'x'", "pay > 1"},
	} {
		require.Contains(t, want, edit.before)
		want = strings.ReplaceAll(want, edit.before, edit.after)
		p.fill("/tables/t/"+edit.form, edit.control, edit.value)
		require.Equal(t, want, s.definition("t"), "%v", edit)
	}

	fields := s.rows("SELECT field_name FROM prism_system.fields")
	for _, field := range slices.Concat(fields[1:], fields[:1]) {
		p.fill("/tables/t/field?name="+field[0], "after", "")
	}
	for _, field := range slices.Backward(fields[1:]) {
		p.fill("/tables/t/field?name="+field[0], "after", "id")
	}
	require.Equal(t, want, s.definition("t"), "each field has moved, and come back")

	stale := p.get("/tables/t/field?name=pay")
	s.sql("ALTER TABLE t MODIFY pay NUMERIC(12,2) DEFAULT 3 COMMENT 'newer'")
	refused := p.trySubmit(stale, "label", "Short", "after", "")
	assert.Contains(t, refused.text(), "display names are unique")
	p.submit(refused, "label", "Pay")
	assert.Contains(t, s.definition("t"), "(\n  `pay` decimal(12,2) DEFAULT '3.00' COMMENT 'newer',", "another's change stays")

	p.fill("/tables/t/field?name=word", "name", "a word", "label", "Word")
	assert.Equal(t, "/tables/"+url.PathEscape("all of it"), p.fill("/tables/t/settings", "name", "all of it").path)
	assert.Equal(t, "CURRENT_TIMESTAMP", s.value("SELECT `a word` FROM `all of it`"))
}

func TestFieldsAndRulesComeAndGo(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE sites (land TEXT, code INT, EXTERNAL ID (land, code))", "CREATE TABLE t (id INT, code INT, land TEXT)", "INSERT INTO t (id) VALUES (1)")
	p := s.person("root")
	p.fill("/tables/t/add-field", "name", "pay", "type", "DECIMAL(9,2)", "default", "5", "required", "1")
	assert.Equal(t, "5.00", s.value("SELECT pay FROM t"))
	assert.Contains(t, p.trySubmit(p.get("/tables/t/check"), "condition", "pay > 9").text(), "t_chk_1", "the stored row breaks it")
	assert.Contains(t, p.trySubmit(p.get("/tables/t/check"), "condition", "1), DROP pay, ADD CHECK (1").text(), "syntax error")
	p.fill("/tables/t/check", "condition", "pay > 0", "name", "paid")
	p.fill("/tables/t/key", "fields", "id")
	p.fill("/tables/t/unique", "fields", "code", "fields", "pay", "name", "pair")
	rules := p.fill("/tables/t/foreign-key?parent=sites", "field.0", "land", "field.1", "code", "name", "site")
	assert.Contains(t, rules.text(), "External ID id pair code, pay is unique Remove site land, code refers to sites land, code Remove paid pay > 0 Remove Edit")
	assert.NotContains(t, p.get("/tables/t").text(), "Remove", "each field is in the key or in a rule")
	for _, name := range []string{"pair", "site", "paid"} {
		rules = p.submit(p.follow(rules, "Remove "+name))
	}
	p.submit(p.follow(p.get("/tables/t"), "Remove code"))
	assert.Contains(t, s.definition("t"), "(\n  `id` int NOT NULL,\n  `land` text,\n  `pay` decimal(9,2) NOT NULL DEFAULT '5.00',\n  PRIMARY KEY (`id`)\n)")
}

func TestDroppingATableAndBringingItBack(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE DATABASE hr", "CREATE TABLE hr.t (id INT)", "INSERT INTO hr.t VALUES (7)", "CREATE DATA CHANGE TASK feed INSERT INTO hr.t SOURCE (SELECT 1 AS id)")
	p := s.person("root")
	asked := p.follow(p.get("/tables/hr.t"), "Drop")
	assert.Contains(t, asked.text(), "bring it back for 7 days")
	assert.Regexp(t, "is dropped.*feed", p.submit(asked).text())

	s.sql("CREATE TABLE hr.t (other INT)")
	assert.Equal(t, http.StatusConflict, p.trySubmit(asked).status, "the page was about the earlier table")
	asked = p.get("/tables/hr.t/drop")
	s.sql("ALTER TABLE hr.t RETAIN 0 DAYS")
	assert.Contains(t, p.trySubmit(asked).text(), "is not dropped")
	assert.Contains(t, p.get("/tables/hr.t/drop").text(), "for good")

	taken := p.trySubmit(p.follow(p.get("/dropped"), "Bring back t"))
	assert.Equal(t, http.StatusBadRequest, taken.status)
	assert.Equal(t, "/tables/hr.old", p.submit(taken, "name", "old").path)
	assert.Equal(t, "7", s.value("SELECT id FROM hr.old"))
}

func TestATablesPageOffersOnlyWhatIsAllowed(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE `a b` (id INT)", "CREATE DATASET d AS SELECT 1 AS id", "PUBLISH DATASET d AS snap")
	s.user("viewer", "SELECT ON `a b`")
	s.user("loader", "INSERT ON `a b`")
	s.user("editor", "TABLE EDITOR ON prism.*")
	s.user("owner", "TABLE OWNER ON `a b`")
	offers := func(user, path string) string {
		var offered []string
		page := s.person(user).get(path).body
		for _, words := range []string{"New table", "Drop", "Settings", "Load data", "Rows", "Access", "Add a field"} {
			if _, content, _ := strings.Cut(page, "<main"); strings.Contains(content, ">"+words+"</a>") || strings.Contains(content, ">"+words+"</button>") {
				offered = append(offered, words)
			}
		}
		return strings.Join(offered, ", ")
	}
	assert.Equal(t, "Rows", offers("viewer", "/tables/a%20b"))
	assert.Equal(t, "Load data", offers("loader", "/tables/a%20b"))
	assert.Equal(t, "Drop, Settings, Load data, Rows, Add a field", offers("editor", "/tables/a%20b"))
	assert.Equal(t, "Drop, Settings, Load data, Rows, Access, Add a field", offers("owner", "/tables/a%20b"))
	assert.Equal(t, "Settings, Rows", offers("editor", "/tables/snap"))
	assert.Empty(t, offers("editor", "/tables"))
	assert.Equal(t, "New table", offers("root", "/tables"))

	p := s.person("editor")
	p.fill("/tables/snap/settings", "days", "90")
	assert.Contains(t, s.definition("snap"), "RETAIN 90 DAYS")
	for _, path := range []string{"/new/table", "/tables/snap/add-field", "/new/connection"} {
		assert.Equal(t, http.StatusForbidden, p.send(p.client, "GET", path, body{}).status, path)
	}
}

func TestATableThatAnotherRefersToOffersNoDrop(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE DATABASE hr", "CREATE TABLE `Cost centers` (id INT EXTERNAL ID)",
		"CREATE TABLE hr.staff (id INT EXTERNAL ID, boss INT, center INT, FOREIGN KEY (boss) REFERENCES hr.staff (id), FOREIGN KEY (center) REFERENCES prism.`Cost centers` (id))")
	p := s.person("root")
	assert.NotContains(t, p.get("/tables/Cost%20centers").body, `id="drop"`)
	refused := p.send(p.client, "GET", "/tables/Cost%20centers/drop", body{})
	assert.Regexp(t, "cannot be dropped while hr.staff refers to it.* By a foreign key of hr.staff", refused.text())

	p.submit(p.follow(p.get("/tables/hr.staff"), "Drop"))
	p.submit(p.follow(p.get("/tables/Cost%20centers"), "Drop"))
	assert.Empty(t, s.rows("SELECT * FROM prism_system.tables"))
}
