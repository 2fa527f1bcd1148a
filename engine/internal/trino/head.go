package trino

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/trino/internal/dialect"
)

// heads is the table in DuckDB that holds them, as JSON by the Iceberg table's name.
var (
	heads    = query.Rows{Table: 5}
	headName = query.Ref{Name: "name", Type: catalog.Type{Kind: catalog.Text}}
	headDoc  = query.Ref{Name: "doc", Type: headName.Type}
)

// A head is what Prism has confirmed of an Iceberg table. Its JSON form is part of the data format.
type head struct {
	Name     string   `json:"name"`
	Snapshot string   `json:"snapshot"`
	Columns  []column `json:"columns"`
	// Dropped are columns that the table still has, for its next writer to remove.
	Dropped []string `json:"dropped,omitempty"`
	// Writes counts the statements since the table's small files were last merged.
	Writes int `json:"writes,omitempty"`
	// Rewritten says that earlier snapshots hold what is to be gone, and so get no time of grace.
	Rewritten bool `json:"rewritten,omitempty"`
	// Settled says that no earlier snapshot or stray file is left.
	Settled bool `json:"settled,omitempty"`
}

type column struct {
	Name string       `json:"name"`
	Type catalog.Type `json:"type"`
	// Later is set for a column that was added after the snapshot, and is NULL in every row.
	Later bool `json:"later,omitempty"`
}

func (h *head) rows() query.Rows {
	rows := query.Rows{Old: h.Name[0] == 'h'}
	_, _ = fmt.Sscanf(h.Name[1:], "%d_%d", &rows.Table, &rows.Generation) // as standard.Rows has spelled it
	return rows
}

func (h *head) refs() []query.Ref {
	refs := make([]query.Ref, len(h.Columns))
	for i, c := range h.Columns {
		refs[i] = query.Ref{Name: c.Name, Type: c.Type}
	}
	return refs
}

// pinned spells the table as it is in the confirmed snapshot.
func (s *Store) pinned(h *head) string {
	sql := s.table(h.Name) + " FOR VERSION AS OF " + h.Snapshot
	if !slices.ContainsFunc(h.Columns, func(c column) bool { return c.Later }) {
		return sql
	}
	return "(SELECT " + standard.List(h.Columns, ", ", func(c column) string {
		if c.Later {
			return dialect.Null(query.Ref{Name: c.Name, Type: c.Type})
		}
		return standard.Quote(c.Name)
	}) + " FROM " + sql + ")"
}

func (s *Store) latest(table string) string {
	return "SELECT snapshot_id FROM " + s.table(table+"$refs") + " WHERE name = 'main'"
}

// mend rolls a table back to its confirmed snapshot, unless it is there.
func (s *Store) mend(ctx context.Context, h *head) error {
	found, err := s.client.texts(ctx, s.latest(h.Name))
	if err != nil || len(found) == 1 && found[0][0] == h.Snapshot {
		return err
	}
	return s.client.exec(ctx, s.rollback(ctx, h))
}

// rollbackByAlter is the release of Trino that rolls a table back by ALTER TABLE, and deprecates the procedure.
const rollbackByAlter = 469

// rollback spells the statement that the server has. It asks each time, since a cluster may be upgraded
// while Prism runs, and takes one that does not tell its release for an earlier one.
func (s *Store) rollback(ctx context.Context, h *head) string {
	var release int
	if found, err := s.client.texts(ctx, "SELECT version()"); err == nil && len(found) == 1 {
		_, _ = fmt.Sscanf(found[0][0], "%d", &release) // a vendor's build has more after the number
	}
	if release >= rollbackByAlter {
		return fmt.Sprintf("ALTER TABLE %s EXECUTE rollback_to_snapshot(%s)", s.table(h.Name), h.Snapshot)
	}
	return fmt.Sprintf(`CALL "%s".system.rollback_to_snapshot('%s', '%s', %s)`, s.Catalog, s.Schema, h.Name, h.Snapshot)
}

// advance moves a head to its table's latest snapshot, if the given statements made every one on the way.
func (s *Store) advance(ctx context.Context, h *head, statements []string) error {
	found, err := s.client.texts(ctx, fmt.Sprintf("SELECT snapshot_id, parent_id, element_at(summary, 'trino_query_id'), (%s) FROM %s",
		s.latest(h.Name), s.table(h.Name+"$snapshots")))
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return catalog.StoreFailed.Errorf("%s has no snapshot", s.table(h.Name))
	}
	snapshots, latest := map[string][]string{}, ""
	for _, row := range found {
		snapshots[row[0]], latest = row, row[3]
	}
	for id := latest; id != h.Snapshot; id = snapshots[id][1] {
		if snapshots[id] == nil || !slices.Contains(statements, snapshots[id][2]) {
			return catalog.Conflict.Errorf("something else wrote to %s at the same time, and nothing was changed; try again", s.table(h.Name))
		}
	}
	if latest != h.Snapshot {
		for i := range h.Columns {
			h.Columns[i].Later = false
		}
	}
	h.Snapshot = latest
	return nil
}

func text(s string) query.Literal { return query.Literal{Text: s, Type: headName.Type} }

func get[T head | settings](ctx context.Context, tx store.Tx, name string, into *T) error {
	missing := catalog.StoreFailed.Errorf("the data directory has no record of the Iceberg table %q", name)
	s := &query.Select{Columns: query.Pick(headDoc), From: heads, Where: query.Test(query.Equal, headName, text(name))}
	if err := store.Each(ctx, tx, s, func(b batch.Batch, i int) error {
		missing = nil
		return json.Unmarshal(b[0].Text(i), into)
	}); err != nil {
		return err
	}
	return missing
}

// put replaces a record, or with nil removes it.
func put[T head | settings](ctx context.Context, tx store.Tx, name string, value *T) error {
	row := &query.Select{Columns: []query.Column{{Name: headName.Name, Expr: text(name)}}}
	if _, err := tx.Delete(ctx, heads, headName.Name, row); err != nil || value == nil {
		return err
	}
	doc, err := json.Marshal(value)
	if err != nil {
		return err
	}
	row.Columns = append(row.Columns, query.Column{Name: headDoc.Name, Expr: text(string(doc))})
	_, err = tx.Insert(ctx, heads, row)
	return err
}

func allHeads(ctx context.Context, tx store.Tx) (map[string]*head, error) {
	all := map[string]*head{}
	s := &query.Select{Columns: query.Pick(headDoc), From: heads, Where: query.Test(query.NotEqual, headName, text(""))}
	return all, store.Each(ctx, tx, s, func(b batch.Batch, i int) error {
		var h head
		err := json.Unmarshal(b[0].Text(i), &h)
		all[h.Name] = &h
		return err
	})
}
