package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

type table struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	DisplayName string `json:"displayName"`
	Description string `json:"description"`
	about
	signatures
	// Empty and Stats are for those who may select from the table.
	Empty       *bool       `json:"empty,omitempty"`
	Stats       *tableStats `json:"stats,omitempty"`
	Fields      []field     `json:"fields,omitempty"`
	Permissions *rights     `json:"permissions,omitempty"`
}

type tableStats struct {
	Rows int64 `json:"rows"`
	Size int64 `json:"size"`
}

// rights is what the caller may do with a table.
type rights struct {
	Select   bool `json:"canSelect"`
	Insert   bool `json:"canInsert"`
	Update   bool `json:"canUpdate"`
	Delete   bool `json:"canDelete"`
	Truncate bool `json:"canTruncate"`
	Edit     bool `json:"canEdit"`
	Share    bool `json:"canShare"`
}

// A tableEdit is the body of a request that makes or changes a table.
type tableEdit struct {
	Name        string  `json:"name"`
	DisplayName *string `json:"displayName"`
	Description *string `json:"description"`
	Fields      []field `json:"fields"`
	about
}

func tableID(name catalog.Name) string { return idOf("table", name) }

func (c *call) findTable(id string) (data.Table, error) {
	tables, err := c.db.Tables(c.Context())
	if i := slices.IndexFunc(tables, func(t data.Table) bool { return tableID(apiName(t)) == id }); i >= 0 {
		return tables[i], nil
	}
	return data.Table{}, cmp.Or(err, data.NotFound("table"))
}

// tableViewer returns a function that shows tables in some detail.
func (c *call) tableViewer(level string) (func(data.Table) (table, error), error) {
	sizes, err := c.db.Sizes(c.Context())
	if err != nil {
		return nil, err
	}
	var grants data.Grants
	if level == permissions {
		grants, err = c.db.Grants(c.Context())
	}
	return func(t data.Table) (table, error) {
		definition, err := c.db.Definition(c.Context(), t.Name)
		if err != nil {
			return table{}, err
		}
		shown := table{
			ID: tableID(apiName(t)), Name: data.Short(apiName(t)), DisplayName: t.Label, Description: definition.Comment,
			signatures: showSignatures(t.Created, t.Updated),
		}
		if shown.about, err = showAbout(definition.About); err != nil {
			return table{}, err
		}
		if t.Rows != nil {
			shown.Empty, shown.Stats = new(*t.Rows == 0), &tableStats{*t.Rows, sizes[t.Name.Key()]}
		}
		switch has := grants.On(t.Name).Has; level {
		case full:
			shown.Fields = showFields(underAPINames(definition))
		case permissions:
			shown.Permissions = &rights{
				has(catalog.MaySelect), has(catalog.MayInsert), has(catalog.MayUpdate), has(catalog.MayDelete),
				has(catalog.MayTruncate), has(catalog.MayEdit), has(catalog.MayShare),
			}
		}
		return shown, nil
	}, err
}

func (c *call) showTable(id, level string) (table, error) {
	t, err := c.findTable(id)
	if err != nil {
		return table{}, err
	}
	show, err := c.tableViewer(level)
	if err != nil {
		return table{}, err
	}
	return show(t)
}

func listTables(c *call) (l list[table], err error) {
	level, err := c.level()
	if err != nil {
		return l, err
	}
	show, err := c.tableViewer(level)
	if err != nil {
		return l, err
	}
	tables, err := c.db.Tables(c.Context())
	if err != nil {
		return l, err
	}
	return page(c, tables, func(t data.Table) string { return data.Short(apiName(t)) }, show)
}

func getTable(c *call) (table, error) {
	level, err := c.level()
	if err != nil {
		return table{}, err
	}
	return c.showTable(c.PathValue("id"), level)
}

// ownFields returns a table's fields in order, without the WPA_ ones that a client sends back.
func (e tableEdit) ownFields() ([]field, error) {
	return inOrder(slices.DeleteFunc(e.Fields, field.isSystem))
}

// options spells the attributes that the edit has.
func (e tableEdit) options(name catalog.Name) (clauses []string) {
	if e.DisplayName != nil {
		clauses = append(clauses, "DISPLAY NAME "+script.Text(label(*e.DisplayName, name.Name)))
	}
	if e.Description != nil {
		clauses = append(clauses, "COMMENT "+script.Text(*e.Description))
	}
	return append(clauses, e.about.options()...)
}

