package definitions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
	"github.com/prism/prism/sqlfront/script"
)

// Parse reads a script that starts in a database.
func Parse(text, database string) (*Set, error) {
	r := reader{database: database, keys: map[string]bool{}}
	for s := range script.Statements(text) {
		if err := r.read(s); err != nil {
			return nil, fmt.Errorf("line %d: %w", s.Line, err)
		}
	}
	// A database that is used need not be made by name.
	used := []Database{{Name: catalog.DefaultDatabase}}
	for _, t := range r.Tables {
		used = append(used, Database{Name: t.Name.Database})
	}
	for _, o := range r.Objects {
		used = append(used, Database{Name: o.Name.Database})
	}
	for _, d := range used {
		if r.claim(d) == nil {
			r.Databases = append(r.Databases, d)
		}
	}
	return &r.Set, nil
}

type reader struct {
	Set
	database string
	keys     map[string]bool
}

func (r *reader) claim(thing keyed) error {
	if r.keys[thing.key()] {
		return catalog.Invalid.Errorf("the script makes %s twice", thing.key())
	}
	r.keys[thing.key()] = true
	return nil
}

func add[T keyed](r *reader, list *[]T, thing T) error {
	*list = append(*list, thing)
	return r.claim(thing)
}

func (r *reader) read(s script.Statement) error {
	statement, err := syntax.ParseDefinition(s.Text, r.database)
	if err != nil {
		return err
	}
	unset := syntax.Placeholders(s.Text)
	if create, ok := statement.(syntax.CreateConnection); ok {
		return r.connection(create.Connection, unset)
	}
	if len(unset) > 0 {
		return errUnset(unset[0])
	}
	return r.take(statement, s.Text)
}

func errUnset(variable string) error {
	return catalog.Invalid.Errorf(`the variable %s is not set; for that very text, write \${%[1]s}`, variable)
}

func (r *reader) take(statement syntax.Statement, text string) error {
	switch s := statement.(type) {
	case syntax.Nothing:
		return nil
	case syntax.Use:
		r.database = s.Database
		return nil
	case syntax.CreateDatabase:
		return add(r, &r.Databases, Database{s.Name, s.Collation})
	case syntax.AlterDatabase:
		return add(r, &r.Databases, Database{s.Name, *cmp.Or(s.Collation, new(catalog.ByBytes))})
	case syntax.CreateUsers:
		return r.accounts(s, text)
	case syntax.CreateTable:
		return r.table(s)
	case syntax.DefineView:
		return r.object(NewView(&s.View))
	case syntax.CreateDataset:
		return r.dataset(s)
	case syntax.Publish:
		return r.snapshot(s)
	case syntax.AlterTable:
		return r.retain(s)
	case syntax.CreateTask:
		return r.object(NewTask(&s.Task))
	case syntax.CreateRestriction:
		return r.object(NewGuard(s.TableRestriction))
	case syntax.OnExportTask:
		return r.take(s.Do, text)
	case syntax.AlterTask:
		return r.suspend(s)
	case syntax.SetAuthor:
		return r.amend(Object{Kind: Kind(s.Object), Name: s.Name, Guard: s.Guard}, func(o *Object) error {
			o.Author = s.User
			return nil
		})
	case syntax.Grants:
		return r.grants(s)
	}
	return errNoDefinition(text)
}

func errNoDefinition(text string) error {
	return catalog.Unsupported.Errorf("a script of definitions says what there is, as prism definitions prints it, and so cannot hold '%.60s'", syntax.Redact(text))
}

func (r *reader) connection(c catalog.Connection, unset []string) error {
	connection := Connection{Connection: c, Unset: map[string]string{}}
	for _, variable := range unset {
		i := slices.IndexFunc(c.Options, func(o catalog.Option) bool { return o.Value == "${"+variable+"}" && connection.Unset[o.Name] == "" })
		if i < 0 {
			return errUnset(variable)
		}
		connection.Unset[c.Options[i].Name] = variable
	}
	return add(r, &r.Connections, connection)
}

