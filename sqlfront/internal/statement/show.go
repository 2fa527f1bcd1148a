package statement

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// texts is a result of one row, given as each column's name and then its value.
func texts(pairs ...string) result {
	var report schema.Report[[]string]
	for i := 0; i < len(pairs); i += 2 {
		report = append(report, schema.Text(pairs[i], func(row []string) string { return row[i+1] }))
	}
	return show(report, pairs)
}

// elsewhere reports whether SHOW leaves out a name, for being in another database than the current one.
func (x *execution) elsewhere(name catalog.Name) bool {
	return x.GetCurrentDatabase() != "" && !strings.EqualFold(name.Database, x.GetCurrentDatabase())
}

func (x *execution) list(object syntax.Object) (result, error) {
	switch object {
	case syntax.Task, syntax.ExportTask:
		if err := x.Tx.Open(x.ctx); err != nil {
			return result{}, err
		}
		tasks, err := schema.ListTasks(x.ctx, x.Tx)
		return show(schema.Tasks(), slices.DeleteFunc(tasks, func(t schema.Task) bool {
			return x.elsewhere(t.Name) || (t.Change.Operation == catalog.Export) != (object == syntax.ExportTask)
		})...), err
	case syntax.Dataset:
		return x.showDatasets()
	default:
		return show(schema.Connections(), x.Tx.Connections().All()...), nil
	}
}

func (x *execution) showCreate(s syntax.ShowCreate) (result, error) {
	switch s.Object {
	case syntax.Task:
		task, err := x.Tx.Catalog().Task(s.Name)
		if err != nil {
			return result{}, err
		}
		return texts("Task", task.Name.Name, "Create Task", syntax.FormatTask(task)), nil
	case syntax.Connection:
		c, err := x.Tx.Connections().Find(s.Name.Name)
		return texts("Connection", c.Name, "Create Connection", syntax.FormatConnection(c)), err
	case syntax.Dataset:
		return x.showDataset(s.Name)
	default:
		return x.showTable(s.Name)
	}
}

func (x *execution) showView(name catalog.Name) (result, error) {
	view := x.Tx.Catalog().View(name)
	if view == nil {
		return result{}, catalog.NoTable.Errorf("there is no view %s", name)
	}
	return texts("View", view.Name.Name, "Create View", syntax.PlainView(x.Tx.Catalog().Shown(view)).Create, "character_set_client", "utf8mb4", "collation_connection", "utf8mb4_0900_bin"), nil
}

func (x *execution) showTable(name catalog.Name) (result, error) {
	if x.Tx.Catalog().View(x.Resolve(name)) != nil {
		return x.showView(name)
	}
	table, err := x.Tx.Catalog().Table(x.ctx, x.Resolve(name))
	if err != nil {
		if table, err = x.builtIn(name, err); err != nil {
			return result{}, err
		}
	}
	zone, err := functions.Zone(x.ctx)
	if err != nil {
		return result{}, err
	}
	if table, err = withDefaultsIn(table, zone); err != nil {
		return result{}, err
	}
	table.Rules, table.NextNumber = x.Tx.Catalog().ShownRules(table), x.Tx.Read().NextNumber(table)
	return texts("Table", table.Name.Name, "Create Table", syntax.FormatTable(table)), nil
}

// builtIn describes a table of prism_system or information_schema, or returns missing.
func (x *execution) builtIn(name catalog.Name, missing error) (*catalog.Table, error) {
	rows, err := x.planner.Select(x.fork(), "SELECT * FROM "+syntax.QuoteName(name))
	if err != nil {
		return nil, missing
	}
	table := &catalog.Table{Name: name, RetainDays: catalog.DefaultRetainDays}
	return table, table.AddSourceFields(rows.Fields())
}

func (x *execution) showDataset(name catalog.Name) (result, error) {
	if err := x.checkIsDataset(name); err != nil {
		return result{}, err
	}
	if view := x.Tx.Catalog().View(name); view != nil {
		return texts("Dataset", view.Name.Name, "Create Dataset", syntax.FormatDerived(x.Tx.Catalog().Shown(view))), nil
	}
	table, err := x.Tx.Catalog().Table(x.ctx, name)
	if err != nil {
		return result{}, err
	}
	create, err := syntax.FormatDataset(table, x.Tx.Catalog().ShownSource(table))
	return texts("Dataset", table.Name.Name, "Create Dataset", create), err
}

// showDatasets also plans each derived dataset, to tell whether what it reads is still there.
func (x *execution) showDatasets() (result, error) {
	defer x.Intend(session.Listing)()
	datasets := slices.DeleteFunc(schema.ListDatasets(x.Tx), func(d schema.Dataset) bool { return x.elsewhere(d.Name) })
	statuses, problems := map[catalog.Name]string{}, map[catalog.Name]string{}
	for _, d := range datasets {
		statuses[d.Name] = "ready"
		if err := x.checkDataset(d.Name); err != nil {
			statuses[d.Name] = "broken"
			if view := x.Tx.Catalog().View(d.Name); x.Tx.Catalog().Shown(view) == view { // since it names what the dataset reads
				problems[d.Name] = sqlerr.Of(err).Message
			}
		}
	}
	return show(append(schema.Datasets(),
		schema.Text("status", func(d schema.Dataset) string { return statuses[d.Name] }),
		schema.Text("problem", func(d schema.Dataset) string { return problems[d.Name] }),
	), datasets...), nil
}
