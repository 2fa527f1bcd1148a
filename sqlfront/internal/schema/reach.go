package schema

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/engine/job"
)

// Reach lists what the lineage shows to have a table's rows too: all that they flow on to, and all that they come from.
func Reach(tx *engine.Tx, name catalog.Name) (reach []job.Remnant) {
	tables := map[string]*catalog.Table{}
	for _, table := range tx.Catalog().Tables() {
		tables[table.Name.Key()] = table
	}
	onward, back := map[station][]station{}, map[station][]station{}
	for _, f := range listFlows(tx) {
		onward[f.from], back[f.to] = append(onward[f.from], f.to), append(back[f.to], f.from)
	}
	if tables[name.Key()] == nil {
		return nil
	}
	start := station{"table", tables[name.Key()].Name}
	add := func(stations []station, why string) {
		for _, s := range stations {
			switch table := tables[s.Key()]; {
			case s.kind == "connection", s.kind == "file":
				reach = append(reach, job.Remnant{Kind: s.kind, Name: s.Name.Name, Why: why})
			case s.kind != "task" && table != nil:
				reach = append(reach, job.Remnant{Kind: table.Noun(), Name: s.String(), Why: why})
			}
		}
	}
	add(reachable(start, onward), "it is filled from this table")
	add(reachable(start, back), "this table is filled from it, so a later run may bring the rows back")
	return reach
}

// reachable lists the stations that some steps lead to, the nearest first. A way ends where it leaves Prism.
func reachable(start station, steps map[station][]station) []station {
	found, seen := []station{start}, map[station]bool{start: true}
	for i := 0; i < len(found); i++ {
		if found[i].Database == "" {
			continue
		}
		for _, next := range steps[found[i]] {
			if !seen[next] {
				found, seen[next] = append(found, next), true
			}
		}
	}
	return found[1:]
}
