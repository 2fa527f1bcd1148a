package define

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
)

// setCounter follows an ALTER TABLE that has given a field AUTO_INCREMENT, or has said which
// number comes next. As in MySQL, that is never one which the table's rows have reached.
func (h Handle) setCounter(ctx context.Context, table, old *catalog.Table) error {
	f, numbered := table.Numbered()
	if was, _ := old.Numbered(); !numbered || was.ID == f.ID && table.NextNumber == 0 {
		return nil
	}
	s := h.tx.Storage(table).Clone()
	if table.NextNumber > 0 {
		h.tx.SetBack(s, table.NextNumber-1)
	}
	if _, existed := old.FieldByID(f.ID); !existed {
		if err := apply.NumberStored(ctx, h.tx.Store(), table, s, f); err != nil {
			return err
		}
	}
	highest, err := apply.HighestNumber(ctx, h.tx.Store(), s.Current(), f)
	if err != nil {
		return err
	}
	s.LastNumber = max(s.LastNumber, highest)
	return h.tx.SaveStorage(s)
}
