package syntax

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// skipped matches the start of a comment that MySQL skips, and vitess would run.
	skipped      = regexp.MustCompile(`/\*(?:M!|!99999(?: PRISM)?)`)
	binaryNumber = regexp.MustCompile(`^0b[01]+$`)
)

// gapEdits respells the comments between two tokens.
func gapEdits(text string, start, end int) (edits []edit) {
	gap := text[start:end]
	if !strings.Contains(gap, "!") {
		return nil
	}
	for _, at := range skipped.FindAllStringIndex(gap, -1) {
		if inside := start + at[0] + len("/*"); gap[at[0]:at[1]] != attributes {
			edits = append(edits, edit{inside, inside, " "})
		}
	}
	return edits
}

// tokenEdits respells a token that vitess would read otherwise than MySQL does.
func tokenEdits(text string, before, t Token) []edit {
	switch t.Kind {
	case Symbol:
		// It would take the rest of the line for a comment after a--1 or a//1, and with it any WHERE.
		if t.isAny("-", "/") && strings.HasPrefix(text[t.End:], t.Text) {
			return []edit{{t.End, t.End, " "}}
		}
	case String:
		if kept := keepWildcardEscapes(t.Text); len(kept) != len(t.Text) {
			return []edit{{t.Start, t.End, kept}}
		}
	case Word:
		if t.Text[0] == '0' && binaryNumber.MatchString(t.Text) {
			return []edit{{t.Start, t.End, "b'" + t.Text[2:] + "'"}}
		}
		if !before.isAny("@") && strings.ContainsFunc(t.Text, func(r rune) bool { return r >= utf8.RuneSelf || r == '$' }) {
			return []edit{{t.Start, t.End, Quote(t.Text)}}
		}
	default:
	}
	return nil
}

// wildcardEscapes doubles the backslash of \_ and \%, which vitess would drop, and so make wildcards of them in a LIKE.
var wildcardEscapes = strings.NewReplacer(`\\`, `\\`, `\_`, `\\_`, `\%`, `\\%`)

func keepWildcardEscapes(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted
	}
	return wildcardEscapes.Replace(quoted)
}
