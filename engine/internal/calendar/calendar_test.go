package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine/internal/calendar"
)

func TestAClockChangeNeitherDropsNorDoublesARun(t *testing.T) {
	const layout = "2006-01-02 15:04"
	for _, c := range []struct {
		cron, zone string
		times      []string // in UTC; each follows the one before
	}{
		{"30 2 * * *", "America/New_York", []string{"2025-03-08 07:30", "2025-03-09 07:30", "2025-03-10 06:30"}},
		{"30 1 * * *", "America/New_York", []string{"2025-11-01 05:30", "2025-11-02 05:30", "2025-11-03 06:30"}},
		{"30 2 * * *", "Europe/Paris", []string{"2025-03-29 01:30", "2025-03-30 01:30", "2025-03-31 00:30"}},
		{"30 2 * * *", "Europe/Paris", []string{"2025-10-25 00:30", "2025-10-26 01:30", "2025-10-27 01:30"}},
		{"0 * * * *", "Europe/Paris", []string{"2025-10-25 23:00", "2025-10-26 00:00", "2025-10-26 01:00", "2025-10-26 02:00"}},
		{"0 9 * * 1-5", "", []string{"2025-01-03 09:00", "2025-01-06 09:00"}},
	} {
		schedule, err := calendar.Parse(c.cron, c.zone)
		require.NoError(t, err)
		for i, want := range c.times[1:] {
			after, err := time.Parse(layout, c.times[i])
			require.NoError(t, err)
			next := schedule.Next(after)
			assert.Equal(t, want, next.Format(layout), "%s in %s", c.cron, c.zone)
			assert.Equal(t, next, schedule.Next(next.Add(-time.Minute)), "from just before")
		}
	}
}
