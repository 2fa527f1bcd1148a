package grid

import (
	"bytes"
	"cmp"
	"slices"
)

// A verdict is what a row that may be a total turns out to be.
type verdict uint8

const (
	data verdict = iota
	total
	doubtful
)

// A proof is why a row may be a total.
type proof uint8

const (
	unproven proof = iota
	// proven: the workbook says so, or it is labelled and its numbers are sums.
	proven
	// alike: its numbers are sums, but its label may be a name, and it fills every key.
	alike
	// blank: it has no label, but its numbers are sums and it leaves a key empty.
	blank
	// single: it repeats the only row of its group, or its group adds up to nothing.
	single
	// conflicting: it is labelled and has sums, but also something that only data has, or that cannot be checked.
	conflicting
	// unbalanced: it is labelled and leaves a key empty, but its numbers are not sums.
	unbalanced
	// unchecked: it has nothing that only data has, but bad cells above it hide whether its numbers are sums.
	unchecked
)

// leavesSums reports whether a row with this proof is kept out of later sums.
func (p proof) leavesSums() bool { return p == proven || p == alike || p == blank || p == single }

// A candidate is a row that may be a total.
type candidate struct {
	place
	proof proof
	label label
	empty []int // the keys that it leaves empty
	terms int64 // how many numbers it adds up
}

// manyTerms is how many numbers are too many to add up by chance, as 10 and 20 may to 30.
const manyTerms = 5

// totals finds the rows that add up those above them.
type totals struct {
	*adder
	keys  []int
	found []candidate
	data  map[int64]bool // the lines that an earlier survey has found to be data
	// By column, how many rows with numbers leave it empty, and are sums or are not.
	emptyInSums, emptyInData []int
	// How many rows have a label that may be a name, and are sums or are not.
	alikeSums, alikeData int
	anyProven            bool
}

func newTotals(cs columns, keys []int) *totals {
	return &totals{adder: newAdder(cs), keys: keys, emptyInSums: make([]int, len(cs)), emptyInData: make([]int, len(cs))}
}

// findKeys returns the columns of labels and ids, but for those that the sample's data often leaves empty.
func findKeys(cs columns, sample []Row) (keys []int) {
	for i, c := range cs {
		if c.kind == word || c.kind == code || c.kind == number && c.whole && (i == 0 || c.counts) {
			keys = append(keys, i)
		}
	}
	if all(sample, func(row Row) bool { return all(keys, row.fills) }) {
		return keys
	}
	t := newTotals(cs, keys)
	for _, row := range sample {
		// A labelled row is not held against a key: it may be a total that does not add up.
		if !t.consider(&row, place{}) && rowLabel(&row) < loose {
			t.add(&row)
		}
	}
	return slices.DeleteFunc(slices.Clone(keys), func(i int) bool { return t.emptyInData[i] > max(t.emptyInSums[i], 1) })
}

// rowLabel is the plainest label among a row's cells.
func rowLabel(row *Row) (l label) {
	for i := range row.Cells {
		if cell := row.trimmed(i); len(cell) > 0 && !isDigit(cell[len(cell)-1]) || slices.Contains(cell, ' ') {
			l = max(l, labelOf(cell))
		}
	}
	return l
}

// mayBeTotal is the screen for totals, which goes by the row alone.
func (b *Body) mayBeTotal(row *Row) bool {
	hollow, l := b.isHollow(row), rowLabel(row)
	switch {
	case row.Claim != NoClaim, l == bare, l == loose && hollow:
		return true
	case l < loose && !hollow:
		return false
	}
	// Anything else is data if it has a value of its own in a column that never repeats one.
	for i, c := range b.columns {
		cell := row.trimmed(i)
		if len(cell) > 0 && c.varies && (c.kind != number || c.counts) && labelOf(cell) == unlabelled {
			return false
		}
	}
	return true
}

// add takes a row as data.
func (t *totals) add(row *Row) {
	if !t.adder.add(row) {
		return // a section's title leaves keys empty, and says nothing about them
	}
	for _, i := range t.keys {
		if !row.fills(i) {
			t.emptyInData[i]++
		}
	}
}

// consider notes a row that may be a total, and reports whether to keep it out of later sums.
func (t *totals) consider(row *Row, at place) bool {
	c := candidate{place: at, label: rowLabel(row)}
	for _, i := range t.keys {
		if !row.fills(i) {
			c.empty = append(c.empty, i)
		}
	}
	hollow := len(c.empty) > 0
	m := t.match(row, hollow)
	c.terms = cmp.Or(m.terms, m.unknownTerms)
	switch own := t.hasOwn(row); {
	case t.data[row.Line]:
		if c.label == loose {
			t.alikeData++
		}
	case row.Claim == Totals, row.Claim == Sums && (!own || c.label >= loose):
		c.proof = proven
	case row.Claim == Sums:
		c.proof = conflicting
	case c.label >= loose:
		c.proof = labelledProof(m, c.label, hollow, own)
		if c.label == loose && !hollow && !t.namesGroup(row) {
			c.proof = t.weaken(c.proof, m)
		}
	case hollow && !own:
		c.proof = unlabelledProof(m)
	}
	if c.proof == unproven {
		return false
	}
	t.found = append(t.found, c)
	if !c.proof.leavesSums() {
		return false
	}
	t.anyProven = t.anyProven || c.proof == proven
	if c.proof == blank {
		for _, i := range c.empty {
			t.emptyInSums[i]++
		}
	}
	t.close(m)
	return true
}

