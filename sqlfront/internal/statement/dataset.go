package statement

import (
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) createDataset(s syntax.CreateDataset) (result, error) {
	if s.IfNotExists && (x.Tx.Catalog().HasTable(s.Name) || x.Tx.Catalog().View(s.Name) != nil) {
		return done(), nil
	}
	if s.Select != "" {
		return x.define(func() error {
			if old := x.Tx.Catalog().View(s.Name); old != nil && s.DisplayName == "" {
				s.DisplayName = old.DisplayName
			}
			return x.derive(x.derived(s.Name, s.DisplayName, s.Select), s.OrReplace)
		})
	}
	if err := refuseVariables("a dataset", &s.Change); err != nil {
		return result{}, err
	}
	if s.NoData {
		return x.define(func() error {
			return x.Tx.Datasets(x.resolver()).Declare(x.ctx, s.Name, &s.Change, syntax.All(s.Edits))
		})
	}
	return x.record(func() (*catalog.Activity, error) {
		return x.Tx.Datasets(x.resolver()).Create(x.ctx, s.Name, x.request(s.Change), syntax.All(s.Edits))
	}, answer(&catalog.Source{Kind: catalog.LocalFile}))
}

// derived makes a derived dataset, which is a view to the planner.
func (x *execution) derived(name catalog.Name, displayName, query string) catalog.View {
	return catalog.View{
		Name: name, DisplayName: displayName, Select: query, IsDataset: true, SQLMode: sql.LoadSqlMode(x.ctx).String(),
		Create: fmt.Sprintf("CREATE VIEW %s AS %s", syntax.Quote(name.Name), query),
	}
}

func (x *execution) derive(view catalog.View, replace bool) error {
	return x.sparing([]catalog.Name{view.Name}, func() error { return x.saveView(view, replace) })
}

func (x *execution) alterDataset(s syntax.AlterDataset) (result, error) {
	return x.define(func() error {
		view := x.Tx.Catalog().View(s.Name)
		switch derived := view != nil && view.IsDataset; {
		case derived && s.DisplayName != nil:
			renamed := x.derived(s.Name, *s.DisplayName, view.Select)
			renamed.SQLMode = view.SQLMode
			return x.derive(renamed, true)
		case derived && s.Select != "":
			return x.derive(x.derived(s.Name, view.DisplayName, s.Select), true)
		case s.Select != "":
			return catalog.Invalid.Errorf("%s is not a derived dataset, so it has no SELECT to change", s.Name.Name)
		}
		// The schema of a base dataset may change at any time, and what reads it is mended afterwards.
		return x.warning([]catalog.Name{s.Name}, func() error {
			reread, err := x.Tx.Datasets(x.resolver()).Alter(x.ctx, s.Name, s.Edit)
			if err == nil && reread != nil && reread.Summary != "" {
				x.warn(catalog.BadValue.Errorf("%s", reread.Summary))
			}
			return err
		})
	})
}

func (x *execution) importDataset(s syntax.Import) (result, error) {
	if table, err := x.Tx.Catalog().Table(x.ctx, s.Change.Target); err == nil && table.Dataset != nil { // or else the import says what is wrong
		if err := refuseVariables("a dataset", &catalog.Change{Source: table.Dataset.Source}); err != nil {
			return result{}, err
		}
	}
	return x.record(func() (*catalog.Activity, error) {
		return x.Tx.Datasets(x.resolver()).Import(x.ctx, x.request(s.Change))
	}, answer(&s.Change.Source))
}

// prepareDatasetTask completes the change of a task that imports or publishes, and leaves any other alone.
func (x *execution) prepareDatasetTask(c *catalog.Change) error {
	if !c.IsForDataset() {
		return nil
	}
	if c.Operation == catalog.Publish {
		if err := x.checkIsDataset(c.Published()); err != nil {
			return err
		}
	}
	if c.Target.Name == "" {
		names := x.snapshotsToRefresh(c.Published())
		if len(names) > 1 {
			return catalog.Invalid.Errorf("a task refreshes one snapshot, and dataset %s has %d; name one with AS", c.Published().Name, len(names))
		}
		c.Target = names[0]
	}
	defer x.Intend(session.Checking)()
	return x.Tx.Datasets(x.resolver()).PrepareTask(x.ctx, c)
}

