package xlsx

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/orisano/gosax"
)

const (
	maxItem    = 32 << 20  // bytes of XML in a row or a string
	maxStrings = 256 << 20 // bytes that the shared strings take in memory
)

var (
	errLongItem    = errors.New("a row takes more than 32 MiB")
	errManyStrings = errors.New("its text takes more than 256 MiB; save it as CSV")
)

// A stream reads the XML of a part that may be too large to hold.
type stream struct {
	io.ReadCloser
	decoder *gosax.Reader
	room    int   // bytes left for the item being read
	end     error // that it gives at the end of its XML
}

func (w *workbook) stream(part string) (*stream, error) {
	r, err := w.open(part)
	if err != nil {
		return nil, err
	}
	return newStream(r), nil
}

func newStream(r io.ReadCloser) *stream {
	s := &stream{ReadCloser: r, end: io.EOF}
	s.decoder = gosax.NewReaderSize(s, 64<<10)
	s.decoder.EmitSelfClosingTag = true
	return s
}

func (s *stream) Read(p []byte) (int, error) {
	if s.room <= 0 {
		return 0, errLongItem
	}
	n, err := s.ReadCloser.Read(p)
	s.room -= n
	if err == io.EOF {
		return n, s.end
	}
	return n, err
}

// token fails at the end of the part, since every caller awaits a closing tag.
func (s *stream) token() (gosax.Event, error) {
	token, err := s.decoder.Event()
	switch {
	case token.Type() == gosax.EventStart && tag(token.Bytes).holdsAnother():
		err = errors.New("XML syntax error: a tag is not closed")
	case err == nil && token.Type() != gosax.EventEOF, errors.Is(err, errLongItem):
		return token, err
	case err == nil, err == io.EOF:
		err = io.ErrUnexpectedEOF
	}
	return token, damaged(err)
}

func starts(token gosax.Event, name string) bool {
	return token.Type() == gosax.EventStart && string(tag(token.Bytes).name()) == name
}

func ends(token gosax.Event, name string) bool {
	return token.Type() == gosax.EventEnd && string(tag(token.Bytes).name()) == name
}

// next returns the start of the next element of the given name, or io.EOF at
// the end of their parent.
func (s *stream) next(name, parent string) (tag, error) {
	for {
		s.room = maxItem
		token, err := s.token()
		if err != nil {
			return nil, err
		}
		if starts(token, name) {
			return token.Bytes, nil
		}
		if ends(token, parent) {
			return nil, finish(s.ReadCloser)
		}
	}
}

// finish reads a part to its end, where its checksum is verified, and returns io.EOF if that holds.
func finish(part io.Reader) error {
	if _, err := io.Copy(io.Discard, part); err != nil {
		return damaged(err)
	}
	return io.EOF
}

// contents is what a cell or a string holds.
type contents struct {
	text                 []byte // its value, without its phonetic guide
	formula              []byte // empty where it shares another cell's
	hasValue, hasFormula bool
}

// read fills c from the element that has just started, and reuses its memory.
// An inline string is the value, whatever other the cell has.
func (s *stream) read(c *contents, element string) error {
	*c = contents{text: c.text[:0], formula: c.formula[:0]}
	var into *[]byte
	inline, phonetic := false, false
	for {
		token, err := s.token()
		if err != nil {
			return err
		}
		switch token.Type() {
		case gosax.EventStart:
			switch name := tag(token.Bytes).name(); {
			case string(name) == "f":
				into, c.hasFormula = &c.formula, true
			case string(name) == "is":
				inline, c.text = true, c.text[:0]
			case string(name) == "rPh":
				phonetic = true
			case string(name) == "t" && !phonetic, string(name) == "v" && !inline:
				into, c.hasValue = &c.text, true
			}
		case gosax.EventText, gosax.EventCData:
			if into == nil {
				continue
			}
			if *into, err = appendText(*into, token); err != nil {
				return damaged(err)
			}
		case gosax.EventEnd:
			name := tag(token.Bytes).name()
			if string(name) == element {
				c.text = unescape(c.text)
				return nil
			}
			into, phonetic = nil, phonetic && string(name) != "rPh"
		}
	}
}

func appendText(dst []byte, token gosax.Event) ([]byte, error) {
	if !utf8.Valid(token.Bytes) {
		return dst, errors.New("it holds text that is not UTF-8")
	}
	if token.Type() == gosax.EventCData {
		return append(dst, bytes.TrimSuffix(bytes.TrimPrefix(token.Bytes, []byte("<![CDATA[")), []byte("]]>"))...), nil
	}
	text, err := gosax.Unescape(token.Bytes)
	return append(dst, text...), err
}

// unescape decodes _x000D_, Excel's spelling of what XML cannot hold.
func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '_') < 0 || !bytes.Contains(text, []byte("_x")) {
		return text
	}
	const size = len("_x000D_")
	var out []byte
	for len(text) > 0 {
		r, ok := escaped(text)
		if !ok {
			out, text = append(out, text[0]), text[1:]
			continue
		}
		text = text[size:]
		if low, ok := escaped(text); ok && utf16.IsSurrogate(r) {
			r, text = utf16.DecodeRune(r, low), text[size:]
		}
		out = utf8.AppendRune(out, r)
	}
	return out
}

func escaped(text []byte) (rune, bool) {
	if len(text) < 7 || string(text[:2]) != "_x" || text[6] != '_' {
		return 0, false
	}
	code, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(code), err == nil
}

// sharedStrings is the texts that cells refer to by number.
type sharedStrings struct {
	text []byte
	ends []uint32
}

func (w *workbook) sharedStrings() (all sharedStrings, err error) {
	part := w.target("sharedStrings")
	if part == "" {
		return all, nil
	}
	s, err := w.stream(part)
	if err != nil {
		return all, err
	}
	defer s.Close()
	var item contents
	for len(all.text)+4*len(all.ends) <= maxStrings {
		if _, err = s.next("si", "sst"); err == io.EOF {
			return all, nil
		}
		if err == nil {
			err = s.read(&item, "si")
		}
		if err != nil {
			return all, err
		}
		all.text = append(all.text, item.text...)
		all.ends = append(all.ends, uint32(len(all.text)))
	}
	return all, errManyStrings
}

// span returns where the text of some number is.
func (s *sharedStrings) span(index []byte) (start, end int, ok bool) {
	i, err := strconv.Atoi(string(bytes.TrimSpace(index)))
	switch {
	case err != nil || i < 0 || i >= len(s.ends):
		return 0, 0, false
	case i == 0:
		return 0, int(s.ends[0]), true
	}
	return int(s.ends[i-1]), int(s.ends[i]), true
}
