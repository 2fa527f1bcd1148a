package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/keys"
)

// This file has the steps that spare a change of a few rows its scan of the table.

// locate returns all the stored rows that n staged ones can match by a key, or nil if those take a scan to find.
func (l *Load) locate(ctx context.Context, staged apply.Staged, n int64, key []catalog.Field) (query.Relation, error) {
	if l.unchanged.rest != nil {
		return l.unchanged.rest, nil
	}
	if n > keys.Few || l.target.HasWritten() || !l.isTableKey(key) {
		return nil, nil
	}
	return l.tx.DB.Keys.Matching(ctx, l.tx.Keyed(l.table), staged.Relation)
}

// screenKeys has the validator prove, if it can, that the keys of n rows which are to be inserted are new.
// It returns the map that it adds them to, or nil.
func (l *Load) screenKeys(ctx context.Context, fields []catalog.Field, n int64) (*keys.Map, error) {
	key := l.table.Key()
	omitted := func(k catalog.Field) bool { return fieldIndex(fields, k) < 0 }
	if len(key) == 0 || n > keys.Few || l.target.HasWritten() || slices.ContainsFunc(key, omitted) {
		return nil, nil
	}
	known, err := l.tx.DB.Keys.Map(ctx, l.tx.Keyed(l.table))
	if known != nil {
		l.validator.Screen(known, key, l.target.Storage.LastRowID+1)
	}
	return known, err
}
