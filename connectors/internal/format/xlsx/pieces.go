package xlsx

import (
	"bytes"
	"io"
	"runtime"
	"slices"

	"github.com/orisano/gosax"
)

// pieceSize is about how many bytes of XML a piece has.
const pieceSize = 256 << 10

// pieces cuts a sheet's XML where rows start, parses the pieces side by side, and gives their rows in order.
type pieces struct {
	lookups *lookups
	xml     io.ReadCloser
	rest    []byte // read, but part of the next piece
	ended   bool   // the last piece has been cut

	queue  []*piece // the first is the one whose rows are being given
	queued int      // bytes of XML in the queue
	row    int      // the next one of the first piece
	spare  *piece   // whose memory is free
}

// nextRow returns a row with its piece, which are good until the next call, or io.EOF.
func (all *pieces) nextRow() (*piece, *storedRow, error) {
	for {
		if all.row == 0 {
			all.fillQueue()
			<-all.queue[0].parsed
		}
		p := all.queue[0]
		switch {
		case all.row < len(p.rows):
			all.row++
			return p, &p.rows[all.row-1], nil
		case p.err == io.EOF:
			return nil, nil, finish(all.xml)
		case p.err != nil:
			return nil, nil, p.err
		}
		all.queue, all.queued, all.row, all.spare = all.queue[1:], all.queued-len(p.xml), 0, p
	}
}

// fillQueue starts enough pieces to keep the cores busy, of which one reader can feed only so many.
func (all *pieces) fillQueue() {
	const mostCores = 8
	for !all.ended && all.queued < 2*min(runtime.GOMAXPROCS(0), mostCores)*pieceSize {
		p := all.spare
		if p == nil {
			p = &piece{lookups: all.lookups}
		}
		p.xml, p.after = all.cut(p.xml[:0])
		p.parsed = make(chan struct{})
		all.queue, all.queued, all.spare, all.ended = append(all.queue, p), all.queued+len(p.xml), nil, p.after != errCut
		go p.parse()
	}
}

// cut returns the XML of the next piece, in buf's memory, and what comes after it.
func (all *pieces) cut(buf []byte) (xml []byte, after error) {
	buf = append(buf, all.rest...)
	for len(buf) < maxItem {
		size := min(max(pieceSize, 2*len(buf)), maxItem)
		for buf = slices.Grow(buf, size-len(buf)); len(buf) < size; {
			n, err := all.xml.Read(buf[len(buf):size])
			buf = buf[:len(buf)+n]
			if err != nil {
				return buf, err
			}
		}
		if at := lastRowStart(buf); at > 0 {
			all.rest = append(all.rest[:0], buf[at:]...)
			return buf[:at], errCut
		}
	}
	return buf, errLongItem
}

// Close waits for the pieces that are being parsed.
func (all *pieces) Close() error {
	for _, p := range all.queue {
		<-p.parsed
	}
	return all.xml.Close()
}

// lastRowStart returns where the last row starts in some XML, or 0.
func lastRowStart(xml []byte) int {
	if opensWith(xml, '!') || opensWith(xml, '?') {
		return lastRowToken(xml)
	}
	// Without comments, CDATA and instructions, each < starts a tag.
	for xml = xml[:max(bytes.LastIndexByte(xml, '>'), 0)]; ; {
		at := bytes.LastIndexByte(xml, '<')
		if at <= 0 {
			return 0
		}
		if start, end := tag(xml).localName(at + 1); string(xml[start:end]) == "row" {
			return at
		}
		xml = xml[:at]
	}
}

// lastRowToken is lastRowStart for any XML, and takes as long as parsing it.
func lastRowToken(xml []byte) (last int) {
	decoder := gosax.NewReaderSize(bytes.NewReader(xml), 64<<10)
	for pos := 0; ; {
		token, err := decoder.Event()
		if err != nil || token.Type() == gosax.EventEOF {
			return last
		}
		if starts(token, "row") {
			last = pos
		}
		pos += len(token.Bytes)
	}
}

// opensWith reports whether a < is followed by some mark. It looks for the mark, which is by far the rarer.
func opensWith(xml []byte, mark byte) bool {
	for {
		at := bytes.IndexByte(xml, mark)
		if at < 0 {
			return false
		}
		if at > 0 && xml[at-1] == '<' {
			return true
		}
		xml = xml[at+1:]
	}
}
