package definitions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A script tells a rename from a drop by the API name, which stays.

// A named thing is a table or a field. Its API name is empty where that is the same as its name, or is not known.
type named struct{ name, api string }

// match returns, for each of the things that are wanted, the place of the one that it is among those that there are, or -1.
func match(have, want []named) []int {
	byName, byAPI := map[string]int{}, map[string]int{}
	for i, h := range have {
		byName[strings.ToLower(h.name)], byAPI[strings.ToLower(cmp.Or(h.api, h.name))] = i, i
	}
	places, taken := slices.Repeat([]int{-1}, len(want)), make([]bool, len(have))
	for _, round := range []struct {
		among map[string]int
		key   func(named) string
	}{
		{byAPI, func(w named) string { return w.api }},
		{byName, func(w named) string { return w.name }},
		{byAPI, func(w named) string { return w.name }},
	} {
		for i, w := range want {
			if place, found := round.among[strings.ToLower(round.key(w))]; found && places[i] < 0 && !taken[place] {
				places[i], taken[place] = place, true
			}
		}
	}
	return places
}

// inTurn orders some renames so that none is to a name that another still has.
func inTurn(renames []catalog.Rename) []catalog.Rename {
	isSource := func(r catalog.Rename) bool {
		return slices.ContainsFunc(renames, func(other catalog.Rename) bool { return other != r && strings.EqualFold(other.From, r.To) })
	}
	if !slices.ContainsFunc(renames, isSource) {
		return renames
	}
	var first, second []catalog.Rename
	for i, r := range renames {
		aside := fmt.Sprint("being_renamed_", i+1)
		first, second = append(first, catalog.Rename{From: r.From, To: aside}), append(second, catalog.Rename{From: aside, To: r.To})
	}
	return append(first, second...)
}

// Renames plans those of tables.
func Renames(have, want *Set) (steps []Step) {
	for _, d := range want.Databases {
		renames := tableRenames(namesIn(have.Tables, d.Name), namesIn(want.Tables, d.Name))
		if len(renames) == 0 {
			continue
		}
		step, pairs := Step{Database: d.Name}, []string{}
		for _, r := range inTurn(renames) {
			pairs = append(pairs, syntax.Quote(r.From)+" TO "+syntax.Quote(r.To))
			step.Locks = append(step.Locks, catalog.Name{Database: d.Name, Name: r.From}, catalog.Name{Database: d.Name, Name: r.To})
		}
		step.SQL = "RENAME TABLE " + strings.Join(pairs, ", ")
		steps = append(steps, step)
	}
	return steps
}

func namesIn(tables []Table, database string) (names []named) {
	for _, t := range tables {
		if strings.EqualFold(t.Name.Database, database) {
			names = append(names, named{t.Name.Name, t.APIName})
		}
	}
	return names
}

// tableRenames also moves aside a table that is to be dropped, and whose name another is to have.
func tableRenames(have, want []named) (renames []catalog.Rename) {
	places := match(have, want)
	for i, place := range places {
		if place >= 0 && have[place].name != want[i].name {
			renames = append(renames, catalog.Rename{From: have[place].name, To: want[i].name})
		}
	}
	for place, h := range have {
		isWanted := slices.ContainsFunc(renames, func(r catalog.Rename) bool { return strings.EqualFold(r.To, h.name) })
		if isWanted && !slices.Contains(places, place) {
			renames = append(renames, catalog.Rename{From: h.name, To: h.name + "_replaced"})
		}
	}
	return renames
}
