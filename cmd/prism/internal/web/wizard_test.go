package web_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p *person) uploadAs(path, name, content string) reply {
	p.Helper()
	return p.good(p.send(p.client, "POST", path, multipartOf(part{"csrf", "", p.token}, part{"file", name, content})))
}

// draftOf starts a draft with a file, and takes it to Source Options.
func (p *person) draftOf(content string) (draft string, options reply) {
	p.Helper()
	draft = p.startWizard()
	return draft, p.submit(p.upload(draft+"source", content))
}

// review opens a draft's Review step, once its dry run has ended.
func (p *person) review(draft string) reply {
	p.Helper()
	for {
		page := p.send(p.client, "GET", draft+"review", body{})
		require.Equal(p, http.StatusOK, page.status, page.text())
		if !strings.Contains(page.body, "data-running") {
			return page
		}
		p.sql("WAIT FOR ACTIVITY " + p.value("SELECT MAX(activity_id) FROM prism_system.activities"))
	}
}

// onToReview takes a draft from Mapping to Review, with some of its settings.
func (p *person) onToReview(draft string, settings ...string) reply {
	p.Helper()
	p.submit(p.fill(draft+"mapping"), settings...)
	return p.review(draft)
}

// runUnsaved presses Run Without Saving, and gives the page on which that ends.
func (p *person) runUnsaved(draft string) reply {
	p.Helper()
	page := p.trySubmit(p.review(draft), "action", "run")
	if strings.HasPrefix(page.path, draft) && strings.Contains(page.body, `id="running"`) {
		return p.review(draft)
	}
	return page
}

func TestTheWizardMakesATableAndATask(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	draft := p.startWizard()
	assert.Equal(t, draft+"source", p.get(draft+"review").path, "no step is skipped")
	assert.Contains(t, p.trySubmit(p.get(draft+"source")).text(), "Upload a file first")
	source := p.upload(draft+"source", "Worker ID;<b>Name`;Pay\n1;<script>x</script>;10,5\n2;Bo;lots\n3;Cy\n")
	options := p.submit(source)
	assert.Contains(t, options.text(), "1 <script>x</script> 10,5 2 Bo lots 3 Cy null This row will be rejected: expected 3 fields, found 2")
	assert.Contains(t, p.trySubmit(options, "type.Pay", "MONEY").text(), "is not a type")
	target := p.submit(options, "option.decimal_separator", ",")
	mapping := p.submit(target, "name", "staff", "label", "<u>Staff", "key.Worker+ID", "1", "required.%3Cb%3EName%60", "1", "operation", "UPSERT")
	p.fill(draft+"options", "type.Pay", "numeric(9, 2)") // which the new table follows
	review := p.onToReview(draft, "errors", "90%")
	assert.Contains(t, review.text(), "Read 3 Inserted 1 Updated 0 Unchanged 0 Deleted 0 Skipped 0 Rejected 2")
	assert.Contains(t, review.text(), "Pay DECIMAL(9,2)")
	assert.NotContains(t, review.text(), "Nothing fills")
	assert.Empty(t, s.rows("SHOW TABLES"), "the table is made only by a save or a run")

	run := p.settle(p.submit(review, "action", "save-run"))
	assert.Contains(t, review.text(), s.task("load_staff"), "the review shows what is saved")
	assert.Equal(t, "CREATE DATA CHANGE TASK `load_staff` UPSERT INTO `staff` SOURCE UPLOAD OPTIONS (`decimal_separator` = ',') FIELDS (`Pay` DECIMAL(9,2)) MAX ERRORS 90 PERCENT", s.task("load_staff"))
	assert.Equal(t, [][]string{{"1", "<script>x</script>", "10.50"}}, s.rows("SELECT * FROM staff"))
	assert.Equal(t, http.StatusNotFound, p.trySubmit(review, "action", "run").status, "a draft runs once")
	pages := source.body + options.body + target.body + mapping.body + review.body + run.body
	for _, path := range []string{"/", "/tables", "/tables/staff", "/tables/staff?tab=rows", "/tasks", "/tasks/load_staff", "/activities"} {
		pages += p.get(path).body
	}
	assert.NotRegexp(t, `<script>|<b>Name|<u>|<i>|ZgotmplZ| style=`, pages)

	corrected := strings.Replace(p.get(run.path+"/errors.csv").body, "lots", `"7,25"`, 1)
	corrected = strings.Replace(corrected, "3,Cy,", "3,Cyd,", 1) // or it is rejected again
	second := p.settle(p.upload(run.path+"/correct", corrected))
	assert.Equal(t, [][]string{{"10.50"}, {"7.25"}, {"NULL"}}, s.rows("SELECT Pay FROM staff ORDER BY Worker_ID"))
	assert.Contains(t, p.post(second.path+"/undo").text(), "Undone by")
	assert.Equal(t, "1", s.value("SELECT COUNT(*) FROM staff"))
	assert.Empty(t, s.rows("SHOW FILE CONTAINERS"))
}

