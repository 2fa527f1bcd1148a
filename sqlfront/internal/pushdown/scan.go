package pushdown

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// A narrowScan is a stored table as one statement needs it for a join in the
// server: only the rows that meet the conditions on it, and NULL in the
// columns that nothing refers to.
type narrowScan struct {
	sql.Table
	query  *storeQuery
	places []int // in the table's schema, of the query's columns
}

// scan narrows a table, which the plan knows as named, and takes over the
// filters that concern it alone.
func (p *planner) scan(named sql.Node, table *plan.ResolvedTable, at position) (sql.Node, error) {
	t := p.translator()
	b := t.relation(named)
	if !t.succeeded() {
		return table, nil
	}
	if at.filters != nil {
		_, rest := t.filterWhatItCan(b, *at.filters)
		if !p.runs(t, b) {
			at.filters = nil
			return p.scan(named, table, at)
		}
		*at.filters = rest
	}
	places := map[sql.ColumnId]int{}
	for i, c := range b.columns {
		places[c.id] = i
	}
	scan := narrowScan{Table: table.Table, query: p.query(t, b, named, at)}
	for _, field := range scan.query.fields {
		scan.places = append(scan.places, places[idOf(field)])
	}
	return table.ReplaceTable(p.ctx, scan)
}

// RowCount implements sql.StatisticsTable, without which a join is nested loops.
func (s narrowScan) RowCount(ctx *sql.Context) (count uint64, exact bool, err error) {
	if whole, ok := s.Table.(sql.StatisticsTable); ok {
		count, _, err = whole.RowCount(ctx)
	}
	return count, false, err
}

// DataLength implements sql.StatisticsTable.
func (narrowScan) DataLength(*sql.Context) (uint64, error) { return 0, nil }

func (narrowScan) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(everything{}), nil
}

// everything is a table's only partition.
type everything struct{}

func (everything) Key() []byte { return nil }

func (s narrowScan) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	rows, err := s.query.RowIter(ctx, nil)
	if err != nil {
		return nil, err
	}
	return widenedRows{rows, s.places, len(s.Schema(ctx))}, nil
}

type widenedRows struct {
	sql.RowIter
	places []int
	width  int
}

func (r widenedRows) Next(ctx *sql.Context) (sql.Row, error) {
	narrow, err := r.RowIter.Next(ctx)
	if err != nil {
		return nil, err
	}
	row := make(sql.Row, r.width)
	for i, place := range r.places {
		row[place] = narrow[i]
	}
	return row, nil
}
