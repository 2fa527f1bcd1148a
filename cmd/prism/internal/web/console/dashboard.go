package console

import (
	"fmt"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

const (
	dashboardDays = 180
	recentRuns    = 8
)

func dashboard(v *visit) error {
	var page struct {
		Runs, Failed, Changed, Rejected int64
		Since                           string
		RunChart, RowChart              chart
		Attention                       attention
		Recent                          history
		// Uncounted is how many of the Runs have their counts hidden.
		Uncounted int64
		// MayStart says that the user may make a table of an upload.
		MayStart bool
	}
	first := startOfDay(v.now()).AddDate(0, 0, 1-dashboardDays)
	tallies, err := v.db.Tallies(v.Context())
	if err != nil {
		return err
	}
	if page.Attention, err = v.attention(tallies); err != nil {
		return err
	}
	runs, rows := make([]stack, dashboardDays), make([]stack, dashboardDays)
	for _, t := range tallies {
		i := int(t.Day.Sub(first).Hours() / 24)
		if i < 0 || i >= dashboardDays { // which it is past if the clock has been set back
			continue
		}
		switch t.State {
		case catalog.Success:
			runs[i][good] += t.Runs
		case catalog.Warning:
			runs[i][partial] += t.Runs
		case catalog.Failed:
			runs[i][bad] += t.Runs
			page.Failed += t.Runs
		default:
			runs[i][other] += t.Runs
		}
		if !t.State.Succeeded() { // a held run has the counts that it would have had
			t.Changed = 0
		}
		rows[i][other] += t.Changed
		page.Uncounted += t.Uncounted
		page.Runs, page.Changed, page.Rejected = page.Runs+t.Runs, page.Changed+t.Changed, page.Rejected+t.Rejected
	}
	page.Since = first.Format(time.DateOnly)
	page.RunChart = draw("runs", first, runs, func(s stack) string {
		return fmt.Sprintf("%s runs, %s with rejects, %s failed", number(s.total()), number(s[partial]), number(s[bad]))
	})
	page.RowChart = draw("rows", first, rows, func(s stack) string { return number(s.total()) + " rows changed" })
	if page.Recent.Items, err = v.db.Activities(v.Context(), data.Filter{Limit: recentRuns}); err != nil {
		return err
	}
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	page.MayStart = grants.Has(catalog.ManageContainers) && (grants.Has(catalog.CreateTables) || grants.Has(catalog.CreateDatasets))
	return show(v, frame{Template: "dashboard", Title: "Dashboard", Section: "dashboard"}, page)
}
