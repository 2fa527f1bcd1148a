package session

import (
	"crypto/rand"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// A view reads with the rights of the user who saved it. The binder does not
// say within which view it looks a name up, so the names in a view's text are
// given a suffix that tells, and that no client can guess.

// maxViews bounds the views in one statement, so that one defined by itself is an error.
const maxViews = 2000

// expansions is the views and fetched tables of one statement.
type expansions struct {
	definers   map[string]string // by suffix
	fetched    map[string]*engine.Fetched
	explaining bool
	suffix     string // for the text that is about to be parsed
}

// Explain notes that the statement will show its plan.
func (s *Session) Explain() { s.views.explaining = true }

// Expand notes that the binder is about to parse a view.
func (s *Session) Expand(view *catalog.View) error {
	if s.views.explaining && s.Tx.Shown(view) != view {
		return sqlerr.New(1345, "HY000", "EXPLAIN would show what a view reads, which is for the view's editors")
	}
	if len(s.views.definers) == maxViews {
		return sqlerr.New(1462, "HY000", "%s is defined by itself, or nests too many views", view.Name.Name)
	}
	if s.views.definers == nil {
		s.views.definers = map[string]string{}
	}
	s.views.suffix = "\x00" + strings.ToLower(rand.Text())
	s.views.definers[s.views.suffix] = view.Definer
	return nil
}

// ViewSuffix returns, once, the suffix for the names in the text that is being
// parsed. It is empty unless that is a view's.
func (s *Session) ViewSuffix() (suffix string) {
	suffix, s.views.suffix = s.views.suffix, ""
	return suffix
}

// Reader returns the table that the binder means by a name, and the
// transaction as the user whose rights apply to it.
func (s *Session) Reader(name catalog.Name) (catalog.Name, *engine.Tx) {
	if i := strings.LastIndexByte(name.Name, 0); i >= 0 {
		if definer, ok := s.views.definers[name.Name[i:]]; ok {
			name.Name = name.Name[:i]
			return name, s.Tx.As(definer)
		}
	}
	return s.Resolve(name), s.Tx
}

// InView reports whether the statement has come to a view, whose tables may be
// in databases that the user cannot see.
func (s *Session) InView() bool { return len(s.views.definers) > 0 }
