package apply

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
)

// Lifetime is the columns of Lives that are no field's.
func Lifetime() []query.Ref { return []query.Ref{born, died} }

// StoryIn returns the changes, among a table's Lives, of the keys that some rows have had, which are
// given by their WPA_RowID. They are Delta.Pairs, oldest first, with the version that made each as one more column.
func StoryIn(table *catalog.Table, s *state.Storage, lives, ids query.Relation) (Delta, *query.Select) {
	d := Delta{Fields: table.Fields, Key: rowKey(table)}
	key, version := refs(d.Key), integer("version")
	theirs := filter(query.Semi, lives, append(stored(table), died), filter(query.Semi, lives, key, ids, []query.Ref{rowID}), key)
	at := func(event query.Ref) *query.Select {
		events := selectWhere(theirs, append(refs(table.Fields), rowID), query.Test(query.Between, event, query.Int(s.Horizon+1), query.Int(never-1)))
		events.Columns = append(events.Columns, as(version, event))
		return events
	}
	return d, pairs(at(died), at(born), []query.Ref{version}, key, refs(d.Cells()))
}
