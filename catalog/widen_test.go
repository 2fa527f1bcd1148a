package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATypeHoldsOnlyWhatLosesNothing(t *testing.T) {
	decimal := func(size, scale int) Type { return Type{Kind: Decimal, Size: size, Scale: scale} }
	signed := func(kind Kind) Type { return Type{Kind: kind} }
	unsigned := func(kind Kind) Type { return Type{Kind: kind, Unsigned: true} }
	listing := func(kind Kind, labels ...string) Type { return Type{Kind: kind, Members: MembersOf(labels...)} }
	for _, c := range []struct{ from, holds, fallsShort Type }{
		{Type{Kind: Char, Size: 3}, Type{Kind: VarChar, Size: 3}, Type{Kind: Char, Size: 2}},
		{Type{Kind: VarChar, Size: 3}, Type{Kind: Text}, Type{Kind: Char, Size: 9}},
		{Type{Kind: Text}, Type{Kind: VarChar, Size: MaxTextLength}, Type{Kind: VarChar, Size: MaxTextLength - 1}},
		{signed(TinyInt), signed(SmallInt), unsigned(BigInt)},
		{unsigned(Int), signed(BigInt), signed(Int)},
		{signed(Int), signed(Int), Type{Kind: Text}},
		{signed(MediumInt), decimal(7, 0), decimal(6, 0)},
		{unsigned(MediumInt), decimal(8, 0), decimal(7, 0)},
		{signed(BigInt), decimal(21, 2), decimal(20, 2)},
		{unsigned(BigInt), decimal(20, 0), decimal(19, 0)},
		{decimal(5, 2), decimal(6, 3), decimal(5, 3)},
		{decimal(5, 2), decimal(6, 2), decimal(9, 1)},
		{Type{Kind: DateTime}, Type{Kind: DateTime, Scale: 3}, Type{Kind: Timestamp, Scale: 3}},
		{Type{Kind: Text}, Type{Kind: LongText}, Type{Kind: JSON}},
		{Type{Kind: JSON}, Type{Kind: LongText}, Type{Kind: Text}},
		{listing(Enum, "a", "bb"), listing(Enum, "c", "bb", "a"), listing(Enum, "a", "BB")},
		{listing(Enum, "a", "bb"), Type{Kind: VarChar, Size: 2}, Type{Kind: VarChar, Size: 1}},
		{listing(Set, "a", "b"), listing(Set, "a", "c", "b"), listing(Set, "b", "a")},
		{Type{Kind: Binary, Size: 2}, Type{Kind: VarBinary, Size: 2}, Type{Kind: Binary, Size: 3}},
		{Type{Kind: Blob}, Type{Kind: LongBlob}, Type{Kind: LongText}},
		{Type{Kind: Bit, Size: 2}, Type{Kind: Bit, Size: 64}, Type{Kind: Bit, Size: 1}},
		{Type{Kind: Time, Scale: 1}, Type{Kind: Time, Scale: 2}, Type{Kind: Time}},
		{decimal(5, 2), decimal(5, 2), Type{Kind: Decimal, Size: 9, Scale: 2, Unsigned: true}},
		{unsigned(Double), signed(Double), decimal(38, 10)},
		{Type{Kind: Instance, Object: "Worker"}, Type{Kind: Instance, Object: "Worker"}, Type{Kind: Instance, Object: "Job"}},
	} {
		assert.True(t, c.holds.Holds(c.from), "%s to %s", c.from, c.holds)
		assert.False(t, c.fallsShort.Holds(c.from), "%s to %s", c.from, c.fallsShort)
	}
}
