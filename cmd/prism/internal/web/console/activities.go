package console

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

const pageSize = 25

// A history is one page of activities.
type history struct{ paged[data.Activity] }

// Running reports whether the page is still changing.
func (h history) Running() bool { return slices.ContainsFunc(h.Items, data.Activity.Running) }

func (v *visit) history(f data.Filter) (history, error) {
	return v.pageOf(f, func(f data.Filter) ([]data.Activity, error) { return v.db.Activities(v.Context(), f) })
}

// pageOf narrows a filter to the page that the request asks for, and lists that.
func (v *visit) pageOf(f data.Filter, list func(data.Filter) ([]data.Activity, error)) (history, error) {
	page, err := turnTo(v, pageSize, func(skip, limit int) ([]data.Activity, error) {
		f.Skip, f.Limit = skip, limit
		return list(f)
	})
	return history{page}, err
}

// day reads a date of the query, and gives the start of the day so many after it.
func (v *visit) day(name string, after int) (time.Time, error) {
	if v.query(name) == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, v.query(name))
	if err != nil || day.Year() < 1000 || day.Year() > 9998 {
		return day, data.Invalid(name, "%q is not a date such as 2025-06-30", v.query(name))
	}
	return day.AddDate(0, 0, after), nil
}

func (v *visit) activityFilter() (f data.Filter, err error) {
	typed := func(name string) string { return strings.TrimSpace(v.query(name)) }
	f = data.Filter{
		Table: data.Named(typed("table")), Task: data.Named(typed("task")), User: typed("user"),
		State: catalog.State(v.query("state")), WithRejects: v.query("rejects") != "", DryRuns: v.query("dry") != "",
	}
	if name := v.query("kind"); name != "" {
		i := slices.IndexFunc(data.Kinds(), func(k data.Kind) bool { return k.Name == name })
		if i < 0 {
			return f, data.Invalid("kind", "%q is not a kind of activity", name)
		}
		f.Kind = data.Kinds()[i]
	}
	if f.Since, err = v.day("from", 0); err != nil {
		return f, err
	}
	f.Until, err = v.day("to", 1)
	return f, err
}

func listActivities(v *visit) error {
	page := struct {
		Query      url.Values
		Filtered   bool
		Kinds      []data.Kind
		States     []catalog.State
		Activities history
	}{
		Query: v.URL.Query(), Kinds: data.Kinds(),
		States: []catalog.State{catalog.Queued, catalog.Processing, catalog.Success, catalog.Warning, catalog.Held, catalog.Failed, catalog.Canceled},
	}
	for name := range page.Query {
		page.Filtered = page.Filtered || name != "page" && page.Query.Get(name) != ""
	}
	filter, err := v.activityFilter()
	if err == nil {
		page.Activities, err = v.history(filter)
	}
	return show(v, frame{Template: "activities", Title: "Activities", Section: "activities"}.failing(v, err), page)
}
