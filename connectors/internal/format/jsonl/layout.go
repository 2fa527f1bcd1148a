package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// findLayout settles whether the file is cut into lines, and if not, where its records are.
func (f *file) findLayout() error {
	if f.Records != nil {
		f.path = f.Records
		return nil
	}
	first, second, err := f.firstLines()
	switch {
	case errors.Is(err, catalog.OverLimit) && first == nil: // a document with no line breaks
	case errors.Is(err, catalog.OverLimit):
		second = []byte{}
	case err != nil:
		return err
	}
	whole := json.Valid(first)
	switch {
	case err == nil && first == nil, first != nil && first[0] != '[' && first[0] != '{':
		f.byLine = true
		return nil
	case second != nil && first[0] == '{' && (whole || f.isBrokenLine(first, second)):
		f.byLine = true
		return nil
	}
	if err := f.findRecords(); err != nil {
		return err
	}
	f.byLine = whole && first[0] == '{' && f.path == nil
	return nil
}

// isBrokenLine tells a line of JSON Lines that is cut short from the start of a document.
func (f *file) isBrokenLine(first, second []byte) bool {
	opens := bytes.ContainsAny(first[len(first)-1:], "[{")
	return !opens && (f.Lines || bytes.HasPrefix(second, []byte("{")) && json.Valid(second))
}

// firstLines returns the first two that are not blank, or nil. The first is trimmed.
func (f *file) firstLines() (first, second []byte, err error) {
	l, err := f.lines()
	if err != nil {
		return nil, nil, err
	}
	defer l.Close()
	for {
		line, err := l.next()
		switch {
		case err == io.EOF:
			return first, nil, nil
		case err != nil:
			return first, nil, err
		case isBlank(line):
		case first != nil:
			return first, bytes.Clone(line), nil
		default:
			first = bytes.Clone(bytes.Trim(line, " \t"))
		}
	}
}

// An outline is what an object at the top of a file holds.
type outline struct {
	*document
	known func(string) bool
	// The counts are of keys that the load has a use for.
	own    int     // of the object itself
	arrays []array // of objects
	empty  Path    // the first array with nothing in it
}

type array struct {
	path  Path
	known int
}

const (
	maxArrays    = 10  // that are told apart
	sampledItems = 100 // of an array, for their keys
)

// findRecords looks for the records inside a file that is one object.
func (f *file) findRecords() error {
	d, err := f.document()
	if err != nil {
		return err
	}
	defer d.Close()
	if !d.more() || d.atArray() || f.Lines {
		return nil
	}
	o := &outline{document: d, known: f.Known}
	if o.known == nil {
		o.known = func(string) bool { return false }
	}
	if err := o.addValue(nil); err != nil || d.more() {
		return err
	}
	if f.path, err = o.choose(f.Known != nil); f.path != nil {
		f.notes = append(f.notes, "records at "+f.path.String())
	}
	return err
}

// choose returns nil if the object is itself the one record, as an order with its lines may be.
func (o *outline) choose(hasTarget bool) (Path, error) {
	best, paths := 0, []string{}
	for _, a := range o.arrays {
		best, paths = max(best, a.known), append(paths, fmt.Sprintf("'%s'", a.path))
	}
	switch {
	case len(paths) == 0 && o.empty != nil && hasTarget && o.own == 0:
		return o.empty, nil
	case len(paths) == 0 && o.empty != nil && o.own == 1:
		paths = append(paths, fmt.Sprintf("'%s'", o.empty), "'$'")
	case len(paths) == 0, o.own > best:
		return nil, nil
	case o.own == best && best > 0:
		paths = append(paths, "'$'")
	case len(paths) == 1:
		return o.arrays[0].path, nil
	}
	return nil, catalog.BadSource.Errorf("its records could be in more than one place; add OPTIONS (records = …) with one of %s", strings.Join(paths, ", "))
}

func (o *outline) addValue(at Path) error {
	token, err := o.token()
	switch {
	case len(at) > maxDepth:
		return errDeep
	case token == json.Delim('{'):
		return o.addObject(at)
	case token == json.Delim('['):
		return o.addArray(at)
	}
	return err
}

func (o *outline) addObject(at Path) error {
	for o.more() {
		token, err := o.token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if len(at) == 0 && o.known(key) {
			o.own++
		}
		if err := o.addValue(append(slices.Clip(at), key)); err != nil {
			return err
		}
	}
	_, err := o.token()
	return err
}

func (o *outline) addArray(at Path) error {
	known, items, hasObjects := map[string]bool{}, 0, false
	for ; o.more(); items++ {
		if err := o.decoder.Decode(&o.raw); err != nil {
			return o.damaged(err)
		}
		hasObjects = hasObjects || o.raw[0] == '{'
		if items >= sampledItems {
			continue
		}
		var item object
		_ = item.read(o.raw) // what is no object has no members
		for _, m := range item.members {
			if o.known(string(m.key)) {
				known[string(m.key)] = true
			}
		}
	}
	if hasObjects && len(o.arrays) < maxArrays {
		o.arrays = append(o.arrays, array{at, len(known)})
	}
	if items == 0 && o.empty == nil {
		o.empty = at
	}
	_, err := o.token()
	return err
}
