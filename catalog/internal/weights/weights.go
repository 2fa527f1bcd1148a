// Package weights has what each character weighs in a collation.
//
// Stored keys are unique by these weights, which therefore must be MySQL's to the last
// character, and must never change. So they are tables that generate.go has recorded,
// and not those of a library that follows each new version of Unicode.
package weights

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"sort"
	"sync"
)

// A Run is characters in a row that weigh alike.
type Run struct {
	First, Last rune
	// Step is how much Like, and the last of Primary, grow from each character to the next.
	Step rune `json:",omitempty"`
	// Like is the least character that has the same weights.
	Like rune
	// Primary tells letters apart, and Secondary their accents. A character may have several of each, or none.
	Primary, Secondary []rune `json:",omitempty"`
}

// A Table is the weights of one collation.
type Table struct {
	runs []Run // in order
	// common has the runs of the first characters, which spares most texts a search.
	common [0x500]*Run
}

// The tables, each of which is read when it is first needed.
var (
	Unicode900        = lazily("utf8mb4_0900_ai_ci")
	Unicode900Accents = lazily("utf8mb4_0900_as_ci")
	Unicode520        = lazily("utf8mb4_unicode_520_ci")
	Unicode400        = lazily("utf8mb4_unicode_ci")
	General           = lazily("utf8mb4_general_ci")
	Latin1Swedish     = lazily("latin1_swedish_ci")
	Latin1            = lazily("latin1_bin")
	// CodePoints lists no character, so that each weighs by its number.
	CodePoints = sync.OnceValue(func() *Table { return &Table{} })
)

//go:embed tables
var files embed.FS

func lazily(collation string) func() *Table {
	return sync.OnceValue(func() *Table {
		t, err := read(collation)
		if err != nil {
			panic(err) // the file is a part of the program
		}
		return t
	})
}

func read(collation string) (*Table, error) {
	file, err := files.Open("tables/" + collation + ".json.gz")
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	t := &Table{}
	if err := json.NewDecoder(text).Decode(&t.runs); err != nil {
		return nil, err
	}
	for r := range t.common {
		t.common[r] = t.search(rune(r))
	}
	return t, nil
}

// find returns the run that has a character, or nil.
func (t *Table) find(r rune) *Run {
	if int(r) < len(t.common) {
		return t.common[r]
	}
	return t.search(r)
}

func (t *Table) search(r rune) *Run {
	i := sort.Search(len(t.runs), func(i int) bool { return t.runs[i].Last >= r })
	if i == len(t.runs) || t.runs[i].First > r {
		return nil
	}
	return &t.runs[i]
}

// unlisted is more than the weights of a character set of one byte. What such a set lacks sorts after it.
const unlisted = 256

// AppendPrimary adds a character's primary weights to a list.
func (t *Table) AppendPrimary(list []rune, r rune) []rune {
	run := t.find(r)
	if run == nil {
		return append(list, unlisted+r)
	}
	if len(run.Primary) == 1 { // as most have, for which this is much faster
		return append(list, run.Primary[0]+run.Step*(r-run.First))
	}
	list = append(list, run.Primary...)
	if run.Step != 0 {
		list[len(list)-1] += r - run.First
	}
	return list
}

// Secondary returns a character's secondary weights, which must not be changed.
func (t *Table) Secondary(r rune) []rune {
	if run := t.find(r); run != nil {
		return run.Secondary
	}
	return nil
}

// Like returns the least character that equals one.
func (t *Table) Like(r rune) rune {
	if run := t.find(r); run != nil {
		return run.Like + run.Step*(r-run.First)
	}
	return r
}