func (x *execution) checkIsDataset(name catalog.Name) error {
	if !slices.ContainsFunc(schema.ListDatasets(x.Tx), func(d schema.Dataset) bool { return d.Name.Key() == name.Key() }) {
		return catalog.NoTable.Errorf("there is no dataset %s; SHOW DATASETS lists them", name)
	}
	return nil
}

// snapshotsToRefresh names the targets of a PUBLISH that has no AS.
func (x *execution) snapshotsToRefresh(dataset catalog.Name) []catalog.Name {
	if names := x.Tx.Catalog().Snapshots(dataset); len(names) > 0 {
		return names
	}
	return []catalog.Name{{Database: dataset.Database, Name: dataset.Name + "_published"}}
}

func (x *execution) publish(s syntax.Publish) (result, error) {
	if s.Withdraw {
		return x.define(func() error { return x.unpublish(s) })
	}
	if s.NoData {
		return x.define(func() error {
			if x.Tx.Catalog().HasTable(*s.As) {
				return catalog.TableExists.Errorf("Table '%s' already exists", s.As.Name)
			}
			return x.prepareDatasetTask(new(catalog.PublishChange(s.Name, *s.As)))
		})
	}
	return x.record(func() (last *catalog.Activity, err error) {
		if err := x.checkIsDataset(s.Name); err != nil {
			return nil, err
		}
		names := x.snapshotsToRefresh(s.Name)
		if s.As != nil {
			names = []catalog.Name{*s.As}
		}
		if err := x.Tx.Lock(x.ctx, names...); err != nil {
			return nil, err
		}
		err = x.sparing(names, func() (err error) {
			for _, name := range names {
				if last, err = x.Tx.Datasets(x.resolver()).Publish(x.ctx, s.Name, name); err != nil {
					return err
				}
			}
			return nil
		})
		return last, err
	}, answer(nil))
}

func (x *execution) unpublish(s syntax.Publish) error {
	if err := x.checkIsDataset(s.Name); err != nil {
		return err
	}
	list := func() []catalog.Name {
		return slices.DeleteFunc(x.Tx.Catalog().Snapshots(s.Name), func(n catalog.Name) bool { return s.As != nil && n.Key() != s.As.Key() })
	}
	locked := list()
	if err := x.Tx.Lock(x.ctx, locked...); err != nil {
		return err
	}
	// One of those names may have become another table's during the wait.
	names := slices.DeleteFunc(list(), func(n catalog.Name) bool { return !slices.Contains(locked, n) })
	if len(names) == 0 {
		return catalog.WrongState.Errorf("dataset %s is not published", s.Name.Name)
	}
	return x.sparing(names, func() error {
		for _, name := range names {
			if err := x.Tx.Define().PurgeTable(x.ctx, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *execution) dropDataset(name catalog.Name) error {
	if err := x.Tx.Lock(x.ctx, name); err != nil {
		return err
	}
	if err := x.checkIsDataset(name); err != nil {
		return err
	}
	if err := x.checkUnpublished(name); err != nil {
		return err
	}
	x.Tx.Define().AtCommit(func() error { return x.checkUnpublished(name) })
	return x.sparing([]catalog.Name{name}, func() error {
		if x.Tx.Catalog().View(name) != nil {
			return x.Tx.Define().DropView(x.ctx, name)
		}
		return x.Tx.Define().PurgeTable(x.ctx, name)
	})
}

func (x *execution) checkUnpublished(dataset catalog.Name) error {
	if own := x.Tx.Catalog().Snapshots(dataset); len(own) > 0 {
		return catalog.WrongState.Errorf("dataset %s is published as %s; UNPUBLISH DATASET %[1]s first", dataset.Name, own[0].Name)
	}
	if len(x.Tx.AllDefinitions().Snapshots(dataset)) > 0 {
		return catalog.WrongState.Errorf("dataset %s is published as another user's snapshot, which must be dropped first", dataset.Name)
	}
	return nil
}
