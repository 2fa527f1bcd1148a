package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A parameterRow is the settings of one parameter: its name, type and default, and its value in the draft's own runs.
type parameterRow = []setting

// parameterRows has a row for each parameter, and an empty one for another. A parameter without a name is left out of the task.
func (d *draft) parameterRows() []parameterRow {
	all := &d.task.Change.Parameters
	rows := make([]parameterRow, len(*all)+1)
	for i := range rows {
		p, first := entryAt(*all, i), entryAt(d.first.task.Change.Parameters, i)
		edit := func(change func(*catalog.Parameter)) {
			changed := entryAt(*all, i)
			change(&changed)
			changed.Type = cmp.Or(changed.Type, catalog.Type{Kind: catalog.Text})
			*all = withEntryAt(*all, i, changed)
		}
		named := func(part, label, placeholder string) control {
			return control{Name: fmt.Sprint("parameter.", i, ".", part), Label: label, Placeholder: placeholder}
		}
		rows[i] = parameterRow{
			settingFor(named("name", "Name", ""), p.Name, first.Name, asText[string](), func(name string) {
				edit(func(p *catalog.Parameter) { p.Name = name })
			}),
			settingFor(named("type", "Type", "TEXT"), p.Type, first.Type, asType(), func(t catalog.Type) {
				edit(func(p *catalog.Parameter) { p.Type = t })
			}),
			settingFor(named("default", "Default, in SQL", "None"), p.Default, first.Default, asSQL(), func(sql string) {
				edit(func(p *catalog.Parameter) { p.Default = sql })
			}),
			settingFor(named("sample", "Value for now", "The default"), d.samples[p.Name], "", asText[string](), func(value string) {
				name := entryAt(*all, i).Name
				d.samples[name] = value
				if value == "" {
					delete(d.samples, name)
				}
			}),
		}
	}
	return rows
}

func (d *draft) checkParameters() error {
	task := catalog.Task{Name: catalog.Name{Name: "draft"}, Change: d.result().Change}
	if err := task.Check(); err != nil {
		return data.Refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// values returns the samples of those parameters that the task has.
func (d *draft) values() catalog.Values {
	values := catalog.Values{}
	for name, value := range d.samples {
		if name != "" && slices.ContainsFunc(d.task.Change.Parameters, func(p catalog.Parameter) bool { return p.Name == name }) {
			values[name] = value
		}
	}
	return values
}
