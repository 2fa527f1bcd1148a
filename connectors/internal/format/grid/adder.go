package grid

import (
	"bytes"
	"math"
	"slices"
)

// maxMarks bounds the places from which a total's rows may start.
const maxMarks = 256

// A sum is of a column's numbers, in each reading of an amount.
type sum struct {
	values [2]int64
	terms  int64 // that are not zero
	unread int64 // the cells that are neither numbers nor empty
}

func (s sum) since(then sum) sum {
	return sum{
		values: [2]int64{s.values[0] - then.values[0], s.values[1] - then.values[1]},
		terms:  s.terms - then.terms, unread: s.unread - then.unread,
	}
}

// A mark is the sums of all the data above some row.
type mark struct {
	rows int64
	sums []sum
}

// An adder keeps the sums of a table's columns. A total's rows start at the top,
// after another total, or with a group. Any run of rows would too often add up by chance.
type adder struct {
	columns columns
	now     mark
	marks   []mark // the top, and after totals
	// group is where the first column of words last changed.
	group       mark
	groupColumn int
	last        [][]byte // what each column last held
}

func newAdder(cs columns) *adder {
	empty := func() mark { return mark{sums: make([]sum, len(cs))} }
	return &adder{
		columns: cs, now: empty(), marks: []mark{empty()}, group: empty(), last: make([][]byte, len(cs)),
		groupColumn: slices.IndexFunc(cs, func(c column) bool { return c.kind == word }),
	}
}

// add adds a row of data, and reports whether it has a number.
func (a *adder) add(row *Row) (hasNumber bool) {
	if i := a.groupColumn; i >= 0 && row.fills(i) && !bytes.Equal(row.trimmed(i), a.last[i]) {
		a.group.rows = a.now.rows
		copy(a.group.sums, a.now.sums)
	}
	for i, c := range a.columns {
		cell := row.trimmed(i)
		if len(cell) == 0 {
			continue
		}
		a.last[i] = append(a.last[i][:0], cell...)
		if c.kind != number && c.kind != nothing {
			continue
		}
		n, ok := readAmount(cell)
		hasNumber = hasNumber || ok
		switch s := &a.now.sums[i]; {
		case !ok:
			s.unread++
		case n[0].value != 0:
			s.values[0] += n[0].value
			s.values[1] += n[1].value
			s.terms++
		}
	}
	a.now.rows++
	return hasNumber
}

// continuesCount reports whether a cell is the next id of a column that counts the rows.
func (a *adder) continuesCount(i int, cell []byte) bool {
	return a.columns[i].counts && follows(cell, a.last[i])
}

// A match is how a row's numbers compare with the sums of the rows since a mark.
type match struct {
	from int // the index of the mark, or -1 for the group
	rows int64
	// A number that only repeats the one above, as a year does, is none of these.
	hits, misses int
	terms        int64 // the numbers that the hits add up
	zeros        int   // under nothing but zeros
	threes       int   // of the hits, those that only go on counting, like the 3 after 1 and 2

	unknown      int   // the numbers that may be sums with a cell which cannot be read
	far          int   // of those, the ones that are nowhere near the sum of the other cells
	unknownTerms int64 // how many those other cells are
}

// isExact reports whether every number is accounted for. An unknown one is so only beside a true sum.
func (m match) isExact() bool { return m.misses == 0 && (m.unknown == 0 || m.hits > 0 && m.rows > 1) }

// isUnchecked reports whether nothing speaks for or against several rows' sums, because of their bad cells.
func (m match) isUnchecked() bool { return m.rows > 1 && m.unknown > 0 && m.hits+m.misses == 0 }

func (m match) rank() []int {
	several := int(min(m.rows, 2))
	return []int{min(m.hits, 1), -m.misses, -m.far, m.hits, several}
}

// match finds the rows that a row adds up best.
func (a *adder) match(row *Row, hollow bool) (best match) {
	amounts := map[int]amount{}
	for i, c := range a.columns {
		cell := row.trimmed(i)
		if n, ok := readAmount(cell); ok && (c.kind == number || c.kind == nothing) && !a.continuesCount(i, cell) {
			amounts[i] = n
		}
	}
	try := func(from int, since mark) {
		m := match{from: from, rows: a.now.rows - since.rows}
		for i, n := range amounts {
			s := a.now.sums[i].since(since.sums[i])
			switch equal := s.equals(n); {
			case equal && s.terms > 0:
				m.hits++
				m.terms += s.terms
				if follows(row.trimmed(i), a.last[i]) {
					m.threes++
				}
			case equal:
				m.zeros++
			case bytes.Equal(row.trimmed(i), a.last[i]):
			case s.unread > 0:
				m.unknown++
				m.unknownTerms += s.terms
				if !s.isNear(n) {
					m.far++
				}
			default:
				m.misses++
			}
		}
		if m.rows > 0 && (best.rows == 0 || slices.Compare(m.rank(), best.rank()) > 0) {
			best = m
		}
	}
	for from, since := range slices.Backward(a.marks) {
		try(from, since)
	}
	if i := a.groupColumn; i >= 0 && (hollow || bytes.Contains(row.trimmed(i), a.last[i])) {
		try(-1, a.group)
	}
	return best
}

// namesGroup reports whether a row's label is made of the group above it, as "Sales Total" is.
func (a *adder) namesGroup(row *Row) bool {
	if a.groupColumn < 0 {
		return false
	}
	group := a.last[a.groupColumn]
	for i := range a.columns {
		if before, after, ok := bytes.Cut(row.trimmed(i), group); ok && len(group) > 0 && labelOf(slices.Concat(before, []byte(" "), after)) == bare {
			return true
		}
	}
	return false
}

// equals allows for a total that was computed before its terms were rounded to cents.
func (s sum) equals(n amount) bool {
	for reading, n := range n {
		slack := s.terms // for the digits that an amount drops
		if n.decimals >= 2 {
			slack += min(int64(math.Sqrt(float64(s.terms)))*lastPlace(n.decimals), max(n.value, -n.value)/1000)
		}
		if off := s.values[reading] - n.value; -slack <= off && off <= slack {
			return true
		}
	}
	return false
}

// isNear reports whether a sum is nearer to an amount than zero is.
func (s sum) isNear(n amount) bool {
	for reading, n := range n {
		if off := s.values[reading] - n.value; max(off, -off) < max(n.value, -n.value) {
			return true
		}
	}
	return false
}

// close marks the place after a total. Later ones cannot start among its rows.
func (a *adder) close(m match) {
	if m.from >= 0 && m.hits > 0 {
		a.marks = a.marks[:m.from+1]
	}
	if len(a.marks) == maxMarks { // the oldest start the larger groups, and the newest the smaller
		a.marks = slices.Delete(a.marks, maxMarks/2, maxMarks/2+1)
	}
	a.marks = append(a.marks, mark{a.now.rows, slices.Clone(a.now.sums)})
}