// labelledProof weighs a row that calls itself a total. Averages and counts may
// stand beside its sums, if it is like a total in other ways.
func labelledProof(m match, l label, hollow, own bool) proof {
	exact := m.isExact()
	sums := m.rows > 1 && (m.hits > 0 || l == bare && exact && m.zeros > 0)
	switch {
	case sums && exact && (hollow || !own), sums && hollow && (l == bare || !own):
		return proven
	case sums && l == bare && (exact || !own):
		return conflicting
	case own:
		return unproven
	case m.isUnchecked():
		return unchecked
	case exact && m.hits+m.zeros > 0, m.hits > 0 && hollow:
		return single
	case hollow:
		return unbalanced
	}
	return unproven
}

// weaken returns what is left of a proof where the label may be someone's name.
func (t *totals) weaken(p proof, m match) proof {
	if p == proven && m.unknown > 0 {
		return conflicting
	}
	if p == proven || p == single && (t.anyProven || t.alikeSums > 0) {
		t.alikeSums++
		return alike
	}
	t.alikeData++
	return unproven
}

// unlabelledProof weighs a row that names nobody and leaves a key empty.
func unlabelledProof(m match) proof {
	switch {
	case m.far > 0:
		return unproven
	case m.isUnchecked():
		return unchecked
	case m.hits == m.threes || !m.isExact():
		return unproven
	case m.rows > 1:
		return blank
	case m.from > 0: // right after another total
		return single
	}
	return unproven
}

// hasOwn reports whether a row has a name, a date or an id that the row above has not.
func (t *totals) hasOwn(row *Row) bool {
	for i := range t.columns {
		cell := row.trimmed(i)
		if t.continuesCount(i, cell) {
			return true
		}
		if len(cell) > 0 && t.columns[i].kind != number && !bytes.Equal(cell, t.last[i]) && labelOf(cell) == unlabelled {
			return true
		}
	}
	return false
}

// forget drops the candidate on a line, which has turned out to be something else.
func (t *totals) forget(line int64) {
	i, ok := slices.BinarySearchFunc(t.found, line, func(c candidate, line int64) int { return int(c.line - line) })
	if ok {
		t.found[i].proof = unproven
	}
}

// byChance returns the lines of the rows that have been kept out of the sums, and are data after all.
func (t *totals) byChance(lastData int64) map[int64]bool {
	lines := map[int64]bool{}
	for _, c := range t.found {
		if c.proof.leavesSums() && t.verdict(c, lastData) == data {
			lines[c.line] = true
		}
	}
	return lines
}

// isBeyondChance reports whether more speaks for a total without a label than one small sum and one empty cell, which data may have too.
func (t *totals) isBeyondChance(c candidate) bool {
	isEmptyInOtherSums := func(i int) bool { return t.emptyInSums[i] > 1 }
	return c.terms >= manyTerms || len(c.empty) > 1 || t.anyProven || slices.ContainsFunc(c.empty, isEmptyInOtherSums)
}

// verdict judges a candidate by the whole table, whose last row of data is given.
func (t *totals) verdict(c candidate, lastData int64) verdict {
	// A column that data leaves empty too is no key, so that a sum there may be chance.
	isKey := func(i int) bool { return t.emptyInData[i] == 0 }
	mayBeKey := func(i int) bool { return t.emptyInData[i] <= t.emptyInSums[i] }
	hasSums := func(i int) bool { return t.emptyInSums[i] > 0 && isKey(i) }
	isKeyButHere := func(i int) bool { return t.emptyInData[i] == 1 }
	labelled, last := c.label >= loose, c.line >= lastData
	switch {
	case c.proof == proven, c.proof == blank && slices.ContainsFunc(c.empty, isKey) && t.isBeyondChance(c):
		return total
	case c.proof == alike && t.alikeData == 0:
		return total
	case c.proof == alike && t.alikeSums > t.alikeData:
		return doubtful
	case c.proof == single && labelled && (t.anyProven || slices.ContainsFunc(c.empty, isKey)):
		return total
	case c.proof == single && slices.ContainsFunc(c.empty, hasSums):
		return total
	case c.proof == conflicting, c.proof == blank && slices.ContainsFunc(c.empty, mayBeKey):
		return doubtful
	case c.proof == unchecked && labelled && (last || t.anyProven),
		c.proof == unchecked && slices.ContainsFunc(c.empty, isKeyButHere) && t.isBeyondChance(c):
		return doubtful
	case c.proof == unbalanced && t.anyProven, c.proof != unproven && c.label == bare && last:
		return doubtful
	}
	return data
}
