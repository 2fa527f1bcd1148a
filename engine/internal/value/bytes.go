package value

import (
	"bytes"
	"encoding/hex"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// A bytesReader reads hexadecimal digits, which is also how bytes are held.
type bytesReader struct {
	typ  catalog.Type
	most int
}

func newBytesReader(t catalog.Type) *bytesReader { return &bytesReader{t, t.MaxLength()} }

func (r *bytesReader) append(v *batch.Vector, text []byte) error {
	digits, _ := cutAny(trim(text), "0x", "0X", `\x`)
	raw, err := hex.AppendDecode(nil, digits)
	switch {
	case err != nil:
		return refusal{catalog.BadValue, "is not hexadecimal, with two digits for each byte"}.of(text, r.typ)
	case len(raw) > r.most:
		return refusal{catalog.TooLong, fmt.Sprintf("has %d bytes, and at most %d fit", len(raw), r.most)}.of(text, r.typ)
	case r.typ.Kind == catalog.Binary:
		raw = append(raw, bytes.Repeat([]byte{0}, r.most-len(raw))...)
	}
	v.AppendText(hex.AppendEncode(nil, raw))
	return nil
}
