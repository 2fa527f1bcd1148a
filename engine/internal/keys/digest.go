package keys

import (
	"context"
	"hash/maphash"
	"io"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// A Digest is a hash of each of a table's rows, by which one run recognises the source's rows that would
// change nothing, and so need not stage them. It is safe for concurrent use.
//
// The first source row that has a stored row's hash claims it. The hash has 64 bits and a seed that is new for
// each digest, so a row that differs does that about once in 10¹⁹ times, whatever the file holds. Any other
// source row with the same key contests the claim, and both must then be matched in the usual way.
// The hash of a key is short, so now and then a claim is contested in vain, which does no harm.
type Digest struct {
	seed    maphash.Seed
	key     []int // its columns, among the fields
	hashers sync.Pool
	cache   *Cache
	size    int64

	mu      sync.Mutex
	slots   []digested
	room    int64               // how many of the table's rows are still to come
	counts  [allMarks + 1]int64 // of the slots that have each set of marks
	fetched uint64              // only keeps the compiler from dropping prefetch's work
}

// A digested is a stored row. Its entry is like a Map's, but gives up three bits of the hash for marks.
type digested struct {
	entry uint64
	// value is the row's hash or, once it is claimed, the position of the source's row.
	value uint64
}

const (
	// The marks of an entry, above its WPA_RowID.
	taken, claimed, contested = 1, 2, 4
	allMarks                  = taken | claimed | contested
	tagShift                  = idBits + 3
	// digestedSize is the bytes that a digest takes for each row, with a third of its slots left free.
	digestedSize = 24
	prefetched   = 128
)

// Digest reads some fields of a table, which must include its external ID. It returns
// nil if the table is too small to gain by that, or too large for the budget.
func (c *Cache) Digest(ctx context.Context, t Table, fields []catalog.Field) (*Digest, error) {
	rows := t.Storage.Rows
	if rows < c.LeastRows || t.Storage.LastRowID > maxID || !c.lend(rows*digestedSize) {
		return nil, nil
	}
	d := &Digest{seed: maphash.MakeSeed(), cache: c, size: rows * digestedSize, room: rows, slots: make([]digested, rows+rows/2+1)}
	d.hashers.New = func() any { return new(hashers) }
	s := &query.Select{Columns: query.Pick(rowID), From: t.Storage.Current()}
	for i, f := range fields {
		s.Columns = append(s.Columns, query.Pick(query.FieldRef("", f))...)
		if t.InKey(f) {
			d.key = append(d.key, i)
		}
	}
	err := t.Store.Spread(ctx, s, func(b batch.Batch) { d.add(b[1:], b[0].Ints) })
	if err != nil || d.room < 0 {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close gives back the digest's memory. It may be called on nil.
func (d *Digest) Close() {
	if d != nil && d.slots != nil {
		d.cache.lend(-d.size)
		d.slots = nil
	}
}

// hashers is the memory that one thread needs to hash a batch.
type hashers struct{ keys, values Hasher }

// each calls work, under the digest's lock, with the hashes of each row's key and of all its values.
func (d *Digest) each(rows batch.Batch, work func(row int, key, value uint64)) {
	h, _ := d.hashers.Get().(*hashers)
	defer d.hashers.Put(h)
	keys, values := h.keys.Keys(d.seed, rows.Pick(d.key)), h.values.Values(d.seed, rows)
	d.mu.Lock()
	defer d.mu.Unlock()
	for row, key := range keys {
		if row%prefetched == 0 {
			d.prefetch(keys[row:min(row+prefetched, len(keys))])
		}
		work(row, key, values[row])
	}
}

// prefetch reads the first two cache lines that each of some keys may be in. The processor waits
// for many of them at once here, which it cannot do in a loop whose branches depend on them.
func (d *Digest) prefetch(keys []uint64) {
	const slotsInLine = 4
	var sum uint64
	for _, key := range keys {
		slot := home(key, len(d.slots))
		sum += d.slots[slot].entry + d.slots[min(slot+slotsInLine, len(d.slots)-1)].entry
	}
	d.fetched = sum
}

func (d *Digest) add(rows batch.Batch, ids []int64) {
	d.each(rows, func(row int, key, value uint64) {
		if d.room--; d.room < 0 {
			return
		}
		slot := home(key, len(d.slots))
		for d.slots[slot].entry != 0 {
			slot = after(slot, len(d.slots))
		}
		d.slots[slot] = digested{key<<tagShift | uint64(ids[row]), value}
		d.mark(&d.slots[slot], taken)
	})
}

// Claim takes a batch of the source's rows, with the digest's fields. Claims says which of them
// may claim a stored row, and is left saying which have.
func (d *Digest) Claim(rows batch.Batch, positions []int64, claims []bool) {
	d.each(rows, func(row int, key, value uint64) {
		claims[row] = claims[row] && d.claim(key, value, positions[row])
		if !claims[row] {
			d.contest(key)
		}
	})
}

func (d *Digest) claim(key, value uint64, position int64) bool {
	for slot := home(key, len(d.slots)); d.slots[slot].entry != 0; slot = after(slot, len(d.slots)) {
		if s := &d.slots[slot]; s.value == value && s.has(key) && s.marks()&claimed == 0 {
			d.mark(s, claimed)
			s.value = uint64(position)
			return true
		}
	}
	return false
}

func (d *Digest) contest(key uint64) {
	for slot := home(key, len(d.slots)); d.slots[slot].entry != 0; slot = after(slot, len(d.slots)) {
		if s := &d.slots[slot]; s.has(key) {
			d.mark(s, contested)
		}
	}
}

func (d *Digest) mark(s *digested, mark uint64) {
	d.counts[s.marks()]--
	s.entry |= mark << idBits
	d.counts[s.marks()]++
}

func (s *digested) marks() uint64 { return s.entry >> idBits & allMarks }

func (s *digested) has(key uint64) bool { return (s.entry^key<<tagShift)>>tagShift == 0 }

// A Standing is a set of the things that a source can have made of a stored row.
type Standing uint8

// The standings.
const (
	// Settled is that of a row which one source row has claimed, and no other has the key of.
	Settled Standing = 1 << (taken | claimed)
	// Contested is that of a row which is claimed, but whose key another source row may have too.
	Contested Standing = 1 << allMarks
	// Open is that of any row that is not Settled.
	Open = 1<<taken | 1<<(taken|contested) | Contested
)

func (s Standing) includes(marks uint64) bool { return s>>marks&1 != 0 }

// Count counts the rows that have a standing, once the source has been read.
func (d *Digest) Count(standing Standing) (n int64) {
	for marks, count := range d.counts {
		if standing.includes(uint64(marks)) {
			n += count
		}
	}
	return n
}

// Rows gives the WPA_RowID of each row that has a standing and, in a
// column like position, that of the source's row which has claimed it, if any has.
func (d *Digest) Rows(standing Standing, position query.Ref) store.Feed {
	const batchRows = 1 << 14
	b, slots := batch.New(rowID.Type, position.Type), d.slots
	return store.Serial([]query.Ref{rowID, position}, func() (batch.Batch, error) {
		for b.Reset(); len(slots) > 0 && b.Len() < batchRows; slots = slots[1:] {
			if s := &slots[0]; standing.includes(s.marks()) {
				b[0].AppendInt(int64(s.entry & maxID))
				b[1].AppendInt(int64(s.value))
			}
		}
		if b.Len() == 0 {
			return nil, io.EOF
		}
		return b, nil
	})
}
