package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

const tenantPassword = " hush'\\ "

// serveTenant starts a Workday tenant whose report Staff has the prompts that are stored in asks.
func (s *site) serveTenant() (endpoint string, asks *atomic.Pointer[string]) {
	asks = new(atomic.Pointer[string])
	asks.Store(new(`<element name="Since" type="xsd:date"/><element name="Orgs" type="wd:OrganizationObjectType" minOccurs="0" maxOccurs="unbounded"/>`))
	tenant := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, given, _ := r.BasicAuth(); {
		case given != tenantPassword:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Query().Has("xsds"):
			fmt.Fprintf(w, `<schema><complexType name="Report_EntryType"><sequence><element name="Name" type="xsd:string"/></sequence></complexType>
				<complexType name="Report_ParametersType"><sequence>%s</sequence></complexType></schema>`, *asks.Load())
		default:
			fmt.Fprintf(w, `{"Report_Entry": [{"Name": %q}]}`, "Bo"+r.FormValue("Since"))
		}
	}))
	s.Cleanup(tenant.Close)
	return tenant.URL, asks
}

func TestAConnectionsFormNeitherShowsNorLosesASecret(t *testing.T) {
	s := newSite(t)
	endpoint, _ := s.serveTenant()
	s.user("ann", "'Prism: Manage Connection'")
	p := s.person("ann")
	var pages string
	seen := func(r reply) reply {
		pages += r.body
		return r
	}
	refused := seen(p.trySubmit(p.get("/new/connection/WORKDAY_REPORT"), "name", "wd", "option.endpoint", endpoint+"\n", "option.user", "isu", "option.password", tenantPassword))
	assert.Contains(t, refused.text(), "needs the option tenant")
	assert.Contains(t, refused.body, `name="option.password" required placeholder="Type it again"`)
	page := seen(p.submit(refused, "option.tenant", "acme", "option.password", tenantPassword+"\n", "option.reports", "Staff"))
	assert.Contains(t, page.text(), "password (secret)")
	assert.Contains(t, seen(p.post("/connections/wd/test")).text(), "works")

	edit := seen(p.follow(page, "Edit"))
	assert.Contains(t, p.submit(edit).text(), "Nothing was changed")
	s.sql("ALTER CONNECTION wd OPTIONS (retries = 2)")
	assert.Contains(t, seen(p.submit(edit, "option.timeout", "5m")).text(), "retries 2 timeout 5m", "another's change stays")
	assert.Contains(t, p.post("/connections/wd/test").text(), "works")

	assert.Contains(t, seen(p.trySubmit(edit, "option.tenant", "other")).text(), "also give password")
	assert.Contains(t, seen(p.trySubmit(edit, "option.password", "hush", "remove.option.password", "1")).text(), "not both")
	assert.Contains(t, seen(p.follow(p.get("/connections/wd?objects=1"), "Prompts of Staff")).text(), "Since Required DATE Orgs!WID MULTI_INSTANCE")

	p.submit(edit, "option.password", "hush again")
	assert.Contains(t, seen(p.try("/connections/wd/test")).body, `role="alert"`)
	oauth := p.submit(edit, "remove.option.password", "1", "option.user", "", "option.owner", "isu", "option.client_id", "id", "option.client_secret", "hush", "option.refresh_token", "hush")
	assert.NotRegexp(t, "password|user isu", seen(oauth).text())
	assert.NotContains(t, pages, "hush")

	p.fill("/connections/wd/drop")
	assert.Empty(t, s.rows("SHOW CONNECTIONS"))
}

func TestEveryTypeOfConnectionHasAForm(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	kinds := p.get("/new/connection").body
	for _, kind := range s.rows("SELECT type, COUNT(*) FROM prism_system.connection_options GROUP BY type") {
		assert.Contains(t, kinds, `"/new/connection/`+kind[0]+`"`)
		form := p.get("/new/connection/" + kind[0])
		own, _, _ := strings.Cut(form.body, "How its files are read")
		assert.Equal(t, kind[1], fmt.Sprint(strings.Count(own, ` name="option.`)))
		assert.Equal(t, http.StatusBadRequest, p.trySubmit(form, "name", "c").status)
	}

	s.withLake()
	s.sql("ALTER CONNECTION lake OPTIONS (delimiter = ';', quote = '', writable = 'TRUE', directory = ' in')")
	before := s.rows("SHOW CREATE CONNECTION lake")[0][1]
	p.fill("/connections/lake/edit", "option.pattern", "*.csv")
	assert.Equal(t, strings.TrimSuffix(before, ")")+", pattern = '*.csv')", s.rows("SHOW CREATE CONNECTION lake")[0][1])
	p.fill("/connections/lake/edit", "option.directory", "in")
	assert.Contains(t, p.submit(p.follow(p.get("/connections/lake?objects=1"), "Query orders.csv")).text(), "1 12.50")
}

