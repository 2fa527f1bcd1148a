package console

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// spareRows is how many blank rows of fields a new table starts with, and gains when more are asked for.
const spareRows = 5

// A typedField is a field of a new table, as it is typed.
type typedField struct {
	Name, Label, Type, Format, Default string
	Required, Key                      bool
}

// A newTable is the form that makes a table by hand.
type newTable struct {
	Database, Name, Label, Comment, Days string
	Fields                               []typedField
	Databases                            []string
	Types                                []choice
	// Added is the first of the rows that have just been added.
	Added int
}

func (v *visit) postedTable() newTable {
	t := newTable{Database: v.field("database"), Name: v.field("name"), Label: v.field("label"), Comment: v.typed("comment"), Days: v.field("days")}
	for i := 0; i < catalog.MaxFields && v.PostForm.Has(fmt.Sprint("name.", i)); i++ {
		cell := func(name string) string { return v.field(fmt.Sprint(name, ".", i)) }
		t.Fields = append(t.Fields, typedField{
			Name: cell("name"), Label: cell("label"), Type: cell("type"), Format: cell("format"), Default: v.typed(fmt.Sprint("default.", i)),
			Required: cell("required") == ticked, Key: cell("key") == ticked,
		})
	}
	return t
}

func makeTable(v *visit) error {
	if err := v.requireDomain(catalog.CreateTables); err != nil {
		return err
	}
	var refusal error
	t := newTable{Database: catalog.DefaultDatabase, Days: strconv.Itoa(catalog.DefaultRetainDays)}
	if v.Method == http.MethodPost {
		t = v.postedTable()
	}
	if v.field("action") == "create" {
		if refusal = v.createTable(t); refusal == nil {
			return nil
		}
	} else {
		t.Added = len(t.Fields)
		t.Fields = append(t.Fields, make([]typedField, min(spareRows, catalog.MaxFields-t.Added))...)
	}
	databases, err := v.db.Databases(v.Context())
	if err != nil {
		return err
	}
	t.Databases, t.Types = databases, suggestedTypes()
	return show(v, frame{Template: "newtable", Title: "New table", Section: "catalog"}.failing(v, refusal), t)
}

func (v *visit) createTable(t newTable) error {
	var lines, key []string
	for i, row := range t.Fields {
		if row == (typedField{}) {
			continue
		}
		f, err := v.postedField(fmt.Sprint(".", i))
		if err != nil {
			return err
		}
		lines = append(lines, script.Field(catalog.Field{}, f))
		if row.Key {
			key = append(key, f.Name)
		}
	}
	if len(lines) == 0 {
		return data.Invalid("name.0", "a table needs at least one field")
	}
	if len(key) > 0 {
		lines = append(lines, "EXTERNAL ID "+quotedList(key))
	}
	retain, err := v.retention()
	if err != nil {
		return err
	}
	name := catalog.Name{Database: cmp.Or(t.Database, catalog.DefaultDatabase), Name: t.Name}
	statement := fmt.Sprintf("CREATE TABLE %s (%s) DISPLAY NAME %s COMMENT %s %s", data.Quote(name), strings.Join(lines, ", "), script.Text(t.Label), script.Text(t.Comment), retain)
	return v.commit(statement, link("tables", name), "The table is made, and ready to be loaded.")
}

func quotedList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = script.Name(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

// requireDomain spares a user from filling in a form that would be refused.
func (v *visit) requireDomain(domain string) error {
	grants, err := v.db.Grants(v.Context())
	if err == nil && !grants.Has(domain) {
		return data.Refuse(http.StatusForbidden, "this takes the security domain “%s”, which an administrator can grant you", domain)
	}
	return err
}
