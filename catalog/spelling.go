package catalog

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"
)

// Each value has one spelling in text, which is what the validator reads and what
// a default and a query's constant hold. It is MySQL's, except that bytes are
// in hexadecimal and a BIT is a number. SQL's own strings and numbers mean more
// to some types, and are respelled for them here.

// Respells reports whether FromString or FromNumber may change what they are given.
func (t Type) Respells() bool {
	return t.IsBytes() || t.Kind == Bit || t.Kind == Year || t.Members != ""
}

// FromString spells what an SQL string, which may be any bytes, means to a field of the type.
func (t Type) FromString(raw []byte) []byte {
	switch {
	case t.IsBytes():
		return hex.AppendEncode([]byte{}, raw)
	case t.Kind == Bit && len(raw) > 8:
		return []byte("0x" + hex.EncodeToString(raw)) // which is refused, and would be slow to spell as a number
	case t.Kind == Bit:
		return new(big.Int).SetBytes(raw).Append(nil, 10)
	}
	return raw
}

// FromNumber spells what an SQL number means to a field of the type.
func (t Type) FromNumber(digits []byte) []byte {
	switch {
	case t.IsBytes():
		return t.FromString(digits)
	case t.Kind == Year && string(digits) == "0":
		return []byte("0000") // where the string '0' is 2000
	case t.Kind != Enum && t.Kind != Set:
		return digits
	}
	if value, ok := t.Numbered(digits); ok {
		return []byte(value)
	}
	return append([]byte("the number "), digits...) // which is refused, where the digits alone may be a label
}

// Numbered finds the value that has a number. That counts the members of an ENUM from 1, and has a bit for each of a SET's.
func (t Type) Numbered(digits []byte) (value string, ok bool) {
	n, err := strconv.ParseUint(string(digits), 10, 64)
	switch labels := t.Members.Labels(); {
	case err == nil && t.Kind == Enum && n >= 1 && n <= uint64(len(labels)):
		return labels[n-1], true
	case err == nil && t.Kind == Set && n>>len(labels) == 0:
		return SetOf(labels, n), true
	}
	return "", false
}

// NumberOf is the reverse of Numbered.
func (t Type) NumberOf(value string) (n uint64) {
	if t.Kind == Enum {
		return uint64(t.Members.place(value) + 1)
	}
	for label := range strings.SplitSeq(value, ",") {
		if place := t.Members.place(label); place >= 0 {
			n |= 1 << place
		}
	}
	return n
}

// SetOf spells the value of a SET that has the members whose bits are set.
func SetOf(labels []string, bits uint64) string {
	var chosen []string
	for i, label := range labels {
		if bits>>i&1 == 1 {
			chosen = append(chosen, label)
		}
	}
	return strings.Join(chosen, ",")
}

// Stored is the type of the column that holds t's values in a store.
func (t Type) Stored() Type {
	switch t.Kind {
	case Time:
		return Type{Kind: BigInt}
	case Year:
		return Type{Kind: SmallInt}
	case Bit:
		return Type{Kind: BigInt, Unsigned: t.Size == 64}
	default:
		t.Flag = false
		return t
	}
}

// StoredText respells a value of t as one of its Stored type.
func (t Type) StoredText(text string) string {
	if t.Kind == Time {
		return storedTime(text)
	}
	return text
}
