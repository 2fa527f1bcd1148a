package source

// A Kind is what a file itself says of a cell. A number or a date has one
// meaning, however the text around it is spelled.
type Kind uint8

// The kinds of cell.
const (
	Text   Kind = iota
	Number      // spelled like -1234.5 or 1e-30
	Date        // spelled like 2024-12-31, with or without a time
	// Bad is a cell that holds no value, such as a spreadsheet's #N/A. It rejects
	// its row only in a load that reads its field.
	Bad
	// raw is Text that its file holds as plain bytes.
	raw
)

// Mark gives a kind to a cell that is not empty. The kind stays with the cell
// wherever that is moved to.
func (b *Block) Mark(c Cell, kind Kind) {
	if missing := int(c.End) - len(b.kinds); missing > 0 {
		b.kinds = append(b.kinds, make([]Kind, missing)...)
	}
	b.kinds[c.End-1] = kind
}

// Kind returns the kind of a cell. NULL and the empty string are Text.
func (b *Block) Kind(c Cell) Kind {
	if kind := b.marked(c); kind != raw {
		return kind
	}
	return Text
}

// MarkRaw says of a cell that is not empty that its text is also the bytes for a field of those, and not their spelling.
func (b *Block) MarkRaw(c Cell) { b.Mark(c, raw) }

// IsRaw reports whether MarkRaw has been called for a cell.
func (b *Block) IsRaw(c Cell) bool { return b.marked(c) == raw }

func (b *Block) marked(c Cell) Kind {
	if int(c.End) > len(b.kinds) || c.Start == c.End {
		return Text
	}
	return b.kinds[c.End-1]
}

// AppendTyped adds a cell of some kind to the record being built.
func (b *Block) AppendTyped(text []byte, kind Kind) {
	b.AppendCell(text)
	if kind != Text && len(text) > 0 {
		b.Mark(b.Cells[len(b.Cells)-1], kind)
	}
}

// StoreBad copies text into the block as a Bad cell. The text is what an error
// file shows of it, and is not empty. The problem has the code of its rejection.
func (b *Block) StoreBad(text []byte, problem error) Cell {
	c := b.Store(text)
	b.Mark(c, Bad)
	if b.problems == nil {
		b.problems = map[int32]error{}
	}
	b.problems[c.End] = problem
	return c
}

// Problem returns why a Bad cell holds no value.
func (b *Block) Problem(c Cell) error { return b.problems[c.End] }

// HasKinds reports whether any cell is of a kind other than Text.
func (b *Block) HasKinds() bool { return len(b.kinds) > 0 }
