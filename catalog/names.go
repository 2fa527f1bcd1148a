package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNameLength = 255
	systemPrefix  = "WPA_"
)

// CheckName reports why name cannot be an API name. What says which kind of
// thing is being named.
func CheckName(what, name string) error {
	var problem string
	switch {
	case name == "":
		problem = "is empty"
	case len(name) > maxNameLength:
		problem = "is longer than 255 characters"
	case !isLetter(rune(name[0])):
		problem = "must start with a letter from A to Z"
	case strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }):
		problem = "may hold only letters, digits and underscores; free text belongs in a DISPLAY NAME"
	case hasSystemPrefix(name):
		problem = "starts with WPA_, which is kept for Prism's own fields"
	case strings.HasSuffix(name, "_"):
		problem = "must not end with an underscore"
	default:
		return nil
	}
	return BadName.Errorf("%s name %q %s", what, name, problem)
}

// CheckSQLName reports why name cannot be that of a table, view or field. It takes all that MySQL does, but for Prism's own prefix.
func CheckSQLName(what, name string) error {
	var problem string
	switch {
	case name == "":
		problem = "is empty"
	case utf8.RuneCountInString(name) > maxNameLength:
		problem = "is longer than 255 characters"
	case !utf8.ValidString(name) || strings.Contains(name, "\x00"):
		problem = "is not UTF-8 text"
	case strings.HasSuffix(name, " "):
		problem = "must not end with a space"
	case hasSystemPrefix(name):
		problem = "starts with WPA_, which is kept for Prism's own fields"
	default:
		return nil
	}
	return BadName.Errorf("%s name %.300q %s", what, name, problem)
}

// CheckDatabaseName reports why name cannot be a database's. It is one word, so that database.table can be read in only one way.
func CheckDatabaseName(name string) error {
	if strings.ContainsFunc(name, func(r rune) bool { return r == '.' || r == '*' || unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return BadName.Errorf("database name %.300q must not hold a dot, a star or a space", name)
	}
	return CheckSQLName("database", name)
}

// FreeAPIName derives the API name of a table or field from its name in SQL. Stem stands in for a name that has no Latin letter or digit.
func FreeAPIName(name, stem string, taken func(string) bool) string {
	if CheckName("", name) == nil {
		stem = name
	} else {
		stem = cmp.Or(DeriveName(name), stem)
	}
	free := stem
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%.240s_%d", stem, n)
	}
	return free
}

// unlessSame returns an API name as it is stored: empty while it is the name in SQL too.
func unlessSame(api, name string) string {
	if api == name {
		return ""
	}
	return api
}

// API is the name by which REST and the simple match know the field. It never changes.
func (f Field) API() string { return cmp.Or(f.APIName, f.Name) }

// API is the name by which REST knows the table. It changes only if the table comes to a database in which it is taken.
func (t *Table) API() string { return cmp.Or(t.APIName, t.Name.Name) }

// SetAPI gives the table an API name.
func (t *Table) SetAPI(name string) { t.APIName = unlessSame(name, t.Name.Name) }

// SettleAPINames gives an API name to each field that is not in old, which is nil
// for a new table, and has not been given one. It refuses to change that of any other.
func (t *Table) SettleAPINames(old *Table) error {
	if t.CheckWritable() != nil { // the fields of a dataset or a snapshot have no other names
		return nil
	}
	if old == nil {
		old = new(Table)
	}
	owners := map[string]string{}
	var plain, odd []*Field
	for i := range t.Fields {
		f := &t.Fields[i]
		was, existed := old.FieldByID(f.ID)
		switch {
		case existed && f.APIName != "" && f.APIName != was.API():
			return Unsupported.Errorf("the API name of field %s is %s, and never changes", f.Name, was.API())
		case existed:
			f.APIName = was.API()
		case f.APIName == "" && CheckName("", f.Name) == nil:
			plain = append(plain, f)
			continue
		case f.APIName == "":
			odd = append(odd, f)
			continue
		}
		if owner, taken := owners[strings.ToLower(f.API())]; taken {
			return FieldExists.Errorf("fields %s and %s would both have the API name %s", owner, f.Name, f.API())
		}
		f.APIName, owners[strings.ToLower(f.API())] = unlessSame(f.API(), f.Name), f.Name
	}
	// A name that can be an API name as it is has the first claim to it.
	for _, f := range slices.Concat(plain, odd) {
		api := FreeAPIName(f.Name, "Field", func(name string) bool { return owners[strings.ToLower(name)] != "" })
		f.APIName, owners[strings.ToLower(api)] = unlessSame(api, f.Name), f.Name
	}
	return nil
}

// FieldByAPI finds one of the table's own fields, or a WPA_ field, by its API name in any case.
func (t *Table) FieldByAPI(name string) (Field, error) {
	if f, ok := findByAPI(t.AllFields(), name); ok {
		return f, nil
	}
	return Field{}, NoField.Errorf("table %s has no field %s", t.API(), name)
}

func findByAPI(fields []Field, name string) (Field, bool) {
	for _, f := range fields {
		if strings.EqualFold(f.API(), name) {
			return f, true
		}
	}
	return Field{}, false
}

func checkDisplayName(name string) error {
	switch {
	case name == "":
		return nil
	case strings.TrimSpace(name) == "":
		return BadName.Errorf("display name %q is blank", name)
	case utf8.RuneCountInString(name) > maxNameLength:
		return BadName.Errorf("display name %q is longer than 255 characters", name)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return BadName.Errorf("display name %q must be one line of UTF-8 text", name)
	}
	return nil
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isNameRune(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' || r == '_' }

func hasSystemPrefix(name string) bool {
	return len(name) >= len(systemPrefix) && strings.EqualFold(name[:len(systemPrefix)], systemPrefix)
}
