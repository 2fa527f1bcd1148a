package console

import (
	"slices"
	"strings"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// mostFlows bounds each half of a picture of lineage. What is further off is seen from a nearer table.
const mostFlows = 100

// A stationCard is how a station is shown.
type stationCard struct {
	Kind, Label, Path string
	// Feeds names what it feeds, for those who do not see the arrows.
	Feeds   string
	Task    *data.Task
	Subject bool
}

func showLineage(v *visit) error {
	s, err := v.identify(data.Named(v.PathValue("name")))
	if err != nil {
		return err
	}
	flows, err := v.db.Flows(v.Context())
	if err != nil {
		return err
	}
	tasks, err := v.db.Tasks(v.Context())
	if err != nil {
		return err
	}
	subject := data.Station{Kind: "view", Name: s.Name}
	if s.Table != nil {
		subject.Kind = "table"
	} else if s.Dataset != nil {
		subject.Kind = "dataset"
	}
	near, isCut := lineageOf(subject, flows)
	arrows := make([]arrow[data.Station], len(near))
	for i, f := range near {
		arrows[i] = arrow[data.Station]{f.From, f.To}
	}
	picture := layOut(arrows, func(at data.Station) stationCard {
		c := cardOf(at, tasks)
		var fed []string
		for _, f := range near {
			if f.From == at {
				fed = append(fed, cardOf(f.To, tasks).Label)
			}
		}
		c.Feeds, c.Subject = strings.Join(fed, ", "), at == subject
		return c
	})
	return show(v, frame{Template: "lineage", Title: "Lineage of " + s.Label, Section: "catalog"}, struct {
		Label, Path string
		Picture     diagram[stationCard]
		Cut         bool
	}{s.Label, s.Path, picture, isCut})
}

// lineageOf returns the flows that lead to a station and from it, and whether the furthest are left out.
func lineageOf(subject data.Station, flows []data.Flow) (near []data.Flow, isCut bool) {
	from, to := func(f data.Flow) data.Station { return f.From }, func(f data.Flow) data.Station { return f.To }
	for _, found := range [][]data.Flow{reach(subject, flows, to, from), reach(subject, flows, from, to)} {
		isCut = isCut || len(found) > mostFlows
		for _, f := range found[:min(len(found), mostFlows)] {
			if !slices.Contains(near, f) { // a circle is found in both directions
				near = append(near, f)
			}
		}
	}
	return near, isCut
}

// reach follows flows from their near ends to their far ones, and returns them nearest first.
func reach(start data.Station, flows []data.Flow, near, far func(data.Flow) data.Station) (found []data.Flow) {
	for queue, i := []data.Station{start}, 0; i < len(queue) && len(found) <= mostFlows; i++ {
		for _, f := range flows {
			if near(f) != queue[i] {
				continue
			}
			found = append(found, f)
			if !slices.Contains(queue, far(f)) {
				queue = append(queue, far(f))
			}
		}
	}
	return found
}

func cardOf(s data.Station, tasks []data.Task) stationCard {
	c := stationCard{Kind: s.Kind, Label: s.Name.Name}
	switch s.Kind {
	case "upload":
		c.Label = "Uploaded files"
	case "file":
	case "connection":
		c.Path = connectionPath(s.Name.Name)
	case "task":
		c.Path = link("tasks", s.Name)
		if i := slices.IndexFunc(tasks, func(t data.Task) bool { return t.Name == s.Name }); i >= 0 {
			c.Label, c.Task = tasks[i].Label, &tasks[i]
		}
	default:
		c.Label, c.Path = data.Short(s.Name), link("lineage", s.Name)
	}
	return c
}
