// Package jsonpath follows MySQL's JSON paths through decoded documents. The
// library that go-mysql-server uses follows another dialect, in which the same
// path finds other values.
package jsonpath

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/vitess/go/mysql"
)

// A Node is what encoding/json decodes: a map, a slice or a scalar.
type Node = any

// A Path is the steps from a document to some of its values.
type Path struct {
	steps []step
	// Many says that the path has a wildcard or a range, so that what it finds is listed.
	Many bool
	// Legs has the steps that are to one member, or to one cell from the start.
	Legs []Leg
}

// A Leg is the name of a member, or else the place of a cell.
type Leg struct {
	Name  *string
	Place int
}

// IsPlain reports whether Legs is the whole path.
func (p Path) IsPlain() bool { return len(p.Legs) == len(p.steps) }

// A step adds to found the values that it leads to from one.
type step func(found []Node, from Node) []Node

const place = `(\d{1,9}|last(?:\s*-\s*\d{1,9})?)`

var (
	memberStep = regexp.MustCompile(`^(\*\*)?\s*\.\s*(\*|[\pL_$][\pL\pM\pN_$]*|"(?:[^"\\]|\\.)*")\s*`)
	cellStep   = regexp.MustCompile(`^\[\s*(?:\*|` + place + `(?:\s+to\s+` + place + `)?)\s*\]\s*`)
)

// Parse reads a path. It takes ** once, and only before a member's name.
func Parse(text string) (Path, error) {
	var p Path
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "$")
	deep := false
	for rest = strings.TrimSpace(rest); ok && rest != ""; {
		if m := cellStep.FindStringSubmatch(rest); m != nil {
			p.addCells(m[1], m[2])
			rest = rest[len(m[0]):]
			continue
		}
		m := memberStep.FindStringSubmatch(rest)
		if m == nil || deep && m[1] != "" {
			break
		}
		if m[1] != "" {
			p.steps, p.Many, deep = append(p.steps, descendants), true, true
		}
		ok, rest = p.addMember(m[2]), rest[len(m[0]):]
	}
	if !ok || rest != "" {
		const invalidPath = 3143
		return p, mysql.NewSQLError(invalidPath, mysql.SSClientError, "Invalid JSON path expression %.80q, at %.20q", text, rest)
	}
	return p, nil
}

func (p *Path) addMember(name string) (ok bool) {
	if name == "*" {
		p.steps, p.Many = append(p.steps, members), true
		return true
	}
	if name[0] == '"' && json.Unmarshal([]byte(name), &name) != nil {
		return false
	}
	p.Legs = append(p.Legs, Leg{Name: &name})
	p.steps = append(p.steps, func(found []Node, from Node) []Node {
		object, _ := from.(map[string]Node)
		if member, ok := object[name]; ok {
			return append(found, member)
		}
		return found
	})
	return true
}

// addCells adds a step to one cell, to a range, or with no place to all.
func (p *Path) addCells(first, last string) {
	p.Many = p.Many || first == "" || last != ""
	if place, err := strconv.Atoi(first); err == nil && last == "" {
		p.Legs = append(p.Legs, Leg{Place: place})
	}
	p.steps = append(p.steps, func(found []Node, from Node) []Node {
		array, isArray := from.([]Node)
		if first == "" {
			return append(found, array...)
		}
		if !isArray { // which is then the one cell of an array
			array = []Node{from}
		}
		start, end := max(index(first, len(array)), 0), min(index(cmp.Or(last, first), len(array))+1, len(array))
		if start >= end {
			return found
		}
		return append(found, array[start:end]...)
	})
}

func index(place string, length int) int {
	n, _ := strconv.Atoi(strings.TrimLeft(place, "last- \t\r\n")) // digits, or none
	if strings.HasPrefix(place, "last") {
		return length - 1 - n
	}
	return n
}

// members come in MySQL's order, which has shorter names first.
func members(found []Node, from Node) []Node {
	object, _ := from.(map[string]Node)
	byLength := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(object), byLength) {
		found = append(found, object[name])
	}
	return found
}

func descendants(found []Node, from Node) []Node {
	found = append(found, from)
	for _, child := range Children(from) {
		found = descendants(found, child)
	}
	return found
}

// Children returns the cells of an array or the members of an object.
func Children(node Node) []Node {
	if cells, isArray := node.([]Node); isArray {
		return cells
	}
	return members(nil, node)
}

// Find returns the values that the path leads to.
func (p Path) Find(document Node) []Node {
	found := []Node{document}
	for _, step := range p.steps {
		var next []Node
		for _, from := range found {
			next = step(next, from)
		}
		found = next
	}
	return found
}
