package load

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/hold"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/job"
)

// auditRowsShown is how many of an audit's rows a message quotes.
const auditRowsShown = 5

// A Guard judges a run as a whole.
type Guard struct {
	Change *catalog.Change
	Task   *catalog.Task // nil for a change that is not saved
	Input  *input.Input
	SQL    job.SQL
	// Always holds the run, whatever it is like.
	Always bool
}

// Doubts is the failure of a Guard's check. The load may then be Held.
type Doubts []hold.Doubt

// Error gives them in full.
func (d Doubts) Error() string {
	reasons := make([]string, len(d))
	for i, doubt := range d {
		reasons[i] = doubt.Problem
		if doubt.Detail != "" {
			reasons[i] += " (" + doubt.Detail + ")"
		}
	}
	return strings.Join(reasons, "; ")
}

// tell puts the doubts at the start of an activity's message.
func (d Doubts) tell(a *catalog.Activity, opening string) {
	problems := make([]string, len(d))
	for i, doubt := range d {
		problems[i] = doubt.Problem
	}
	a.Message = strings.TrimSuffix(opening+d.Error()+". "+a.Message, ". ")
	a.Summary = strings.TrimSuffix(opening+strings.Join(problems, "; ")+". "+a.Summary, ". ")
}

// Check fails with Doubts if the run is to wait for approval. A dry run only says so.
func (g Guard) Check(ctx context.Context) Check {
	return func(l *Load) error {
		if l.activity.Idle {
			return nil
		}
		doubts, err := g.doubts(ctx, l)
		switch {
		case err != nil || len(doubts) == 0:
			return err
		case l.table.Session != 0, l.table.IsTimed() && g.Change.Operation == catalog.Merge:
			return catalog.BadSource.Errorf("%s; and this run cannot wait for approval, since it is of a temporary table, or is a MERGE into one with SEQUENCE BY", doubts.Error())
		case l.activity.DryRun:
			doubts.tell(l.activity, "The run would be held, since ")
			return nil
		}
		return doubts
	}
}

func (g Guard) doubts(ctx context.Context, l *Load) (Doubts, error) {
	doubts, err := g.learn(ctx, l)
	if err != nil {
		return nil, err
	}
	byDefault := g.Task != nil && g.Change.Hold != catalog.HoldNever
	if !byDefault {
		doubts = nil
	}
	if c := l.change; c != nil {
		if len(c.emptied) > 0 && l.activity.Counts.Deleted > 0 && l.activity.Counts.Read > 0 {
			if !byDefault {
				return nil, c.refuseEmptying()
			}
			doubts = append(doubts, hold.Doubt{Problem: "the replace would empty " + namesOf(c.emptied)})
		}
		if names := c.newFields(l); c.OnNewField == catalog.HoldNewField && len(names) > 0 {
			doubts = append(doubts, hold.Doubt{Problem: "the source has a new field", Detail: fmt.Sprintf("%.2000s", strings.Join(names, ", "))})
		}
	}
	objections, err := g.audit(ctx, l)
	doubts = append(doubts, objections...)
	if g.Always || g.Change.Hold == catalog.HoldAlways {
		doubts = append(doubts, hold.Doubt{Problem: "it was to wait for approval"})
	}
	return doubts, err
}

func (c *Change) refuseEmptying() error {
	problem := fmt.Sprintf("the source has nothing for %s, whose values the replace would lose", namesOf(c.emptied))
	advice := fmt.Sprintf("add MAP (%s = source_field), or MAP (%[1]s = NULL) if that is meant", c.emptied[0].Name)
	unused := ""
	if len(c.mapping.Unused) > 0 {
		unused = fmt.Sprintf(" (unused source fields: %.2000s)", strings.Join(c.mapping.Unused, ", "))
	}
	return &Refusal{Summary: problem + "; " + advice, error: catalog.BadSource.Errorf("%s%s; %s", problem, unused, advice)}
}

func namesOf(fields []catalog.Field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return fmt.Sprintf("%.2000s", strings.Join(names, ", "))
}

// audit runs the change's audits, which read the table as the load has left it.
func (g Guard) audit(ctx context.Context, l *Load) (doubts Doubts, err error) {
	if len(g.Change.Audits) == 0 {
		return nil, nil
	}
	stored := l.tx.Storage(l.table)
	if err := l.tx.SaveStorage(l.target.Storage); err != nil {
		return nil, err
	}
	for _, audit := range g.Change.Audits {
		rows, err := firstRows(ctx, g.SQL, g.Change.AuditSource(audit))
		if err != nil {
			return nil, fmt.Errorf("AUDIT %s: %w", audit.Name, err)
		}
		if len(rows) == 0 {
			l.activity.AuditsPassed = append(l.activity.AuditsPassed, audit.Name)
			continue
		}
		doubts = append(doubts, hold.Doubt{Problem: "audit " + audit.Name + " has found rows", Detail: strings.Join(rows, "; ")})
	}
	return doubts, l.tx.SaveStorage(stored)
}

// AuditAgain refuses an approval after which an audit finds rows, unless the run was held for that
// audit: nobody has seen those rows. It quotes nothing, since the approver may not read all that sql does.
func AuditAgain(ctx context.Context, a *catalog.Activity, sql job.SQL) error {
	for _, audit := range a.Change.Audits {
		if !slices.Contains(a.AuditsPassed, audit.Name) {
			continue
		}
		switch rows, err := firstRows(ctx, sql, a.Change.AuditSource(audit)); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return catalog.WrongState.Errorf("audit %s now fails with an error; cancel the run, and run it again to see the error", audit.Name)
		case len(rows) > 0:
			return catalog.WrongState.Errorf("audit %s would now find rows, since the data has changed while the run was held; mend the data, or cancel the run and run it again", audit.Name)
		}
	}
	return nil
}

// firstRows spells the first few rows of a query.
func firstRows(ctx context.Context, sql job.SQL, from catalog.Source) (rows []string, err error) {
	stream, err := sql.Select(ctx, from, job.Part{})
	if err != nil {
		return nil, err
	}
	defer stream.Close() //nolint:errcheck // all that is wanted of it has been read
	var b source.Block
	for {
		b.Reset("", 1, len(stream.Fields))
		if err := stream.Next(&b); err == io.EOF {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if len(rows) == auditRowsShown {
			return append(rows, "and more"), nil
		}
		cells := make([]string, len(stream.Fields))
		for i, cell := range b.Cells {
			value := "NULL"
			if !cell.IsNull() {
				value = strings.ToValidUTF8(string(b.Bytes(cell)), "\uFFFD")
			}
			cells[i] = fmt.Sprintf("%.60s = %.100s", stream.Fields[i].Name, value)
		}
		rows = append(rows, fmt.Sprintf("%.1000s", strings.Join(cells, ", ")))
	}
}
