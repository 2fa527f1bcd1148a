package catalog

// Holds reports whether t can take the place of a narrower type, or of itself:
// every value of that one is a value of t, and means the same.
func (t Type) Holds(other Type) bool {
	switch {
	case t.Kind.Shape() == WithMembers:
		return t.Kind == other.Kind && t.hasMembersOf(other)
	case t.IsText() && (other.IsText() || other.Kind == JSON):
		dropsSpaces := t.Kind == Char && other.Kind != Char
		return !dropsSpaces && t.MaxLength() >= other.MaxLength()
	case t.IsBytes() && other.IsBytes() && t.Kind != Binary: // which would pad them
		return t.MaxLength() >= other.MaxLength()
	case t.Unsigned && !other.Unsigned:
		return false
	case t.Bits() > 0 && other.Bits() > 0 && t.Unsigned == other.Unsigned:
		return t.Bits() >= other.Bits()
	case t.Bits() > 0 && other.Bits() > 0:
		return other.Unsigned && t.Bits() > other.Bits()
	case t.Kind == Decimal && (other.Kind == Decimal || other.Bits() > 0):
		return t.Scale >= other.Scale && t.wholeDigits() >= other.wholeDigits()
	case t.Kind == other.Kind && (t.Kind.Shape() == WithSeconds || t.Kind == Bit || t.Kind == Double):
		return t.Scale >= other.Scale && t.Size >= other.Size
	}
	return t == other
}

// wholeDigits is the most digits before the point of a decimal or an integer.
func (t Type) wholeDigits() int {
	if t.Kind == BigInt && t.Unsigned {
		return 20
	}
	if t.Kind == Decimal {
		return t.Size - t.Scale
	}
	largest, digits := uint64(1)<<(t.Bits()-1), 0
	if t.Unsigned {
		largest *= 2
	}
	for ; largest > 0; largest /= 10 {
		digits++
	}
	return digits
}