func TestATaskShowsItsReportsPromptsAndResetsThem(t *testing.T) {
	s := newSite(t)
	endpoint, asks := s.serveTenant()
	const given = "PROMPTS (Since =  DATE '2026-01-31',\n'Orgs!Reference_ID' = ('a', 'b'))"
	s.sql("CREATE CONNECTION wd TYPE WORKDAY_REPORT OPTIONS (endpoint = '"+endpoint+"', tenant = 'acme', user = 'isu', password = ' hush''\\\\ ')",
		"CREATE TABLE staff (name TEXT)", "CREATE DATA CHANGE TASK k INSERT INTO staff SOURCE CONNECTION wd REPORT 'Staff' "+given)
	p := s.person("root")
	edit := func(pairs ...string) (saved string) {
		draft := p.startWizard("task", "k")
		draft = draft[:strings.LastIndex(draft, "/")+1]
		p.fill(draft+"source", pairs...)
		p.submit(p.review(draft), "action", "save")
		return s.task("k")
	}
	assert.Contains(t, edit(), given)
	assert.Contains(t, edit("prompt.Since", "CURRENT_DATE -- today"), "PROMPTS ('Since' = CURRENT_DATE, 'Orgs!Reference_ID' = ('a', 'b'))")

	asks.Store(new(`<element name="Since" type="xsd:date"/><element name="Site" type="xsd:string" minOccurs="0"/>`))
	draft := p.startWizard("task", "k")
	source := p.get(draft[:strings.LastIndex(draft, "/")+1] + "source")
	assert.Regexp(t, "Since CURRENT_DATE DATE, which the report requires Orgs!Reference_ID .* no longer has this prompt. Site TEXT", source.text())
	assert.Contains(t, p.trySubmit(source, "prompt.Site", "'x', Other = 1").text(), "takes one value")
	reset := p.submit(source, "action", "reset-prompts")
	assert.Contains(t, reset.text(), "Since DATE, which the report requires Site TEXT")
	assert.NotContains(t, edit("action", "reset-prompts"), "PROMPTS")
}

func TestAStoresOptionsForFilesAreSetAndRemoved(t *testing.T) {
	s := newSite(t)
	p := s.person("root")
	options := func() string {
		_, after, _ := strings.Cut(s.rows("SHOW CREATE CONNECTION c")[0][1], "'(secret)'")
		return after
	}
	p.fill("/new/connection/S3", "name", "c", "option.bucket", "b", "option.access_key_id", "id", "option.secret_access_key", "hush",
		"option.delimiter", ";", "option.quote", "(none)", "option.null", "DEFAULT", "option.list_separator", " ", "option.round", "1")
	assert.Equal(t, ", delimiter = ';', quote = '', null = 'DEFAULT', list_separator = ' ', round = 'true')", options())
	assert.Contains(t, p.fill("/connections/c/edit").text(), "Nothing was changed")
	p.fill("/connections/c/edit", "option.quote", "", "option.null", "", "option.round", "", "option.header", "false")
	assert.Equal(t, ", delimiter = ';', list_separator = ' ', header = 'false')", options())
	assert.NotContains(t, p.get("/new/connection/POSTGRES").body, "option.delimiter")

	s.sql("ALTER CONNECTION c OPTIONS (delimiter = '', header = '', list_separator = DEFAULT, region = DEFAULT, quote = '', null = 'DEFAULT')")
	assert.Equal(t, ", quote = '', null = 'DEFAULT')", options())
	for entry, why := range map[string]string{
		"delimeter = ''": "did you mean delimiter", "qoute = DEFAULT": "did you mean quote", "bucket = DEFAULT": "needs the option bucket",
		"quote = '|', quote = DEFAULT": "given twice",
	} {
		_, err := s.root.ExecContext(t.Context(), "ALTER CONNECTION c OPTIONS ("+entry+")")
		assert.ErrorContains(t, err, why)
	}
}

func TestAnExportIsOfferedOnlyWhereItMayBeWritten(t *testing.T) {
	s := newSite(t)
	s.withLake()
	s.sql("CREATE TABLE t (id INT)")
	s.user("ann", "SELECT ON t", "USE ON CONNECTION lake")
	p := s.person("ann")
	assert.NotContains(t, p.get(p.startWizard()+"source").text()+p.get("/tasks").text(), "export task")

	s.sql("GRANT WRITE ON CONNECTION lake TO ann")
	assert.Contains(t, p.get(p.startWizard()+"source").text(), "make an export task")
	assert.Contains(t, p.get("/tasks").text(), "New export task")
	assert.Contains(t, p.fill(p.startWizard("export", "1")+"source", "text", "t").text(), "Write it to Choose a connection lake (S3) File name")
	root := s.person("root")
	assert.Contains(t, root.fill(root.startWizard("export", "1")+"source", "text", "t").text(), "Write it to The server's export folder lake (S3)")
}

func TestTheWizardLoadsAReport(t *testing.T) {
	s := newSite(t)
	endpoint, _ := s.serveTenant()
	s.sql("CREATE CONNECTION wd TYPE WORKDAY_REPORT OPTIONS (endpoint = '" + endpoint + "', tenant = 'acme', user = 'isu', password = ' hush''\\\\ ', reports = 'Staff')")
	p := s.person("root")
	draft := p.startWizard()
	source := p.get(draft + "source?kind=connection&connection=wd")
	assert.Contains(t, source.text(), "Choose an object Staff")
	prompts := p.submit(source, "text", "Staff", "action", "show-prompts")
	target := p.submit(p.submit(prompts, "prompt.Since", "DATE '2026-01-31'"))
	assert.Contains(t, p.trySubmit(target, "name", "v1.2").text(), "no database v1; if the dot is part of the table's name, write prism.v1.2")
	p.submit(target, "name", "prism.v1.2")
	p.settle(p.submit(p.onToReview(draft), "action", "save-run"))
	assert.Equal(t, "Bo2026-01-31", s.value("SELECT Name FROM `v1.2`"))
}
