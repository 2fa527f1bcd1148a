package console

import (
	"cmp"
	"fmt"
	"slices"
)

// The measures of a diagram, in pixels.
const (
	boxWidth, boxHeight = 208, 58
	boxGap, layerGap    = 16, 36
)

// An arrow leads from one thing to another.
type arrow[K comparable] struct{ from, to K }

// A diagram is boxes in layers, with arrows that lead down from each to the next, unless they close a circle.
type diagram[T any] struct {
	Width, Height int
	Boxes         []box[T]
	// Arrows has the path of each, in SVG's notation.
	Arrows []string
}

// Slim reports whether it can still be read when it is shrunk to fit a phone.
func (d diagram[T]) Slim() bool { return d.Width <= 2*(boxWidth+2*boxGap) }

type box[T any] struct {
	X, Y, Width, Height int
	Content             T
}

// A slot is a place in a layer: a box's, or one with no width that an arrow passes through.
type slot struct {
	layer, width int
	middle       int
	above        []*slot
}

func (s *slot) top() int { return s.layer * (boxHeight + layerGap) }

// layOut draws the things that some arrows join, each as a box with its content.
func layOut[K comparable, T any](arrows []arrow[K], content func(K) T) (d diagram[T]) {
	order := topDown(arrows)
	slots, all := map[K]*slot{}, []*slot(nil)
	layers := layersOf(order, arrows)
	for _, thing := range order {
		slots[thing] = &slot{layer: layers[thing], width: boxWidth}
		all = append(all, slots[thing])
	}
	var courses [][]*slot
	for _, a := range arrows {
		course := courseBetween(slots[a.from], slots[a.to])
		courses, all = append(courses, course), append(all, course[1:len(course)-1]...)
	}
	d.Width = arrange(all)

	for _, thing := range order {
		s := slots[thing]
		d.Boxes = append(d.Boxes, box[T]{s.middle - boxWidth/2, s.top(), boxWidth, boxHeight, content(thing)})
		d.Height = max(d.Height, s.top()+boxHeight)
	}
	slices.SortStableFunc(d.Boxes, func(a, b box[T]) int { return cmp.Or(a.Y-b.Y, a.X-b.X) })
	for _, course := range courses {
		d.Arrows = append(d.Arrows, pathAlong(course))
	}
	return d
}

// topDown orders things so that every arrow leads to a later one, but for one arrow of each circle.
func topDown[K comparable](arrows []arrow[K]) (order []K) {
	seen := map[K]bool{}
	var visit func(K)
	visit = func(thing K) {
		if seen[thing] {
			return
		}
		seen[thing] = true
		for _, a := range arrows {
			if a.to == thing {
				visit(a.from)
			}
		}
		order = append(order, thing)
	}
	for _, a := range arrows {
		visit(a.to)
	}
	return order
}

// layersOf puts each thing below all that lead to it, and then as near as it can be to what it leads to.
func layersOf[K comparable](order []K, arrows []arrow[K]) map[K]int {
	layers, below := map[K]int{}, map[K][]K{}
	for _, a := range arrows {
		upper, lower := a.from, a.to
		if slices.Index(order, upper) > slices.Index(order, lower) {
			upper, lower = lower, upper
		}
		below[upper] = append(below[upper], lower)
	}
	for _, thing := range order {

		for _, next := range below[thing] {
			layers[next] = max(layers[next], layers[thing]+1)
		}
	}
	for _, thing := range slices.Backward(order) {
		if len(below[thing]) > 0 {
			layers[thing] = layers[slices.MinFunc(below[thing], func(a, b K) int { return layers[a] - layers[b] })] - 1
		}
	}
	return layers
}

// courseBetween lists the slots of an arrow, with a new one in each layer that it only passes.
func courseBetween(from, to *slot) []*slot {
	if from.layer > to.layer {
		course := courseBetween(to, from)
		slices.Reverse(course)
		return course
	}
	course := []*slot{from}
	for layer := from.layer + 1; layer < to.layer; layer++ {
		course = append(course, &slot{layer: layer})
	}
	course = append(course, to)
	for i, s := range course[1:] {
		s.above = append(s.above, course[i])
	}
	return course
}

// arrange centres each layer, with its slots in the order of those above them, and returns the width of the widest.
func arrange(all []*slot) (width int) {
	layers, widths := map[int][]*slot{}, map[int]int{}
	for _, s := range all {
		layers[s.layer] = append(layers[s.layer], s)
		widths[s.layer] += s.width + boxGap
		width = max(width, widths[s.layer])
	}
	pull := func(s *slot) int {
		if len(s.above) == 0 {
			return width
		}
		sum := 0
		for _, above := range s.above {
			sum += above.middle
		}
		return sum / len(s.above)
	}
	for layer := range len(layers) {
		slices.SortStableFunc(layers[layer], func(a, b *slot) int { return pull(a) - pull(b) })
		left := (width - widths[layer]) / 2
		for _, s := range layers[layer] {
			s.middle = left + (s.width+boxGap)/2
			left += s.width + boxGap
		}
	}
	return width
}

func pathAlong(course []*slot) string {
	leave, enter, aside := boxHeight, 0, 0
	if course[0].layer > course[1].layer { // it leads up, and keeps clear of the arrow that leads down
		leave, enter, aside = 0, boxHeight, boxGap
	}
	x, y := course[0].middle+aside, course[0].top()+leave
	path := fmt.Sprintf("M%d %d", x, y)
	for _, s := range course[1:] {
		nextX, nextY := s.middle+min(aside, s.width), s.top()+enter
		path += fmt.Sprintf("C%d %d %d %[2]d %[3]d %d", x, (y+nextY)/2, nextX, nextY)
		x, y = nextX, s.top()+leave
		if s.width == 0 {
			path += fmt.Sprint("V", y)
		}
	}
	return path
}
