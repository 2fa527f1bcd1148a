package catalog

import (
	"encoding/json"
	"time"
)

// About is what a table's editors say of it for a catalog of data. Prism keeps it, and acts on none of it.
type About struct {
	// Tags and Categories are JSON arrays, as the REST API was sent them.
	Tags          string `json:"tags,omitempty"`
	Categories    string `json:"categories,omitempty"`
	Documentation string `json:"documentation,omitempty"`
	ForAnalysis   bool   `json:"for_analysis,omitempty"`
}

func (a About) check() error {
	for _, list := range []string{a.Tags, a.Categories} {
		if list != "" && (list[0] != '[' || !json.Valid([]byte(list))) {
			return Invalid.Errorf(`tags and categories are JSON arrays, such as ["pay", "HR"], and %.80q is not one`, list)
		}
	}
	return nil
}

// A Signature says who saved a definition, and when. It is zero where that was not recorded.
type Signature struct {
	User string    `json:"user"`
	At   time.Time `json:"at"`
}
