package read

import (
	"context"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
)

// Since selects the rows of a table that have changed since some were sent, as apply.Delta.Rows
// does, and says what will have been sent then. If none of its rows were, all count as inserted.
func (g Gate) Since(ctx context.Context, name catalog.Name, sent *catalog.Sent) (*query.Select, *catalog.Sent, error) {
	table, err := g.readable(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if g.tx.Bond(table).Binds() { // what the reader sees may change while no row does
		return nil, nil, catalog.Denied.Errorf("the changes of %s are denied to user '%s', whom a row policy or a mask binds, since they would miss the rows that come into sight; export the whole table", table.Name.Name, g.tx.Actor().Name())
	}
	const advice = "RUN EXPORT TASK … FULL writes all the rows, and starts again from them"
	s, now := g.tx.Storage(table), &catalog.Sent{Table: catalog.Object{Name: table.Name, ID: table.ID}, Version: g.tx.Version(table)}
	switch {
	case now.Version < s.Horizon:
		return nil, nil, apply.Expired(table)
	case sent == nil || sent.Table.Name.Key() != table.Name.Key():
		return apply.Since(table, s, now.Version).Rows(), now, nil
	case sent.Table.ID != table.ID:
		return nil, nil, catalog.WrongState.Errorf("table %s was dropped and made again since the last run, so its changes are not known; %s", table.Name.Name, advice)
	case sent.Version < s.Horizon:
		return nil, nil, fmt.Errorf("the changes since the last run have expired: %w; %s", apply.Expired(table), advice)
	}
	now.Version = max(now.Version, sent.Version) // a run by hand may have overtaken one that waited in a chain
	return apply.Between(table, s, sent.Version, now.Version).Rows(), now, nil
}
