package statement

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// preview gives the source's fields, and then the error file's column for what is wrong with a record.
func (x *execution) preview(s syntax.Preview) (result, error) {
	if s.Change.Source.Kind == catalog.LocalFile {
		return result{}, errRowsAfterUpload
	}
	defer x.Tx.Unlock()
	requests, err := x.Tx.Requests(x.resolver()).WithDefaults(x.ctx, &s.Change)
	if err != nil {
		return result{}, err
	}
	if s.Sheets {
		sheets, err := requests.Sheets(x.ctx, s.Change)
		return show(schema.Report[connectors.Sheet]{
			schema.Text("file_name", func(s connectors.Sheet) string { return s.File }),
			schema.Text("sheet", func(s connectors.Sheet) string { return s.Name }),
		}, sheets...), err
	}
	fields, records, err := requests.Preview(x.ctx, s.Change, s.Limit)
	if err != nil {
		return result{}, err
	}
	problem := schema.Text(source.ErrorMessage, func(r catalog.Reject) string { return r.Message })
	return show(append(slices.Clip(errorFile(fields)[:len(fields)]), problem), records...), nil
}

// previewChanges gives the rows that SHOW CHANGES would give after a request had been run.
func (x *execution) previewChanges(r job.Request, limit int) (result, error) {
	zone, err := functions.Zone(x.ctx)
	if err != nil {
		return result{}, err
	}
	var cells []job.CellChange
	err = x.Alone(x.ctx, func() (err error) {
		cells, err = x.Tx.Requests(x.resolverFor(r)).PreviewChanges(x.ctx, r, zone, int64(limit))
		return err
	})
	return show(schema.Changes(), cells...), err
}
