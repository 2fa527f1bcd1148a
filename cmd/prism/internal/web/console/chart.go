package console

import "time"

// The layers of a day's bar, from the bottom.
const (
	good = iota
	partial
	bad
	other
	layers
)

// A stack is one day's amounts.
type stack [layers]int64

func (s stack) total() (sum int64) {
	for _, n := range s {
		sum += n
	}
	return sum
}

// The heights of a chart, in pixels. Its widths are percentages, so that its labels keep their size on any screen.
const (
	chartTop    = 8
	chartHeight = 96
	// leastHeight keeps one failure visible beside a thousand successes.
	leastHeight = 1.5
)

// A chart is bars by day, ready to be drawn.
type chart struct {
	Name          string
	Bars          []bar
	Levels, Ticks []mark
}

type bar struct {
	X, Width     float64
	Day, Caption string
	Parts        []part
}

type part struct {
	Layer     int
	Y, Height float64
}

// A mark is a label at a place on an axis.
type mark struct {
	At    float64
	Label string
}

// ceiling is a round number, at or above n, whose half is whole.
func ceiling(n int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, digit := range []int64{2, 4, 6, 8, 10} {
			if digit*power >= n {
				return digit * power
			}
		}
	}
}

func draw(name string, first time.Time, days []stack, caption func(stack) string) chart {
	c, top := chart{Name: name}, int64(0)
	for _, s := range days {
		top = max(top, ceiling(s.total()))
	}
	for half := range 3 {
		c.Levels = append(c.Levels, mark{float64(chartTop + chartHeight*(2-half)/2), scaled(top*int64(half)/2, "", "k", "M", "B", "T")})
	}
	dayWidth := 100 / float64(len(days))
	for i, s := range days {
		day := first.AddDate(0, 0, i)
		b := bar{X: float64(i) * dayWidth, Width: 0.75 * dayWidth, Day: day.Format(time.DateOnly), Caption: day.Format("2 Jan 2006: ") + caption(s)}
		if day.Day() == 1 && i < len(days)-8 {
			c.Ticks = append(c.Ticks, mark{b.X, day.Format("Jan")})
		}
		y := float64(chartTop + chartHeight)
		for layer, n := range s {
			if n > 0 {
				height := max(leastHeight, chartHeight*float64(n)/float64(top))
				y -= height
				b.Parts = append(b.Parts, part{layer, y, height})
			}
		}
		if len(b.Parts) > 0 {
			c.Bars = append(c.Bars, b)
		}
	}
	return c
}