func TestMapping(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, a TEXT, b TEXT, n INT)", "CREATE TABLE src (ID INT, A TEXT, other TEXT)", "INSERT INTO src VALUES (1, 'x', 'y')")
	p := s.person("root")
	draft := p.startWizard("table", "t")
	page := p.submit(p.submit(p.fill(draft+"source?kind=catalog", "text", "src")), "operation", "UPSERT")
	assert.Contains(t, page.text(), "n INT Not mapped ID An expression", "text is not offered to a number")
	assert.Contains(t, p.onToReview(draft).text(), "Nothing fills these 2 fields: b, n.")
	for want, picks := range map[string][]string{
		"`src` MAP (`b` = `other`) Save": {"map.b", "field:other"},
		"MAP ONLY (`id` = `ID`) Save":    {"map.a", ""},
		"`src` MAP (`n` = ID + 1) Save":  {"map.n", "expression", "expr.n", "ID + 1; -- one more"},
	} {
		p.post(draft+"mapping", picks...)
		assert.Contains(t, p.review(draft).text(), want)
		assert.NotContains(t, p.fill(draft+"mapping", "action", "reset").text(), "Changed")
	}
	refusal := p.trySubmit(p.get(draft+"mapping"), "map.id", "").text()
	assert.Contains(t, refusal, "key id is not mapped; choose a source field in Mapping")
	assert.Contains(t, p.try(draft+"mapping", "map.n", "expression", "expr.n", "1) -- ").text(), "syntax error")
	assert.Contains(t, p.try(draft+"mapping", "map.n", "field:other").text(), "not one of the choices")
	assert.Contains(t, p.fill(draft+"mapping", "action", "preview", "map.b", "field:other").text(), "Changed")
	assert.Contains(t, p.review(draft).text(), "Insert 1 a x b y")
	assert.Empty(t, s.rows("SELECT * FROM t"))

	assert.Contains(t, p.runUnsaved(draft).path, "/activities/")
	assert.Equal(t, [][]string{{"1", "x", "y", "NULL"}}, s.rows("SELECT * FROM t"))
	assert.Empty(t, s.rows("SHOW DATA CHANGE TASKS"))
}

