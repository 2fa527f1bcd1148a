package ticket_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/cmd/prism/internal/web/ticket"
)

func stopped() time.Time { return time.Unix(0, 0) }

func TestOnlyTheOwnersOldestTicketGivesWay(t *testing.T) {
	book := ticket.NewBook[int](time.Hour, stopped)
	tickets := []string{book.Issue("bo", 0)}
	for i := 1; i <= 1001; i++ {
		tickets = append(tickets, book.Issue("ann", i))
	}
	for i, issued := range tickets {
		value, found := book.Find(issued)
		assert.Equal(t, i != 1, found && value == i, i)
	}
}

func TestANetworkCannotTryEveryName(t *testing.T) {
	throttle, fail := ticket.Throttle{Now: stopped}, func() bool { return false }
	for i := range 201 {
		assert.Equal(t, i < 200, throttle.Try(netip.MustParseAddr(fmt.Sprintf("2001:db8::%x", i)), fmt.Sprint(i), fail))
	}
	assert.True(t, throttle.Try(netip.MustParseAddr("2001:db8:1::1"), "0", fail))
}