func (r *reader) accounts(s syntax.CreateUsers, text string) error {
	for _, u := range s.Users {
		a := NewAccount(&catalog.Account{Name: u.Name, IsRole: s.Roles, LocalOnly: u.LocalOnly})
		if u.Password != nil && len(s.Users) > 1 {
			return catalog.Unsupported.Errorf("give each user who has a password a CREATE USER of their own")
		} else if u.Password != nil {
			a.Create, a.Shown = text, a.Create
		}
		if err := add(r, &r.Accounts, a); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) table(s syntax.CreateTable) error {
	if s.Temporary || s.Like != nil || s.From != nil || s.Select != "" {
		return catalog.Unsupported.Errorf("in a script of definitions, table %s lists its fields", s.Name.Name)
	}
	t := &catalog.Table{Name: s.Name, RetainDays: catalog.DefaultRetainDays}
	t.Collation = index(r.Databases)[Database{Name: s.Name.Database}.key()].Collation
	if err := syntax.All(s.Edits)(t); err != nil {
		return err
	}
	return add(r, &r.Tables, NewTable(t, false))
}

// object adds one that works with root's rights, unless the script later says otherwise.
func (r *reader) object(o Object) error {
	o.Author = catalog.Root
	return add(r, &r.Objects, o)
}

func (r *reader) dataset(s syntax.CreateDataset) error {
	if s.Select != "" {
		return r.object(NewView(&catalog.View{Name: s.Name, DisplayName: s.DisplayName, Select: s.Select, IsDataset: true}))
	}
	if len(s.Change.Fields) == 0 {
		return catalog.Unsupported.Errorf("in a script of definitions, dataset %s lists its FIELDS", s.Name.Name)
	}
	t, err := catalog.NewDataset(s.Name, &s.Change, s.Change.Fields)
	if err != nil {
		return err
	}
	if err := syntax.All(s.Edits)(t); err != nil {
		return err
	}
	return r.stored(t)
}

func (r *reader) snapshot(s syntax.Publish) error {
	if s.Withdraw || s.As == nil {
		return catalog.Unsupported.Errorf("in a script of definitions, a snapshot is PUBLISH DATASET d AS name WITH NO DATA")
	}
	return r.stored(&catalog.Table{Name: *s.As, Published: &s.Name, RetainDays: catalog.DefaultRetainDays})
}

func (r *reader) stored(t *catalog.Table) error {
	o, err := NewStored(t)
	if err != nil {
		return err
	}
	return add(r, &r.Objects, o)
}

// amend changes an object that the script has made.
func (r *reader) amend(which Object, edit func(*Object) error) error {
	i := slices.IndexFunc(r.Objects, func(o Object) bool { return o.key() == which.key() })
	if i < 0 {
		return catalog.Invalid.Errorf("the script has not made %s", which)
	}
	return edit(&r.Objects[i])
}

func (r *reader) retain(s syntax.AlterTable) error {
	snapshot := Object{Kind: Snapshot, Name: s.Name}
	if !r.keys[snapshot.key()] {
		return catalog.Unsupported.Errorf("a script of definitions says what there is; put this in the CREATE TABLE of %s", s.Name.Name)
	}
	return r.amend(snapshot, func(o *Object) error { return syntax.All(s.Edits)(o.Stored) })
}

func (r *reader) suspend(s syntax.AlterTask) error {
	var probe catalog.Task
	if s.Edit(&probe); !probe.Suspended {
		return catalog.Unsupported.Errorf("a script of definitions says what there is; put this in the CREATE of task %s", s.Name.Name)
	}
	return r.amend(Object{Kind: Task, Name: s.Name}, func(o *Object) error {
		o.Suspended = true
		return nil
	})
}

func (r *reader) grants(s syntax.Grants) error {
	if s.Revoke {
		return catalog.Unsupported.Errorf("a script of definitions says what there is; leave the GRANT out, and it is revoked")
	}
	for _, to := range s.To {
		for _, g := range s.Grants {
			r.Grants = append(r.Grants, Grant{To: to.Name, Text: syntax.FormatGrant(g, to.Name)})
		}
	}
	return nil
}
