package statement

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mapexpr"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

func (x *execution) request(c catalog.Change) job.Request {
	return job.Request{Change: c, Upload: x.Upload}
}

func (x *execution) createTask(s syntax.CreateTask) (result, error) {
	if err := syntax.CheckParameters(&s.Task.Change); err != nil {
		return result{}, err
	}
	// Until there is a file to give the names a meaning, only syntax can be checked.
	expressions := []string{s.Task.Change.DeleteWhen, s.Task.Change.SkipWhen}
	for _, a := range s.Task.Change.Map {
		expressions = append(expressions, a.Expr)
	}
	for _, text := range expressions {
		if _, err := mapexpr.Parse(x.ctx, cmp.Or(text, "NULL")); err != nil {
			return result{}, err
		}
	}
	if err := checkPrompts(x.ctx, s.Task.Change.Source.Prompts); err != nil {
		return result{}, err
	}
	return x.define(func() error {
		if _, err := x.Tx.Catalog().Task(s.Task.Name); err == nil && s.IfNotExists {
			return nil
		}
		if err := x.prepareDatasetTask(&s.Task.Change); err != nil {
			return err
		}
		checker := x.parser.unattended(x.Engine, x.User(), session.Checking)
		if err := x.Tx.Requests(checker).CreateTask(x.ctx, &s.Task, s.OrReplace); err != nil || s.Unchanged == "" {
			return unless(s.IfNotExists, catalog.TaskExists, err)
		}
		return x.requireUnchanged(s.Task.Name, s.Unchanged)
	})
}

// requireUnchanged fails unless the task that the transaction has just replaced had a digest.
func (x *execution) requireUnchanged(name catalog.Name, digest string) error {
	old := x.Tx.Tasks().Replaced(name)
	if old == nil {
		return catalog.NoTask.Errorf("task %s has been dropped since you read it", name.Name)
	}
	if !strings.EqualFold(syntax.Digest(syntax.FormatTask(old)), digest) {
		return catalog.WrongState.Errorf("task %s has changed since you read it, and was last saved by '%s'; read it again, and make your change to that", name.Name, old.Editor)
	}
	return nil
}

// refuseVariables checks the SQL in a change that is saved.
func refuseVariables(what string, c *catalog.Change) error {
	return syntax.RefuseVariables(what, syntax.Mode{}, c.SQL()...)
}

func (x *execution) run(s syntax.Run) (_ result, err error) {
	r := x.request(s.Change)
	r.Task, r.With, r.Label, r.Expect = s.Task, s.With, s.Label, s.Expect
	r.DryRun, r.Async, r.Full, r.Hold, r.Revises = s.DryRun, s.Async, s.Full, s.Hold, s.Revises
	if s.DryRun && !s.Async { // so that a table can be tried out before it is made
		r.Change.Target = x.Resolve(r.Change.Target)
	}
	if err := checkOwnParameters(&s); err != nil {
		return result{}, err
	}
	if s.Correcting != 0 {
		if r.Correcting, err = x.activityID(s.Correcting); err != nil {
			return result{}, err
		}
	}
	if r.Values, err = x.using(s.Using); err != nil {
		return result{}, err
	}
	if (s.Explain || s.Preview != nil) && s.ForEach != "" {
		return result{}, catalog.Invalid.Errorf("EXPLAIN reviews one run, as does PREVIEW; give its values with USING")
	}
	if s.Explain {
		return x.explain(r)
	}
	if err := x.CheckUnlocked(); err != nil {
		return result{}, err
	}
	if s.Preview != nil {
		return x.previewChanges(r, *s.Preview)
	}
	if s.ForEach != "" {
		return x.backfill(r, s.ForEach)
	}
	from := r.Change.Source
	if task, err := x.Tx.AllDefinitions().Task(s.Task); err == nil { // only to know whether a file is sent
		from = task.Change.Source
	}
	return x.record(func() (*catalog.Activity, error) { return x.start(r) }, answer(cmp.Or(s.With, &from)))
}

// checkOwnParameters holds a change that is not saved, and has parameters, to the rules for a task's.
func checkOwnParameters(s *syntax.Run) error {
	if len(s.Change.Parameters) > 0 {
		return syntax.CheckParameters(&s.Change)
	}
	if s.Task.Name == "" && len(s.Using) > 0 {
		return catalog.Invalid.Errorf("USING gives values to parameters, and this change has none; declare them with PARAMETERS (name type)")
	}
	return nil
}

