package statement

import (
	"cmp"
	"errors"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/dml"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) own(statement syntax.Statement) (result, error) {
	if work := needsOwnCommit(statement); work != "" && !x.joined {
		if err := x.CheckUnchanged(work); err != nil {
			return result{}, err
		}
	}
	switch s := statement.(type) {
	case syntax.CreateDatabase:
		return x.createDatabase(s)
	case syntax.AlterDatabase:
		return x.alterDatabase(s)
	case syntax.CreateTable:
		return x.createTable(s)
	case syntax.AlterTable:
		return x.alterTable(s)
	case syntax.Rename:
		return x.rename(s)
	case syntax.Drop:
		return x.drop(s)
	case syntax.AlterView:
		return x.alterView(s)
	case syntax.DropView:
		return x.dropViews(s)
	case syntax.Maintain:
		return x.maintain(s)
	case syntax.Undrop:
		return x.undrop(s)
	case syntax.PurgeDropped:
		return x.purgeDropped(s)
	case syntax.ShowDropped:
		return x.showDropped()
	case syntax.Truncate:
		return x.truncate(s)
	case syntax.List:
		return x.list(s.Object)
	case syntax.ShowCreate:
		return x.showCreate(s)
	case syntax.ShowTrinoQuery:
		text, err := x.Tx.Read().TrinoQuery(x.ctx, x.Resolve(s.Table))
		return texts("query", text), err
	case syntax.CreateTask:
		return x.createTask(s)
	case syntax.AlterTask:
		return x.define(func() error { return x.Tx.Tasks().Alter(x.ctx, s.Name, s.Edit) })
	case syntax.Run:
		return x.run(s)
	case syntax.OnExportTask:
		return x.onExportTask(s)
	case syntax.Download:
		return x.download(s)
	case syntax.Describe:
		return x.describe(s.Change)
	case syntax.Upload:
		return x.define(func() error { return x.Tx.Containers().Add(x.ctx, s.Container, s.Path, x.Upload) })
	case syntax.CommentContainer:
		return x.define(func() error { return x.commentContainer(s) })
	case syntax.DropFile:
		return x.dropFile(s)
	case syntax.ShowContainers:
		return x.showContainers(s.Name)
	case syntax.ShowFiles:
		return x.showFiles(s.Container)
	case syntax.Preview:
		return x.preview(s)
	case syntax.OnActivity:
		return x.onActivity(s)
	case syntax.WaitForPipeline:
		return x.waitForPipeline(s)
	case syntax.ResumeSchedules:
		return x.resumeSchedules()
	case syntax.ShowChanges:
		return x.showChanges(s)
	case syntax.ShowHistory:
		return x.showHistory(s)
	case syntax.Remember:
		return x.remember(s)
	case syntax.CreateDataset:
		return x.createDataset(s)
	case syntax.AlterDataset:
		return x.alterDataset(s)
	case syntax.Import:
		return x.importDataset(s)
	case syntax.Publish:
		return x.publish(s)
	case syntax.CreateConnection:
		return x.createConnection(s)
	case syntax.AlterConnection:
		return x.define(func() error { return x.Tx.Connections().Alter(x.ctx, s.Name, s.Options, s.Removed...) })
	case syntax.ShowObjects:
		return x.showObjects(s)
	case syntax.ShowPrompts:
		return x.showPrompts(s)
	case syntax.TestConnection:
		return done(), x.Tx.Connections().Test(x.ctx, s.Name)
	case syntax.Merge:
		return x.edit(func(l dml.Lowerer) (*job.Edit, error) { return l.Merge(s) })
	case syntax.ShowDefinitions:
		return x.showDefinitions()
	case syntax.ApplyDefinitions:
		return x.applyDefinitions(s)
	case syntax.SetAuthor:
		return x.setAuthor(s)
	case syntax.Backup:
		return x.backup()
	case syntax.Erase:
		return x.erase(s)
	case syntax.Compact:
		return x.compact()
	case syntax.Nothing:
		return done(), nil
	}
	return x.account(statement)
}

// unless drops an error that IF EXISTS or IF NOT EXISTS excuses.
func unless(excused bool, reason catalog.Reason, err error) error {
	if excused && errors.Is(err, reason) {
		return nil
	}
	return err
}

// argument is the statement's one parameter, as text.
func (x *execution) argument() (string, error) {
	argument := x.planner.Bindings[parameterName(0)]
	value, err := argument.Eval(x.ctx, nil)
	if err != nil || value == nil {
		return "", cmp.Or(err, catalog.Invalid.Errorf("the argument cannot be NULL"))
	}
	text, err := sqltype.AppendText(x.ctx, nil, argument.Type(x.ctx), value)
	return string(text), err
}

// execute is CALL prism_execute(text).
func (x *execution) execute() (result, error) {
	text, err := x.argument()
	if err != nil {
		return result{}, err
	}
	statement, parsed, _, err := x.parser.Parse(x.ctx, text, false)
	if err != nil {
		return result{}, err
	}
	x.planner.Bindings = nil
	if injected, ok := statement.(ast.InjectedStatement); ok {
		if c, ok := injected.Statement.(*command); ok && len(injected.Children) == 0 {
			return c.run(x)
		}
		return result{}, catalog.Invalid.Errorf("the statement that prism_execute runs can have no parameters, and cannot be another CALL")
	}
	if selection, ok := statement.(ast.SelectStatement); ok {
		if err := Ready(x.ctx, selection); err != nil {
			return result{}, err
		}
	}
	rows, err := x.planner.Select(x.fork(), parsed)
	if err != nil {
		return result{}, err
	}
	return result{schema: rows.Schema, rows: rowIter{rows}}, nil
}

type rowIter struct{ rows *planner.Rows }

func (r rowIter) Next(*sql.Context) (sql.Row, error) { return r.rows.Next() }
func (r rowIter) Close(*sql.Context) error           { return r.rows.Close() }
