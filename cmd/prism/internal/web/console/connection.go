package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// The types of connection that a page treats apart.
const (
	webhookType = "WEBHOOK"
	reportType  = "WORKDAY_REPORT"
)

func connectionPath(name string) string { return "/connections/" + url.PathEscape(name) }

// findConnection finds the one that the path names.
func (v *visit) findConnection() (data.Connection, error) {
	all, err := v.db.Connections(v.Context())
	if err != nil {
		return data.Connection{}, err
	}
	i := slices.IndexFunc(all, func(c data.Connection) bool { return strings.EqualFold(c.Name, v.PathValue("name")) })
	if i < 0 {
		return data.Connection{}, data.NotFound("connection")
	}
	return all[i], nil
}

// A connectionPage reaches the service only for what its address asks for.
type connectionPage struct {
	data.Connection
	Path      string
	MayManage bool
	Options   []catalog.Option
	Shares    []shownShare
	// Readable says that it has objects, and HasReports that those have prompts.
	Readable, HasReports bool
	Objects              *paged[data.Object]
	Report               string
	Prompts              []data.Prompt
}

func showConnection(v *visit) error {
	c, err := v.findConnection()
	if err != nil {
		return err
	}
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	mayUse := grants.OnConnection(c.Name).Has(catalog.MayUse)
	page := connectionPage{
		Connection: c, Path: connectionPath(c.Name), MayManage: grants.Has(catalog.ManageConnections),
		Readable: mayUse && c.Type != webhookType, HasReports: mayUse && c.Type == reportType,
	}
	if page.MayManage {
		definition, err := v.db.ConnectionDefinition(v.Context(), c.Name)
		if err != nil {
			return err
		}
		page.Options = definition.Options
		if page.Shares, err = v.shares(func(s data.Share) bool { return s.Connection == c.Name }); err != nil {
			return err
		}
	}
	failure := page.explore(v)
	return show(v, frame{Template: "connection", Title: c.Name, Section: "connections"}.failing(v, failure), page)
}

func (p *connectionPage) explore(v *visit) (err error) {
	if report := strings.TrimSpace(v.query("report")); report != "" {
		if p.Prompts, err = v.db.Prompts(v.Context(), p.Name, report); err == nil {
			p.Report = report
		}
		return err
	}
	if v.query("objects") == "" {
		return nil
	}
	objects, err := v.db.Objects(v.Context(), p.Name)
	if err != nil {
		return err
	}
	page, err := pageIn(v, objects)
	p.Objects = &page
	return err
}

// Reading is the address of the query page, ready to read an object.
func (p connectionPage) Reading(o data.Object) string {
	return queryPath("SELECT * FROM source(" + script.Text(p.Name) + ", " + script.Text(o.Query) + ")")
}

func testConnection(v *visit) error {
	name := v.PathValue("name")
	back := connectionPath(name)
	if v.field("from") == "list" {
		back = "/connections"
	}
	return v.report(back, "The connection "+name+" works.", v.db.Exec(v.Context(), "TEST CONNECTION "+script.Name(name)))
}

// optionsOf lists those of one type.
func (v *visit) optionsOf(kind string) ([]data.Option, error) {
	all, err := v.db.ConnectionOptions(v.Context())
	options := slices.DeleteFunc(all, func(o data.Option) bool { return o.Type != kind })
	if err == nil && len(options) == 0 {
		return nil, data.NotFound("type of connection")
	}
	return options, err
}

func chooseConnectionType(v *visit) error {
	if err := v.requireDomain(catalog.ManageConnections); err != nil {
		return err
	}
	options, err := v.db.ConnectionOptions(v.Context())
	if err != nil {
		return err
	}
	kinds := choicesOf(options, func(o data.Option) choice { return choice{o.Type, typeWords(o.Type)} })
	return show(v, frame{Template: "connection-types", Title: "New connection", Section: "connections"}, slices.Compact(kinds))
}

// typeWords is what people call a type of connection.
func typeWords(kind string) string {
	known := map[string]string{
		"S3": "Amazon S3", "GCS": "Google Cloud Storage", "AZURE_BLOB": "Azure Blob Storage", "SFTP": "SFTP server", "POSTGRES": "PostgreSQL",
		"MYSQL": "MySQL", "BIGQUERY": "BigQuery", reportType: "Workday report",
	}
	return cmp.Or(known[kind], sentence(strings.ToLower(kind)))
}

const optionPrefix = "option."

// optionGroups draws a type's options, with the values that a connection has.
func optionGroups(kind string, options []data.Option, stored []catalog.Option) []group {
	required, optional := group{Heading: "Required"}, group{Heading: "Optional"}
	for _, o := range options {
		var value string
		if i := slices.IndexFunc(stored, func(s catalog.Option) bool { return s.Name == o.Name }); i >= 0 {
			value = stored[i].Value
		}
		if o.Required {
			required.Controls = append(required.Controls, optionControl(o, value))
		} else {
			optional.Controls = append(optional.Controls, optionControl(o, value))
		}
	}
	if isStore(data.Connection{Type: kind}) {
		return []group{required, optional, readingGroup(stored)}
	}
	return []group{required, optional}
}