func TestADeleteFindsOnlyTheRowsThatAreMeant(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT, name TEXT)", "INSERT INTO t VALUES (2, 'Bo'), (1, 'Al')")
	p := s.person("root")
	draft, options := p.draftOf("id\n1\n")
	mapping := p.submit(p.submit(options), "table", "t", "operation", "DELETE")
	assert.Contains(t, mapping.text(), "has no external ID, so a delete can find its rows only by a number that Prism has given them")
	assert.Contains(t, p.trySubmit(mapping).text(), "Choose what to match rows by")
	mapping = p.submit(mapping, "action", "preview", "key", "WPA_RowID")
	assert.Contains(t, p.trySubmit(mapping, "map.WPA_RowID", "field:id").text(), "not one of the choices")
	assert.Contains(t, p.trySubmit(mapping).text(), "is not mapped")

	p.fill(draft+"source?kind=query", "text", "SELECT WPA_RowID FROM t WHERE id = 1;")
	review := p.onToReview(draft)
	assert.Regexp(t, `It deletes the rows of t that its source names.* Delete \d+ id 1 name Al `, review.text())
	page := p.submit(review, "action", "save")
	assert.Equal(t, "/tasks/delete_from_t", page.path)
	assert.Contains(t, page.text(), "Run delete_from_t It deletes the rows of t")
	p.settle(p.post(page.path + "/run"))
	assert.Equal(t, [][]string{{"2", "Bo"}}, s.rows("SELECT * FROM t"))
}

func TestAFileWithoutAHeader(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	draft, options := p.draftOf("02134,01/02/2024 09:30\n10001,03/04/2024 17:00\n")
	assert.Contains(t, options.text(), "seems to have no header; set “Header row” to None")
	options = p.submit(options, "action", "preview", "option.header", "false")
	assert.Contains(t, options.text(), "Column 1 Column 2 02134 01/02/2024 09:30")
	options = p.submit(options, "action", "preview", "name.1of2", "zip", "name.2of2", "seen", "format.2of2", "dd/MM/yyyy HH:mm")
	options = p.submit(options, "action", "preview", "option.delimiter", "|")
	assert.Contains(t, options.text(), "Column 1 02134,01/02/2024 09:30")
	p.submit(p.submit(options, "option.delimiter", ""), "name", "t")
	p.onToReview(draft)
	p.runUnsaved(draft)
	assert.Equal(t, [][]string{{"02134", "2024-02-01 09:30:00"}, {"10001", "2024-04-03 17:00:00"}}, s.rows("SELECT zip, seen FROM t ORDER BY zip"))
}

func TestHeadingsThatDeriveOneName(t *testing.T) {
	const file = "id,Pay ($),Pay (€)\n1,10,20\n"
	s := newSite(t)
	s.sql("CREATE TABLE old (id INT, pay INT)")
	p := s.person("root")
	draft, options := p.draftOf(file)
	mapping := p.submit(p.submit(options), "table", "old")
	assert.Contains(t, mapping.body, `value="field:id" selected`, "the other fields keep their matches")
	assert.Contains(t, p.trySubmit(mapping).text(), "both match pay; choose one in Mapping")
	p.submit(p.submit(mapping, "map.pay", "field:Pay+%28%E2%82%AC%29"))
	p.runUnsaved(draft)
	assert.Equal(t, [][]string{{"1", "20"}}, s.rows("SELECT * FROM old"))

	draft, options = p.draftOf(file)
	p.submit(options)
	p.fill(draft+"target?kind=new", "name", "made")
	assert.NotContains(t, p.onToReview(draft).text(), "Nothing fills")
	p.runUnsaved(draft)
	assert.Equal(t, [][]string{{"1", "10", "20"}}, s.rows("SELECT * FROM made"))
}

func TestAFailedRunKeepsItsDraft(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	draft, options := p.draftOf("id,pay\n1,10\n2,lots\n")
	p.submit(p.submit(options, "type.pay", "INT"), "name", "t")
	assert.Contains(t, p.onToReview(draft, "errors", "0").text(), "This run would fail")
	back := p.runUnsaved(draft)
	assert.Equal(t, draft+"review", back.path)
	assert.Contains(t, back.text(), "your draft is as you left it")

	p.fill(draft+"options", "type.pay", "TEXT")
	assert.Contains(t, p.runUnsaved(draft).path, "/activities/")
	assert.Equal(t, [][]string{{"1", "10"}, {"2", "lots"}}, s.rows("SELECT * FROM t ORDER BY id"))

	draft, options = p.draftOf("id\n1\n")
	p.submit(options)
	p.fill(draft+"target?kind=new", "name", "u")
	s.sql("CREATE DATA CHANGE TASK load_u INSERT INTO t SOURCE UPLOAD")
	assert.Contains(t, p.trySubmit(p.onToReview(draft), "action", "save").text(), "already exists; give this one another name")
	assert.Equal(t, [][]string{{"t"}}, s.rows("SHOW TABLES"), "a save that fails leaves no table")
}

