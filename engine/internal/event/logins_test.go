package event_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/enginetest"
	"github.com/prism/prism/engine/internal/event"
	"github.com/prism/prism/engine/internal/upkeep"
)

func TestExpiryKeepsTheNewestFailedLoginsAndAllOtherEvents(t *testing.T) {
	f := enginetest.New(t)
	f.Table("older")
	f.Do(catalog.Root, func(tx *access.Tx) error {
		err := tx.Open(t.Context())
		for n := range 10_005 {
			tx.State.Note(catalog.Event{Action: catalog.FailedLogin, Detail: fmt.Sprint(n)})
		}
		return err
	})
	f.Table("newer")
	require.NoError(t, upkeep.Expire(t.Context(), f.DB))

	tx := f.As(catalog.Root)
	require.NoError(t, tx.Open(t.Context()))
	var failures, tables []string
	for e, err := range event.In(tx).All(t.Context()) {
		require.NoError(t, err)
		if e.Action == catalog.FailedLogin {
			failures = append(failures, e.Detail)
		} else if e.Table.ID != 0 {
			tables = append(tables, e.Table.Name.Name)
		}
	}
	require.Equal(t, 10_000, len(failures))
	assert.Equal(t, []string{"10004", "5"}, []string{failures[0], failures[9_999]})
	assert.Equal(t, []string{"newer", "older"}, tables)
}
