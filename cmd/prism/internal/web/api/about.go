package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// about is what describes a table for a catalog of data. Tags and categories are kept as they were sent.
type about struct {
	Tags              []json.RawMessage `json:"tags"`
	Categories        []json.RawMessage `json:"categories"`
	Documentation     *string           `json:"documentation"`
	EnableForAnalysis *bool             `json:"enableForAnalysis"`
}

func showAbout(a catalog.About) (about, error) {
	shown := about{Documentation: &a.Documentation, EnableForAnalysis: &a.ForAnalysis}
	return shown, errors.Join(json.Unmarshal([]byte(cmp.Or(a.Tags, "[]")), &shown.Tags), json.Unmarshal([]byte(cmp.Or(a.Categories, "[]")), &shown.Categories))
}

// options spells the attributes that a request has.
func (a about) options() (clauses []string) {
	list := func(keyword string, items []json.RawMessage) {
		var text []byte
		if len(items) > 0 {
			text, _ = json.Marshal(items) //nolint:errchkjson // they have just been read as JSON
		}
		if items != nil {
			clauses = append(clauses, keyword+" "+script.Text(string(text)))
		}
	}
	list("TAGS", a.Tags)
	list("CATEGORIES", a.Categories)
	if a.Documentation != nil {
		clauses = append(clauses, "DOCUMENTATION "+script.Text(*a.Documentation))
	}
	if enabled := a.EnableForAnalysis; enabled != nil && *enabled {
		clauses = append(clauses, "ENABLE FOR ANALYSIS")
	} else if enabled != nil {
		clauses = append(clauses, "DISABLE FOR ANALYSIS")
	}
	return clauses
}

// signatures says who made a table and who last changed its definition, where that is known.
type signatures struct {
	CreatedBy     *reference `json:"createdBy,omitempty"`
	CreatedMoment time.Time  `json:"createdMoment,omitzero"`
	UpdatedBy     *reference `json:"updatedBy,omitempty"`
	UpdatedMoment time.Time  `json:"updatedMoment,omitzero"`
}

func showSignatures(created, updated catalog.Signature) signatures {
	user := func(s catalog.Signature) *reference {
		if s.User == "" {
			return nil
		}
		return &reference{s.User, s.User}
	}
	return signatures{user(created), created.At, user(updated), updated.At}
}