func externalID(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = script.Name(name)
	}
	return "EXTERNAL ID (" + strings.Join(quoted, ", ") + ")"
}

func createTable(c *call) (table, error) {
	edit, err := decode[tableEdit](c)
	if err != nil {
		return table{}, err
	}
	name := data.Named(edit.Name)
	if err := catalog.CheckName("table", name.Name); err != nil {
		return table{}, data.Invalid("name", "%v", err)
	}
	fields, err := edit.ownFields()
	if err != nil {
		return table{}, err
	}
	var lines, key []string
	for _, f := range fields {
		_, line, err := f.over(catalog.Field{})
		if err != nil {
			return table{}, err
		}
		if lines = append(lines, line); f.ExternalID {
			key = append(key, f.Name)
		}
	}
	if len(key) > 0 {
		lines = append(lines, externalID(key))
	}
	options := append(edit.options(name), "API NAME "+script.Text(name.Name))
	if err := c.db.Exec(c.Context(), "CREATE TABLE "+data.Quote(name)+" ("+strings.Join(lines, ", ")+") "+strings.Join(options, " ")); err != nil {
		return table{}, err
	}
	return c.showTable(tableID(name), full)
}

// putTable makes a table what the body says, all or none.
func putTable(c *call) (table, error) {
	return c.alterTable(func(edit tableEdit, old *catalog.Table) (clauses []string, err error) {
		fields, err := edit.ownFields()
		if err != nil {
			return nil, err
		}
		if len(old.ExternalID) > 0 {
			clauses = append(clauses, "DROP EXTERNAL ID")
		}
		for _, f := range old.Fields {
			if !slices.ContainsFunc(fields, func(g field) bool { return strings.EqualFold(g.Name, f.API()) }) {
				clauses = append(clauses, "DROP COLUMN "+script.Name(f.Name))
			}
		}
		var key []string
		place := " FIRST"
		for _, f := range fields {
			verb := "MODIFY COLUMN "
			was, missing := old.FieldByAPI(f.Name)
			if missing != nil {
				verb = "ADD COLUMN "
			}
			name, definition, err := f.over(was)
			if err != nil {
				return nil, err
			}
			clauses, place = append(clauses, verb+definition+place), " AFTER "+script.Name(name)
			if f.ExternalID {
				key = append(key, name)
			}
		}
		if len(key) > 0 {
			// The API does not show the order of a key's fields, so that stays.
			slices.SortStableFunc(key, func(a, b string) int { return slices.Index(old.ExternalID, a) - slices.Index(old.ExternalID, b) })
			clauses = append(clauses, "ADD "+externalID(key))
		}
		return append(clauses, edit.options(old.Name)...), nil
	})
}

func patchTable(c *call) (table, error) {
	return c.alterTable(func(edit tableEdit, old *catalog.Table) ([]string, error) {
		if edit.Fields != nil {
			return nil, data.Invalid("fields", "PATCH changes what describes a table; to change fields, PUT the whole table")
		}
		// The first clause changes nothing, and has the right to edit checked even when it is alone.
		return append([]string{"ENGINE = InnoDB"}, edit.options(old.Name)...), nil
	})
}

func (c *call) alterTable(spell func(tableEdit, *catalog.Table) ([]string, error)) (table, error) {
	t, err := c.findTable(c.PathValue("id"))
	if err != nil {
		return table{}, err
	}
	edit, err := decode[tableEdit](c)
	if err != nil {
		return table{}, err
	} else if edit.Name != "" && data.Named(edit.Name).Key() != apiName(t).Key() {
		return table{}, data.Invalid("name", "a table's name never changes; to show %s under another, change its displayName", t.APIName)
	}
	old, err := c.db.Definition(c.Context(), t.Name)
	if err != nil {
		return table{}, err
	}
	clauses, err := spell(edit, old)
	if err == nil {
		err = c.db.Exec(c.Context(), "ALTER TABLE "+data.Quote(t.Name)+" "+strings.Join(clauses, ", "))
	}
	if err != nil {
		return table{}, err
	}
	return c.showTable(c.PathValue("id"), full)
}