func TestFilesAreReplacedAndRemovedOneByOne(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	draft := p.startWizard()
	p.uploadAs(draft+"source", "a.csv", "id\nwrong\n")
	p.uploadAs(draft+"source", "b.csv", "id\nsecond\n")
	p.uploadAs(draft+"source", "c.csv", "id\nthird\n")
	assert.Contains(t, p.send(p.client, "POST", draft+"source", multipartOf(part{"csrf", "", p.token}, part{"file", "c.csv", ""})).text(), "is empty")
	p.uploadAs(draft+"source", "a.csv", "id\nmended\n")
	options := p.submit(p.post(draft+"source", "remove", "b.csv"))
	assert.Contains(t, options.text(), "as they are sent id mended third Fields")
}

// workbook makes an xlsx file whose sheets each have one column, headed id, with one value.
func workbook(t *testing.T, sheets ...string) string {
	t.Helper()
	const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	add := func(name, content string) {
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(w, content)
		require.NoError(t, err)
	}
	var entries, links string
	for i, name := range sheets {
		entries += fmt.Sprintf(`<sheet name=%q r:id="r%d"/>`, name, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="%s/worksheet" Target="s%[1]d.xml"/>`, i, office)
		add(fmt.Sprintf("xl/s%d.xml", i), `<worksheet><sheetData><row><c t="str"><v>id</v></c></row><row><c t="str"><v>in `+name+`</v></c></row></sheetData></worksheet>`)
	}
	add("[Content_Types].xml", "<Types/>")
	add("_rels/.rels", `<Relationships><Relationship Id="r" Type="`+office+`/officeDocument" Target="xl/workbook.xml"/></Relationships>`)
	add("xl/workbook.xml", `<workbook xmlns:r="`+office+`"><sheets>`+entries+`</sheets></workbook>`)
	add("xl/_rels/workbook.xml.rels", "<Relationships>"+links+"</Relationships>")
	require.NoError(t, archive.Close())
	return buffer.String()
}

func TestSheetsAndEncodingsAreOffered(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	_, options := p.draftOf(workbook(t, "June", "July"))
	assert.Contains(t, options.text(), "Sheet The first with rows June July")
	assert.Contains(t, p.submit(options, "action", "preview", "option.sheet", "July").text(), "id in July")

	_, options = p.draftOf("id,name\n1,Al\n2,Ren\xe9e\n")
	assert.Contains(t, options.text(), "Renée Western Renée Central European Renйe Cyrillic")
	assert.NotContains(t, options.text(), "OPTIONS")
	options = p.submit(options, "use-encoding", "windows-1252")
	assert.Contains(t, options.text(), "1 Al 2 Renée")
	assert.NotContains(t, options.text(), "Which of these")

	_, options = p.draftOf("name,hired\nRenée,03/04/2024\n")
	assert.Contains(t, options.text(), "give hired the date format dd/MM/yyyy in Source Options")
	assert.NotContains(t, options.text(), "Which of these", "the text is UTF-8")
}

func TestATaskWithParametersInAnotherDatabase(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE DATABASE hr", "CREATE TABLE hr.journal (period TEXT, amount INT)", "INSERT INTO hr.journal VALUES ('09', 1), ('10', 2), ('11', 3)")
	p := s.person("root")
	draft := p.startWizard()
	options := p.fill(draft+"source?kind=query", "database", "hr", "text", "SELECT * FROM journal WHERE period = @period",
		"parameter.0.name", "period", "parameter.0.sample", "10")
	assert.Contains(t, options.text(), "period amount 10 2 Fields")
	p.submit(options)
	p.fill(draft+"target?kind=new", "name", "ledger", "operation", "TRUNCATE AND INSERT")
	review := p.onToReview(draft, "scope", "each", "each", "period", "skip", "amount < 0", "audit.0", "SELECT 1 FROM ledger WHERE amount > 99")
	p.settle(p.submit(review, "action", "save-run"))
	assert.Equal(t, "CREATE DATA CHANGE TASK `replace_ledger` PARAMETERS (`period` TEXT) TRUNCATE AND INSERT INTO `ledger` SOURCE (SELECT * FROM journal WHERE period = @period) "+
		"WITHIN EACH (`period`) SKIP WHEN (amount < 0) AUDIT `audit_1` (SELECT 1 FROM ledger WHERE amount > 99)", s.task("hr.replace_ledger"))

	assert.Contains(t, p.get("/tasks/hr.replace_ledger").text(), "In hr.ledger, it replaces the rows, for each period in its source. period TEXT")
	p.settle(p.good(p.send(p.client, "POST", "/tasks/hr.replace_ledger/run", multipartOf(part{"csrf", "", p.token}, part{"parameter.period", "", "11"}))))
	assert.Equal(t, [][]string{{"10", "2"}, {"11", "3"}}, s.rows("SELECT * FROM hr.ledger ORDER BY period"))
}

func TestTheWizardMakesAnExportTask(t *testing.T) {
	s := newSite(t)
	s.withLake()
	s.sql("ALTER CONNECTION lake OPTIONS (writable = true)", "CREATE TABLE t (id INT EXTERNAL ID, v TEXT)", "INSERT INTO t VALUES (1, 'a'), (2, 'b')")
	p := s.person("root")
	draft := p.startWizard("export", "1", "table", "t")
	settings := p.submit(p.fill(draft+"source"), "connection", "lake", "file", "out/t.csv", "changes", "1", "option.delimiter", ";", "option.overwrite", "1")
	p.submit(settings, "trigger", "clock", "cron", "@daily")
	review := p.review(draft)
	assert.Contains(t, review.text(), "Read 2")
	p.settle(p.submit(review, "action", "save-run"))
	assert.Equal(t, "CREATE EXPORT TASK `export_t` CHANGES OF `t` TO CONNECTION `lake` 'out/t.csv' OPTIONS (`delimiter` = ';', `overwrite` = 'true') SCHEDULE '@daily'", s.task("export_t"))
	assert.Equal(t, [][]string{{"INSERT", "1", "a", "NULL"}, {"INSERT", "2", "b", "NULL"}}, s.rows("PREVIEW SOURCE CONNECTION lake OBJECT 'out/t.csv'"))

	s.sql("UPDATE t SET v = 'c' WHERE id = 2")
	assert.Contains(t, p.review(p.startWizard("task", "export_t")).text(), "Read 1", "an edit starts from the task's place")
}

func TestTheWizardOffersOnlyWhatItsUserMayDo(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE own (a INT)", "CREATE TABLE seen (a INT)", "CREATE DATASET d AS SELECT 1 AS a", "PUBLISH DATASET d AS snapshot")
	s.user("ann", "TABLE EDITOR ON own", "SELECT ON seen", "SELECT ON snapshot")
	p := s.person("ann")
	draft := p.startWizard()
	source := p.get(draft + "source")
	assert.NotRegexp(t, "File upload|Server files", source.text())
	target := p.submit(p.submit(source, "text", "seen"))
	assert.Contains(t, target.text(), "Table Choose a table own Operation")
	assert.NotContains(t, target.text(), "A new table")

	root := s.person("root")
	draft = root.startWizard()
	assert.Contains(t, root.submit(root.fill(draft+"source?kind=catalog", "text", "d")).text(), "Choose a table own seen Operation")
}
