package console

import "github.com/prism/prism/catalog"

// readingGroup draws the options by which all that use a store read its files, with the values that a connection has.
func readingGroup(stored []catalog.Option) group {
	g := group{Heading: "How its files are read, unless a task says otherwise"}
	for _, c := range fileOptions() {
		c.Value = option(stored, c.Name)
		if c.Widget == tick {
			c.Value = tickIf(isGivenAs(c.Value, true))
		}
		c.Name = optionPrefix + c.Name
		g.Controls = append(g.Controls, c)
	}
	return g
}

// readingChanges has those of the options for files whose controls were touched. Spaces are part of a value.
func (v *visit) readingChanges() (given []catalog.Option, removed []string) {
	for _, c := range fileOptions() {
		if !v.touched(optionPrefix + c.Name) {
			continue
		}
		switch value := v.typed(optionPrefix + c.Name); {
		case value == "":
			removed = append(removed, c.Name)
		case value == none:
			given = append(given, catalog.Option{Name: c.Name})
		case c.Widget == tick:
			given = append(given, catalog.Option{Name: c.Name, Value: "true"})
		default:
			given = append(given, catalog.Option{Name: c.Name, Value: value})
		}
	}
	return given, removed
}
