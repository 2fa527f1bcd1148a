package engine

import "github.com/prism/prism/catalog"

// A SeenTable is a table as some transaction has read it.
type SeenTable struct {
	Name catalog.Name
	rows rowsState
}

// A rowsState differs after any change to a table's rows. An erasure makes no version, but changes the count.
type rowsState struct{ table, version, count int64 }

// Seen lists the tables that the transaction has read, other than temporary ones.
func (t *Tx) Seen() (tables []SeenTable) {
	for _, r := range t.tx.Reads() {
		if r.Allowed && r.Table != nil && !r.Name.IsTemporary() {
			tables = append(tables, SeenTable{r.Name, t.stateOf(r.Name)})
		}
	}
	return tables
}

// StillSees reports whether a table has the same rows in this transaction, which is open, as it had in an earlier one.
func (t *Tx) StillSees(table SeenTable) bool { return t.stateOf(table.Name) == table.rows }

func (t *Tx) stateOf(name catalog.Name) rowsState {
	table := t.tx.Definitions().Tables[name.Key()]
	if table == nil {
		return rowsState{}
	}
	storage := t.tx.Storage(table)
	return rowsState{table.ID, storage.Version, storage.Rows}
}
