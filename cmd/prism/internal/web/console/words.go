package console

import (
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// functions are the templates' ways to spell values. Each returns plain text,
// which the template then escapes.
func functions() template.FuncMap {
	return template.FuncMap{
		"number": number, "bytes": byteSize, "when": when, "took": took, "clip": clip, "sentence": sentence,
		"embedded": embedded, "isLong": isLong, "opening": opening, "mentions": mentions,
		"operation": operation, "source": sourceName, "short": data.Short, "link": link,
		"lower": func(s catalog.State) string { return strings.ToLower(string(s)) },
		"has":   slices.Contains[[]string],
		"pair":  func(a, b string) [2]string { return [2]string{a, b} },
	}
}

// link is the address of a thing in a section.
func link(section string, name catalog.Name) string {
	return "/" + section + "/" + url.PathEscape(data.Short(name))
}

func number(n int64) string { return grouped(strconv.FormatInt(n, 10)) }

// grouped puts commas between the thousands of a number.
func grouped(numeral string) string {
	unsigned := strings.TrimPrefix(numeral, "-")
	start, end := len(numeral)-len(unsigned), len(numeral)-len(strings.TrimLeft(unsigned, "0123456789"))
	for at := end - 3; at > start; at -= 3 {
		numeral = numeral[:at] + "," + numeral[at:]
	}
	return numeral
}

// A mention is a part of a message, with the address of the activity that it names, if it names one.
type mention struct{ Text, Path string }

var activityMention = regexp.MustCompile(`(?i)\bactivity ([1-9]\d*)\b`)

// mentions cuts a message into the parts that name activities, and those between them.
func mentions(message string) (parts []mention) {
	done := 0
	for _, at := range activityMention.FindAllStringSubmatchIndex(message, -1) {
		parts = append(parts, mention{Text: message[done:at[0]]}, mention{message[at[0]:at[1]], "/activities/" + message[at[2]:at[3]]})
		done = at[1]
	}
	return append(parts, mention{Text: message[done:]})
}

// scaled spells a number in three digits or fewer, and the unit for its power of 1,000.
func scaled(n int64, units ...string) string {
	value, power := float64(n), 0
	for ; value >= 999.5 && power < len(units)-1; power++ {
		value /= 1000
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + units[power]
}

func byteSize(n int64) string { return scaled(n, " bytes", " kB", " MB", " GB", " TB") }

func when(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format("2 Jan 2006, 15:04")
}

func took(a data.Activity) string {
	switch d := a.EndedAt.Sub(a.StartedAt); {
	case a.EndedAt.IsZero():
		return ""
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}

// clip keeps a long value from taking over a page.
func clip(text string) string {
	const most = 300
	if utf8.RuneCountInString(text) > most {
		return string([]rune(text)[:most]) + "…"
	}
	return text
}

// cellWidth is how many characters a cell of a grid shows before it is unfolded.
const cellWidth = 40

func isLong(text string) bool { return opening(text) != text }

// opening is as much of a value's first line as fits in a cell.
func opening(text string) string {
	n := 0
	for at, r := range text {
		if n == cellWidth || r == '\n' || r == '\r' {
			return text[:at]
		}
		n++
	}
	return text
}

// sentence starts a message with a capital, unless it starts with a name.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLower(r) }) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func operation(o catalog.Operation) string { return sentence(strings.ToLower(string(o))) }

// sourceName spells a source without the name of a container, which says nothing to a person.
func sourceName(source string) string {
	for prefix, name := range map[string]string{
		"FILE CONTAINER " + uploadPrefix: "File upload", "FILE CONTAINER bucket_": "API bucket", "FILE CONTAINER container_": "API file container",
	} {
		if strings.HasPrefix(source, prefix) {
			return name
		}
	}
	if source == string(catalog.Upload) {
		return "File upload"
	}
	if strings.HasPrefix(source, "ACTIVITY ") {
		return strings.ToLower(source)
	}
	return source
}