func optionControl(o data.Option, value string) control {
	c := control{Widget: pasted, Name: optionPrefix + o.Name, Label: o.Name, Hint: sentence(o.Help) + ".", Placeholder: o.Default, Required: o.Required}
	switch {
	case o.Secret && value == "":
		c.Widget = secret
	case o.Secret:
		c.Widget, c.Placeholder, c.Required, c.Removable = secret, "Stored; leave empty to keep it", false, !o.Required
	case len(o.Choices) > 0:
		c.Widget, c.Value = menu, value
		c.Choices = append([]choice{{"", strings.TrimSuffix("The default: "+o.Default, ": ")}}, choicesOf(o.Choices, plainChoice)...)
	default:
		c.Value = value
	}
	return c
}

// optionChanges has the options whose controls were touched. An empty value removes one.
func (v *visit) optionChanges(options []data.Option) (changes []catalog.Option, err error) {
	for _, o := range options {
		name := optionPrefix + o.Name
		value, changed := strings.TrimSpace(v.typed(name)), v.touched(name)
		if o.Secret { // which may start or end with a space
			value = strings.Trim(v.typed(name), "\n")
			changed = value != "" || v.removed(name)
		}
		if value != "" && v.removed(name) {
			return nil, data.Invalid(name, "either give a new %s or remove it, but not both", o.Name)
		}
		if changed {
			changes = append(changes, catalog.Option{Name: o.Name, Value: value})
		}
	}
	return changes, nil
}

func makeConnection(v *visit) error {
	if err := v.requireDomain(catalog.ManageConnections); err != nil {
		return err
	}
	kind := v.PathValue("type")
	options, err := v.optionsOf(kind)
	if err != nil {
		return err
	}
	f := form{
		Title: "New connection: " + typeWords(kind), Submit: "Save", Back: "/connections", BackLabel: "Connections", Section: "connections",
		Intro: "Its options are stored encrypted, and its secrets are never shown again.", Groups: optionGroups(kind, options, nil),
	}
	name := control{Name: "name", Label: "Name", Hint: "Letters, digits and underscores. Tasks and queries use it.", Required: true}
	f.Groups[0].Controls = slices.Insert(f.Groups[0].Controls, 0, name)
	return v.serveForm(f, func() (err error) {
		c := catalog.Connection{Name: v.field("name"), Type: kind}
		if c.Options, err = v.optionChanges(options); err != nil {
			return err
		}
		if len(c.Options) == 0 {
			return data.Invalid("options", "a connection needs its options")
		}
		reading, _ := v.readingChanges() // a new one has none to remove
		c.Options = append(c.Options, reading...)
		return v.commit(script.CreateConnection(c), connectionPath(c.Name), connectionSaved)
	})
}

const connectionSaved = "The connection is saved. Test tells whether it works."

// managing makes a handler for the connection that a path names, whose options the user may see.
func managing(handle func(*visit, catalog.Connection) error) func(*visit) error {
	return func(v *visit) error {
		c, err := v.db.ConnectionDefinition(v.Context(), v.PathValue("name"))
		if err != nil {
			return err
		}
		return handle(v, c)
	}
}

func connectionForm(c catalog.Connection, title, submit string) form {
	return form{Title: title, Submit: submit, Back: connectionPath(c.Name), BackLabel: c.Name, Section: "connections"}
}

func editConnection(v *visit, c catalog.Connection) error {
	options, err := v.optionsOf(c.Type)
	if err != nil {
		return err
	}
	f := connectionForm(c, "Edit "+c.Name, "Save")
	f.Intro = "Only what you change is saved. A change of where the secrets are sent, such as a host or a proxy, needs them typed again."
	f.Groups = optionGroups(c.Type, options, c.Options)
	return v.serveForm(f, func() error {
		changes, err := v.optionChanges(options)
		if err != nil {
			return err
		}
		reading, removed := v.readingChanges()
		changes = append(changes, reading...)
		if len(changes)+len(removed) == 0 {
			return v.report(f.Back, unchanged, nil)
		}
		return v.commit(script.AlterConnection(c.Name, changes, removed), f.Back, connectionSaved)
	})
}

func dropConnection(v *visit, c catalog.Connection) error {
	f := connectionForm(c, "Drop "+c.Name+"?", "Drop the connection")
	f.Danger, f.Intro = true, "Its options and secrets go for good. What was loaded through it stays."
	return v.serveForm(f, func() error {
		return v.commit("DROP CONNECTION "+script.Name(c.Name), "/connections", "The connection "+c.Name+" is dropped.")
	})
}

func shareConnection(v *visit, c catalog.Connection) error {
	f := connectionForm(c, "Share "+c.Name, "Share")
	f.Intro = "They will neither see nor change its options."
	return v.serveShare(f, catalog.Grant{Connection: c.Name}, []level{{catalog.MayUse, "Use, to read through it"}, {catalog.MayWrite, "Write, to export to it"}})
}

func unshareConnection(v *visit, c catalog.Connection) error {
	return v.serveUnshare(connectionForm(c, "", ""), catalog.Grant{Connection: c.Name, Rights: catalog.ConnectionRights})
}
