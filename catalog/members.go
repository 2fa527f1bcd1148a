package catalog

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Limits on the members of a type, which are MySQL's.
const (
	maxEnumMembers  = 65_535
	maxSetMembers   = 64
	maxMemberLength = 255
)

// Members is the labels of an ENUM or a SET, in their order. It is one string so that types compare with ==.
type Members string

// labelEnd is in no UTF-8 text.
const labelEnd = "\xff"

// MembersOf joins labels, which are UTF-8. As in MySQL, the spaces at their ends are dropped.
func MembersOf(labels ...string) Members {
	var joined strings.Builder
	for _, label := range labels {
		joined.WriteString(strings.TrimRight(label, " ") + labelEnd)
	}
	return Members(joined.String())
}

// Labels lists the members.
func (m Members) Labels() []string {
	labels := strings.Split(string(m), labelEnd)
	return labels[:len(labels)-1]
}

// place is the index of a label, or -1.
func (m Members) place(label string) (place int) {
	for member := range strings.SplitAfterSeq(string(m), labelEnd) {
		if len(member) == len(label)+len(labelEnd) && member[:len(label)] == label {
			return place
		}
		place++
	}
	return -1
}

// MarshalJSON writes an array of the labels.
func (m Members) MarshalJSON() ([]byte, error) { return json.Marshal(m.Labels()) }

// UnmarshalJSON reads an array of labels.
func (m *Members) UnmarshalJSON(text []byte) error {
	var labels []string
	err := json.Unmarshal(text, &labels)
	*m = MembersOf(labels...)
	return err
}

// String spells the members as SQL lists them.
func (m Members) String() string {
	escape, quoted := strings.NewReplacer(`\`, `\\`, "'", "''", "\n", `\n`, "\r", `\r`), m.Labels()
	for i, label := range quoted {
		quoted[i] = "'" + escape.Replace(label) + "'"
	}
	return "(" + strings.Join(quoted, ",") + ")"
}

// Name is the type without its members, which may be too many for a message.
func (t Type) Name() string {
	if t.Kind.Shape() == WithMembers {
		return string(t.Kind)
	}
	return t.String()
}

// MemberKey is equal for two texts that name the same member of t.
func (t Type) MemberKey(label string) string {
	label = strings.TrimRight(label, " ")
	if t.Collation == ByBytes {
		return label
	}
	return t.Collation.Key(label)
}

// longestMembers is the most characters in a value of an ENUM or a SET.
func (t Type) longestMembers() (length int) {
	labels := t.Members.Labels()
	if t.Kind == Set {
		return utf8.RuneCountInString(strings.Join(labels, ","))
	}
	for _, label := range labels {
		length = max(length, utf8.RuneCountInString(label))
	}
	return length
}

// hasMembersOf reports whether each value of an ENUM or a SET is spelled the same in t, which is of its kind.
func (t Type) hasMembersOf(other Type) bool {
	places, last := map[string]int{}, 0
	for i, label := range t.Members.Labels() {
		places[label] = i + 1
	}
	for _, label := range other.Members.Labels() {
		if places[label] == 0 || t.Kind == Set && places[label] < last {
			return false
		}
		last = places[label]
	}
	return true
}

func (t Type) checkMembers() error {
	labels, most := t.Members.Labels(), maxEnumMembers
	if t.Kind == Set {
		most = maxSetMembers
	}
	if len(labels) == 0 || len(labels) > most {
		return Invalid.Errorf("%s takes from 1 to %d members", t.Kind, most)
	}
	seen := map[string]bool{}
	for _, label := range labels {
		switch {
		case strings.Contains(label, "\x00") || utf8.RuneCountInString(label) > maxMemberLength:
			return Invalid.Errorf("%s: the member %.60q is not a text of at most %d characters", t.Kind, label, maxMemberLength)
		case t.Kind == Set && (label == "" || strings.Contains(label, ",")):
			return Invalid.Errorf("SET: the member %q is empty or has a comma, which goes between members", label)
		case seen[t.MemberKey(label)]:
			return Invalid.Errorf("%s has the member %q twice", t.Kind, label)
		}
		seen[t.MemberKey(label)] = true
	}
	return nil
}