// resolverFor returns the SQL layer for a request. A task means the same whoever runs it, and an ASYNC
// run outlives its statement, so neither sees the session's variables or temporary tables.
func (x *execution) resolverFor(r job.Request) engine.Resolver {
	if r.Async || r.Task.Name != "" || r.Revises.Name != "" {
		return x.parser.Resolver(x.Engine, x.User())
	}
	return x.resolver()
}

// start carries out a request, whose activity becomes the connection's last.
func (x *execution) start(r job.Request) (*catalog.Activity, error) {
	a, err := x.Tx.Requests(x.resolverFor(r)).Run(x.ctx, r)
	x.Repeated = nil
	if a != nil {
		x.Last = a.ID
	}
	if a != nil && a.Repeated {
		x.Repeated = a
		x.ctx.Warn(sqlerr.Of(catalog.WrongState).Num, "%s", a.Message)
	}
	return a, err
}

// answer reports an activity as a row or, since drivers accept none after an
// upload, as LOAD DATA does.
func answer(from *catalog.Source) func(*catalog.Activity) result {
	return func(a *catalog.Activity) result {
		if from == nil || from.Kind != catalog.LocalFile {
			return show(schema.Activity(), a)
		}
		c := a.Counts
		text := fmt.Sprintf("Activity: %d  State: %s  Read: %d  Inserted: %d  Updated: %d  Unchanged: %d  Deleted: %d  Skipped: %d  Rejected: %d",
			a.ID, a.State, c.Read, c.Inserted, c.Updated, c.Unchanged, c.Deleted, c.Skipped, c.Rejected)
		return ok(types.OkResult{RowsAffected: uint64(c.Changed()), InsertID: uint64(a.ID), Info: info(text)})
	}
}

var errRowsAfterUpload = catalog.Invalid.Errorf("drivers accept no rows after an upload; send the file with LOAD DATA LOCAL INFILE '…' INTO FILE CONTAINER c, and name FILE CONTAINER c here")

// A pairing is a row of EXPLAIN.
type pairing struct{ target, source, how string }

func (x *execution) explain(r job.Request) (result, error) {
	if cmp.Or(r.With, &r.Change.Source).Kind == catalog.LocalFile {
		return result{}, errRowsAfterUpload
	}
	defer x.Tx.Unlock()
	defer x.Intend(session.Checking)()
	table, m, err := x.Tx.Requests(x.resolver()).Explain(x.ctx, r)
	if err != nil {
		return result{}, err
	}
	var rows []pairing
	for _, f := range table.AllFields() {
		switch p, mapped := m.Find(f); {
		case mapped && p.Source >= 0:
			rows = append(rows, pairing{f.Name, m.Source[p.Source].Name, p.How})
		case mapped:
			rows = append(rows, pairing{f.Name, p.Expr, p.How})
		case !f.IsSystem():
			rows = append(rows, pairing{target: f.Name, how: "not mapped"})
		}
	}
	for _, name := range m.Unused {
		rows = append(rows, pairing{source: name, how: "unused"})
	}
	return show(schema.Report[pairing]{
		schema.Text("target_field", func(p pairing) string { return p.target }),
		schema.Text("source_field", func(p pairing) string { return p.source }),
		schema.Text("how_matched", func(p pairing) string { return p.how }),
	}, rows...), nil
}

func (x *execution) describe(c catalog.Change) (result, error) {
	if c.Source.Kind == catalog.LocalFile {
		return result{}, errRowsAfterUpload
	}
	defer x.Tx.Unlock()
	fields, findings, err := x.infer(c)
	rows := make([]int, len(fields))
	for i := range rows {
		rows[i] = i
	}
	return show(schema.Report[int]{
		schema.Text("field", func(i int) string { return fields[i].Name }),
		schema.Text("type", func(i int) string { return fields[i].Type.String() }),
		schema.Text("format", func(i int) string { return fields[i].Format }),
		schema.Optional("sample", func(i int) *string { return findings[i].Sample }),
	}, rows...), err
}

// infer gives each of a source's fields a type, and warns of what it has assumed or left as TEXT.
func (x *execution) infer(c catalog.Change) ([]catalog.SourceField, []job.Finding, error) {
	requests, err := x.Tx.Requests(x.resolver()).WithDefaults(x.ctx, &c)
	if err != nil {
		return nil, nil, err
	}
	fields, findings, err := requests.Describe(x.ctx, x.request(c))
	for i, f := range findings {
		if f.Note != "" {
			x.ctx.Warn(mysql.ERUnknownError, "%s: %s", fields[i].Name, f.Note)
		}
	}
	return fields, findings, err
}
