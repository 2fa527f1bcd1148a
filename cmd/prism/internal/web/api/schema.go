package api

import (
	"cmp"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A schema says what a bucket's files hold.
type schema struct {
	Fields       []field      `json:"fields"`
	ParseOptions parseOptions `json:"parseOptions"`
}

type parseOptions struct {
	Delimiter        string    `json:"fieldsDelimitedBy,omitempty"`
	Quote            *string   `json:"fieldsEnclosedBy,omitempty"`
	Escape           string    `json:"fieldsEnclosingCharacterEscapedBy,omitempty"`
	Comment          string    `json:"commentCharacter,omitempty"`
	HeaderLines      int       `json:"headerLinesToIgnore"`
	Leading          bool      `json:"ignoreLeadingWhitespaces"`
	Trailing         bool      `json:"ignoreTrailingWhitespaces"`
	LeadingInQuotes  bool      `json:"ignoreLeadingWhitespacesInQuotes"`
	TrailingInQuotes bool      `json:"ignoreTrailingWhitespacesInQuotes"`
	ExtraFields      bool      `json:"ignoreTrailingExtraFields"`
	MissingFields    bool      `json:"ignoreTrailingMissingFields"`
	Charset          reference `json:"charset,omitzero"`
	Type             reference `json:"type,omitzero"`
}

// options leaves nothing to detection, since the sender has said what the files are.
func (p parseOptions) options() ([]catalog.Option, error) {
	if kind := p.Type.chosen(); kind != "" && fold(kind) != "delimited" {
		return nil, data.Invalid("schema.parseOptions.type", "a bucket's files are Schema_File_Type=Delimited, and not %q; a data change task reads other formats", kind)
	}
	if p.HeaderLines < 0 {
		return nil, data.Invalid("schema.parseOptions.headerLinesToIgnore", "headerLinesToIgnore cannot be negative")
	}
	var options []catalog.Option
	add := func(given bool, name, value string) {
		if given {
			options = append(options, catalog.Option{Name: name, Value: value})
		}
	}
	add(true, "format", "delimited")
	add(true, "header", "false")
	add(true, "skip_lines", strconv.Itoa(p.HeaderLines))
	add(true, "skip_footer", "0")
	add(true, "encoding", cmp.Or(p.Charset.chosen(), "utf-8"))
	add(true, "delimiter", cmp.Or(p.Delimiter, ","))
	add(true, "quote", *cmp.Or(p.Quote, new(`"`)))
	add(p.Escape != "", "escape", p.Escape)
	add(p.Comment != "", "comment", p.Comment)
	add(p.Leading && p.Trailing, "trim", "true")
	add(p.ExtraFields, "allow_extra_fields", "true")
	add(p.MissingFields, "allow_missing_fields", "true")
	return options, nil
}

// assignment gives a field its value. The option trim serves for both sides of
// unquoted text; any other trimming takes an expression, which cannot see quotes.
func (p parseOptions) assignment(f catalog.Field) catalog.Assignment {
	both := p.Leading && p.Trailing
	expr := "`" + f.API() + "`" // which needs no escapes
	if p.LeadingInQuotes || p.Leading && !both {
		expr = "LTRIM(" + expr + ")"
	}
	if p.TrailingInQuotes || p.Trailing && !both {
		expr = "RTRIM(" + expr + ")"
	}
	if !f.Type.IsText() || expr[0] == '`' { // spaces around other values never count
		return catalog.Assignment{Target: f.Name, Field: f.API()}
	}
	return catalog.Assignment{Target: f.Name, Expr: expr}
}

const operationTypes = "Operation_Type"

func operationName(o catalog.Operation) string {
	return map[catalog.Operation]string{
		catalog.Insert: "Insert", catalog.Replace: "TruncateAndInsert", catalog.Update: "Update",
		catalog.Upsert: "Upsert", catalog.Delete: "Delete", catalog.Merge: "Merge",
	}[o]
}

func parseOperation(r reference) (catalog.Operation, error) {
	o, known := map[string]catalog.Operation{
		"insert": catalog.Insert, "append": catalog.Insert, "truncateandinsert": catalog.Replace, "replace": catalog.Replace,
		"update": catalog.Update, "upsert": catalog.Upsert, "delete": catalog.Delete,
	}[fold(r.chosen())]
	if !known {
		return "", data.Invalid("operation.id", "operation.id is %s= and Insert, TruncateAndInsert, Update, Upsert or Delete, and not %q", operationTypes, r.chosen())
	}
	return o, nil
}

// change returns the change that reads files by ordinal into a table. The
// table's own types judge the values.
func (s schema) change(operation catalog.Operation, t *catalog.Table) (*catalog.Change, error) {
	fields, err := inOrder(s.Fields)
	if err != nil {
		return nil, err
	}
	c := &catalog.Change{Operation: operation, Target: t.Name, MapOnly: true, AllowEmpty: operation == catalog.Replace}
	if c.Options, err = s.ParseOptions.options(); err != nil {
		return nil, err
	}
	isKey := func(f field) bool { return operation.Matches() && f.OperationKey != nil && *f.OperationKey }
	for _, f := range fields {
		if target, _ := t.FieldByAPI(f.Name); isKey(f) { // one that is missing is refused below
			c.Key = append(c.Key, target.Name)
		}
	}
	for i, f := range fields {
		target, err := t.FieldByAPI(f.Name)
		if err != nil {
			return nil, data.Invalid("schema.fields", "%v", err)
		} else if _, err := f.kind(); err != nil {
			return nil, err
		} else if f.Ordinal != 0 && f.Ordinal != i+1 {
			return nil, data.Invalid("schema.fields", "no field has the ordinal %d; list every field of the files, since they are read by ordinal", i+1)
		}
		from := catalog.SourceField{Name: target.API(), Type: target.Type}
		if target.Type.IsTime() {
			from.Format = cmp.Or(f.format(), target.Format)
		}
		c.Fields = append(c.Fields, from)
		if isKey(f) || len(c.Key) == 0 && t.InKey(target) || operation != catalog.Delete && !target.IsSystem() {
			c.Map = append(c.Map, s.ParseOptions.assignment(target))
		}
	}
	if len(c.Map) == 0 {
		return nil, data.Invalid("schema.fields", "no field of the schema has a use; for a Delete, set useAsOperationKey on the key")
	}
	return c, nil
}
