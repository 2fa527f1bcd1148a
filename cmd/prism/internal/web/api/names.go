package api

import (
	"cmp"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// The API knows tables and fields by their API names, which outlast a rename in SQL.

func apiName(t data.Table) catalog.Name {
	return catalog.Name{Database: t.Name.Database, Name: t.APIName}
}

// underAPINames returns a copy of a table in which it and its fields have only those.
func underAPINames(t *catalog.Table) *catalog.Table {
	renames := map[string]string{}
	for _, f := range t.Fields {
		renames[f.Name] = f.API()
	}
	shown := t.WithRenames(renames)
	shown.Name.Name = t.API()
	for i, f := range t.Fields {
		shown.Fields[i].DisplayName = f.Label()
	}
	return shown
}

// fieldNames returns the API names of some of a table's fields. Any other name is left as it is.
func fieldNames(t *catalog.Table, names ...string) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		f, _ := t.Field(name)
		shown[i] = cmp.Or(f.API(), name)
	}
	return shown
}
