package console

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A level is rights that a form gives together.
type level struct {
	rights catalog.Rights
	words  string
}

func tableLevels() []level {
	return []level{
		{catalog.MaySelect, "Read"},
		{catalog.MayInsert, "Insert"},
		{catalog.MayUpdate, "Update"},
		{catalog.MayDelete, "Delete"},
		{catalog.MayTruncate, "Truncate"},
		{catalog.Editor, "Editor"},
		{catalog.Owner, "Owner"},
	}
}

// rightsWords respells, for a person, rights as SQL has them.
func rightsWords(rights string) string {
	words := strings.Split(rights, ", ")
	for i, word := range words {
		words[i] = sentence(strings.ToLower(word))
		if at := slices.IndexFunc(tableLevels(), func(l level) bool { return l.rights.String() == word }); at >= 0 {
			words[i] = tableLevels()[at].words
		}
	}
	return strings.Join(words, ", ")
}

func rightsControl(offered []level) control {
	c := control{Widget: ticks, Name: "rights", Label: "Rights", Choices: choicesOf(offered, func(l level) choice { return choice{l.rights.String(), l.words} })}
	if slices.ContainsFunc(offered, func(l level) bool { return l.rights == catalog.Owner }) {
		c.Hint = "An editor has all the rights before it, and may also alter, drop and undo. An owner may also share."
	}
	return c
}

func (v *visit) postedRights(offered []level) (rights catalog.Rights, err error) {
	for _, l := range offered {
		if slices.Contains(v.PostForm["rights"], l.rights.String()) {
			rights |= l.rights
		}
	}
	if rights == 0 {
		return 0, data.Invalid("rights", "choose at least one right")
	}
	return rights, nil
}

// A shownShare is a row of the grants on one thing.
type shownShare struct {
	data.Share
	// Scope is empty unless the grant is on a whole database.
	Scope string
}

func (v *visit) shares(wanted func(data.Share) bool) (shown []shownShare, err error) {
	all, err := v.db.Shares(v.Context())
	for _, s := range all {
		if !wanted(s) {
			continue
		}
		row := shownShare{Share: s}
		row.Rights = rightsWords(s.Rights)
		if s.On.Name == "" && s.Connection == "" {
			row.Scope = scopeWords(s.On)
		}
		shown = append(shown, row)
	}
	return shown, err
}

type accessTab struct {
	Path            string
	Shares          []shownShare
	Policies, Masks []data.Restriction
}

func (v *visit) accessTab(s subject) (t accessTab, err error) {
	t.Path = s.Path
	if t.Shares, err = v.shares(func(share data.Share) bool { return share.Covers(s.Name) }); err != nil || s.Definition == nil {
		return t, err
	}
	if t.Policies, err = v.db.Restrictions(v.Context(), s.Name, catalog.RowPolicy); err != nil {
		return t, err
	}
	t.Masks, err = v.db.Restrictions(v.Context(), s.Name, catalog.Mask)
	return t, err
}

// serveShare completes a form with whom to give a grant, and which of some rights.
func (v *visit) serveShare(f form, g catalog.Grant, offered []level) error {
	accounts, err := v.db.Accounts(v.Context())
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(accounts, func(a data.Account) bool { return a.Name == v.db.User() || a.Name == catalog.Root })
	grantee := control{Name: "grantee", Label: "User or role", Choices: choicesOf(others, func(a data.Account) choice { return plainChoice(a.Name) }), Required: true}
	f.Groups = append(f.Groups, ungrouped(grantee, rightsControl(offered))...)
	return v.serveForm(f, func() (err error) {
		if g.Rights, err = v.postedRights(offered); err != nil {
			return err
		}
		return v.commit(script.Grant(g, v.field("grantee")), f.Back, "It is shared with "+v.field("grantee")+".")
	})
}

// serveUnshare completes a form that takes a grant from the account that the address names.
func (v *visit) serveUnshare(f form, g catalog.Grant) error {
	grantee := v.query("name")
	f.Title, f.Submit, f.Danger = "Stop sharing with "+grantee+"?", "Take the rights back", true
	f.Intro = "This takes back all that they were granted on " + f.BackLabel + ". What they have through a role, a domain or a whole database stays."
	next := f.Back
	if grantee == v.db.User() { // who may then no longer see that page
		next = "/tables"
	}
	return v.serveForm(f, func() error {
		return v.commit(script.Revoke(g, grantee), next, "The rights of "+grantee+" are taken back.")
	})
}

func share(v *visit, s subject) error {
	offered := tableLevels()
	if s.Definition == nil || s.Table != nil && s.Table.ReadOnly { // whose rows nobody changes one by one
		offered = slices.DeleteFunc(offered, func(l level) bool { return !l.rights.Has(catalog.MaySelect) })
	}
	return v.serveShare(s.form("Share "+s.Label, "Share", s.tab("access")), catalog.Grant{On: s.Name}, offered)
}

func unshare(v *visit, s subject) error {
	return v.serveUnshare(s.form("", "", s.tab("access")), catalog.Grant{Rights: catalog.Owner, On: s.Name})
}
