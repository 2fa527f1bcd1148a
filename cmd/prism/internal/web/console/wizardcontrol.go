package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A setting is a control that shows one part of a draft, and changes nothing else.
type setting struct {
	control
	// Hidden says that the other choices leave it with no effect.
	Hidden bool
	// List is the id of the page's suggestions for it, if it stands in a table.
	List string
	// set is called only with a value other than the one that the control shows.
	set func(text string) error
}

// A settingGroup is some settings under a heading.
type settingGroup struct {
	Heading  string
	Settings []setting
}

func settingsOf(groups []settingGroup) (all []setting) {
	for _, g := range groups {
		all = append(all, g.Settings...)
	}
	return all
}

// Shown reports whether any of its settings is.
func (g settingGroup) Shown() bool {
	return slices.ContainsFunc(g.Settings, func(s setting) bool { return !s.Hidden })
}

func (s setting) shownIf(relevant bool) setting {
	s.Hidden = !relevant
	return s
}

// Control is what is drawn. The value of a setting that takes several is its choices, parted by spaces.
func (s setting) Control() control {
	if s.Widget == ticks {
		s.Chosen = strings.Fields(s.Value)
	}
	return s.control
}

// A spelling is how a control shows a value, and how it reads what is typed.
type spelling[T any] struct {
	show func(T) string
	read func(string) (T, error)
}

// settingFor makes a setting of a value, which put changes. The text that it first showed means
// the very value that it had then, however the browser or the control has respelled that.
func settingFor[T any](c control, value, first T, s spelling[T], put func(T)) setting {
	c.Value = s.show(value)
	return setting{control: c.fresh(), set: func(text string) error {
		if text == asPosted(s.show(first)) {
			put(first)
			return nil
		}
		value, err := s.read(text)
		if err != nil {
			return data.Invalid(c.Name, "%s: %v", c.Label, err)
		}
		put(value)
		return nil
	}}
}

// settingAt is settingFor a value that has an address.
func settingAt[T any](c control, at *T, first T, s spelling[T]) setting {
	return settingFor(c, *at, first, s, func(value T) { *at = value })
}

// asPosted is a text as it comes back from a page that has shown it.
func asPosted(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(strings.ToValidUTF8(text, "\uFFFD"))
}

// posted returns what the form says of a setting, if it has that at all. A
// tick is sent after an empty value of its name, which is all that is sent without it.
func (v *visit) posted(s setting) (text string, present bool) {
	values, present := v.PostForm[s.Name]
	if !present {
		return "", false
	}
	if s.Widget == ticks {
		return setOf(values), true
	}
	return asPosted(values[len(values)-1]), true
}

// apply changes the draft by those of its settings that the user has changed.
func (v *visit) apply(settings ...setting) error {
	for _, s := range settings {
		text, present := v.posted(s)
		if !present || text == asPosted(s.Value) {
			continue
		}
		isOffered := func(c choice) bool { return asPosted(c.Value) == text }
		if s.Widget == menu && !slices.ContainsFunc(s.Choices, isOffered) {
			return data.Invalid(s.Name, "%s: that is not one of the choices", s.Label)
		}
		if err := s.set(text); err != nil {
			return err
		}
	}
	return nil
}

// refill has the settings of a refused form show what was typed, which the draft has not taken.
func (v *visit) refill(w wizardFrame, settings []setting) {
	for i := range settings {
		v.refillOne(w, &settings[i])
	}
}

func (v *visit) refillOne(w wizardFrame, s *setting) {
	if text, present := v.posted(*s); present && w.refused {
		s.Value = text
	}
}

// escaped makes a name that may be any text fit to be a control's name or value.
func escaped(name string) string { return url.QueryEscape(name) }

// setOf spells some escaped values so that their order makes no difference.
func setOf(values []string) string {
	return strings.TrimSpace(strings.Join(slices.Sorted(slices.Values(values)), " "))
}

func asText[T ~string]() spelling[T] {
	return spelling[T]{func(t T) string { return string(t) }, func(text string) (T, error) { return T(strings.TrimSpace(text)), nil }}
}

func asTick() spelling[bool] {
	return spelling[bool]{tickIf, func(text string) (bool, error) { return text != "", nil }}
}

// asSQL is for an expression or a query, which may be left empty.
func asSQL() spelling[string] {
	return spelling[string]{asText[string]().show, func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "", nil
		}
		return script.Fragment(text)
	}}
}

// optional has an empty control stand for the zero value, and words what its spelling refuses.
func optional[T comparable](show func(T) string, read func(string) (T, error), example string) spelling[T] {
	var zero T
	return spelling[T]{
		show: func(value T) string {
			if value == zero {
				return ""
			}
			return show(value)
		},
		read: func(text string) (T, error) {
			if text = strings.TrimSpace(text); text == "" {
				return zero, nil
			}
			value, err := read(text)
			if err != nil {
				return zero, catalog.Invalid.Errorf("%q is not %s", text, example)
			}
			return value, nil
		},
	}
}

func asLimit() spelling[*catalog.Limit] {
	show := func(l *catalog.Limit) string { return strings.Replace(l.String(), " PERCENT", "%", 1) }
	return optional(show, script.ParseLimit, "a number such as 100, or a share such as 5%")
}

func asDuration() spelling[time.Duration] {
	return optional(script.Duration, script.ParseDuration, "a time such as 30m, 26h or 7d")
}

func asType() spelling[catalog.Type] {
	return optional(catalog.Type.String, script.ParseType, "a type such as TEXT, BIGINT, NUMERIC(12,2), BOOLEAN, DATE or CURRENCY")
}

// namesSetting has a tick for each of some names, and for any other that is chosen.
func namesSetting(c control, chosen, first, offered []string, put func([]string)) setting {
	all := slices.Clone(chosen)
	for _, name := range slices.Concat(first, offered) {
		if !slices.ContainsFunc(all, func(other string) bool { return strings.EqualFold(other, name) }) {
			all = append(all, name)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) })
	c.Widget, c.Choices = ticks, choicesOf(all, func(name string) choice { return choice{escaped(name), name} })
	return settingFor(c, chosen, first, spelling[[]string]{
		show: func(names []string) string {
			values := make([]string, len(names))
			for i, name := range names {
				values[i] = escaped(name)
			}
			return setOf(values)
		},
		read: func(text string) ([]string, error) {
			values := strings.Fields(text)
			return without(all, func(name string) bool { return !slices.Contains(values, escaped(name)) }), nil
		},
	}, put)
}
