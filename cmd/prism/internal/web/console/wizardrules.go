package console

import (
	"cmp"
	"fmt"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// An increment is how a run tells what earlier ones have read.
type increment string

const (
	everything increment = ""
	newFiles   increment = "files"
	laterRows  increment = "field"
)

func incrementOf(i *catalog.Incremental) increment {
	switch {
	case i == nil:
		return everything
	case i.By == "":
		return newFiles
	}
	return laterRows
}

// of returns as much of a draft's INCREMENTAL as the increment and an operation use.
func (n increment) of(i catalog.Incremental, o catalog.Operation) *catalog.Incremental {
	switch {
	case n == everything, n == laterRows && i.By == "":
		return nil
	case n == laterRows:
		i.OnChanged = ""
		return &i
	case o == catalog.Insert, o == catalog.Import:
		return &catalog.Incremental{OnChanged: i.OnChanged}
	}
	return &catalog.Incremental{}
}

// A scope is which of a table's rows a snapshot may remove.
type scope string

const (
	wholeTable  scope = ""
	byCondition scope = "condition"
	byValues    scope = "each"
)

func scopeOf(w *catalog.Within) scope {
	switch {
	case w == nil:
		return wholeTable
	case len(w.Each) > 0:
		return byValues
	}
	return byCondition
}

// of returns as much of a draft's WITHIN as the scope uses.
func (s scope) of(c *catalog.Change) *catalog.Within {
	switch {
	case s == wholeTable || !c.IsSnapshot():
		return nil
	case s == byValues:
		return &catalog.Within{Each: c.Within.Each}
	}
	return &catalog.Within{Condition: c.Within.Condition}
}

// checkRules refuses a choice that lacks its other half. Leaving it out would read or remove more than was meant.
func (d *draft) checkRules() error {
	c := d.result().Change
	if d.increment == laterRows && c.Incremental == nil {
		return data.Invalid("by", "name the source field that tells the later rows, in Settings")
	}
	if c.Within != nil && c.Within.Condition == "" && len(c.Within.Each) == 0 {
		return data.Invalid("scope", "say which rows the task may remove, in Settings")
	}
	return nil
}

func (d *draft) fieldNames() (names []string) {
	for _, f := range d.table.Fields {
		names = append(names, f.Name)
	}
	return names
}

// rowSettings says what becomes of source rows that are bad, repeated, blank or unwanted.
func (d *draft) rowSettings() []setting {
	c, first := &d.task.Change, &d.first.task.Change
	maxErrors := control{Name: "errors", Label: "Fail past this many rejected rows", Placeholder: "10000, or a share such as 5%"}
	duplicates := control{Widget: menu, Name: "duplicates", Label: "Rows that share a key", Choices: []choice{
		{"", "Keep the last, reject the others"},
		{string(catalog.KeepLast), "Keep the last, skip the others"},
		{string(catalog.KeepFirst), "Keep the first, skip the others"},
		{string(catalog.FailOnDuplicate), "Fail the run"},
	}}
	skip := control{Widget: code, Name: "skip", Label: "Skip a source row when", Placeholder: "status = 'Draft'"}
	nulls := control{Widget: tick, Name: "nulls", Label: "An empty cell leaves the stored value as it is"}
	nullFields := control{Name: "null-fields", Label: "Only in these fields", Hint: "With none ticked, it is so in all of them."}
	isKeyed := len(d.table.ExternalID)+len(c.Key) > 0
	return []setting{
		settingAt(maxErrors, &c.MaxErrors, first.MaxErrors, asLimit()),
		settingAt(duplicates, &c.Duplicates, first.Duplicates, asText[catalog.Duplicates]()).shownIf(isKeyed || c.Duplicates != ""),
		settingAt(skip, &c.SkipWhen, first.SkipWhen, asSQL()),
		settingAt(nulls, &d.ignoreNulls, d.first.ignoreNulls, asTick()).shownIf(updates(c.Operation)),
		namesSetting(nullFields, c.IgnoreNulls.Fields, first.IgnoreNulls.Fields, d.fieldNames(), func(names []string) {
			c.IgnoreNulls.Fields = names
		}).shownIf(updates(c.Operation) && d.ignoreNulls),
	}
}

// removalSettings says which of the table's rows a run may remove.
func (d *draft) removalSettings() []setting {
	c, first := &d.task.Change, &d.first.task.Change
	when := control{Widget: code, Name: "delete-when", Label: "A source row deletes its match when", Placeholder: "op = 'D'"}
	missing := control{Widget: tick, Name: "missing", Label: "Also delete the table's rows that the source lacks"}
	most := control{Name: "max-missing", Label: "Fail if that is more than", Placeholder: "A share such as 10%"}
	within := control{Widget: menu, Name: "scope", Label: "It may remove", Choices: []choice{
		{string(wholeTable), "Any of the table's rows"},
		{string(byCondition), "Rows that meet a condition"},
		{string(byValues), "Rows with values that the source has"},
	}}
	condition := control{Widget: code, Name: "within", Label: "The condition, on the table's fields", Placeholder: "period = '2026-10'"}
	each := control{Name: "each", Label: "The fields with those values", Hint: "With period ticked, a file for October replaces only October."}
	empty := control{Widget: tick, Name: "empty", Label: "Let a source with no rows remove them all"}
	upserts, removes := c.Operation == catalog.Upsert, new(d.result().Change).IsSnapshot()
	return []setting{
		settingAt(when, &c.DeleteWhen, first.DeleteWhen, asSQL()).shownIf(upserts),
		settingAt(missing, &c.DeleteMissing, first.DeleteMissing, asTick()).shownIf(upserts),
		settingAt(most, &c.MaxMissing, first.MaxMissing, asLimit()).shownIf(upserts && c.DeleteMissing),
		settingAt(within, &d.scope, d.first.scope, asText[scope]()).shownIf(removes),
		settingAt(condition, &c.Within.Condition, first.Within.Condition, asSQL()).shownIf(removes && d.scope == byCondition),
		namesSetting(each, c.Within.Each, first.Within.Each, d.fieldNames(), func(names []string) { c.Within.Each = names }).shownIf(removes && d.scope == byValues),
		settingAt(empty, &c.AllowEmpty, first.AllowEmpty, asTick()).shownIf(removes || c.AllowEmpty),
	}
}

// incrementSettings says how much of the source each run reads.
func (d *draft) incrementSettings() []setting {
	c, first := &d.task.Change, &d.first.task.Change
	i, listsFiles := c.Incremental, c.Source.IsFiles() && !c.Source.IsUploaded()
	reads := control{Widget: menu, Name: "increment", Label: "Each run reads", Choices: []choice{{string(everything), "All of the source"}}}
	if c.Source.IsFiles() || d.increment == newFiles {
		reads.Choices = append(reads.Choices, choice{string(newFiles), "Files that are new or changed"})
	}
	if c.Operation.Matches() || d.increment == laterRows {
		reads.Choices = append(reads.Choices, choice{string(laterRows), "Rows past the last run's highest value"})
	}
	changed := control{Widget: menu, Name: "changed", Label: "A file that has been rewritten", Choices: []choice{
		{"", "Fails the run"}, {string(catalog.ReplaceChanged), "Replaces the rows that it brought"}, {string(catalog.AppendChanged), "Adds all of its rows"},
	}}
	latest := control{Widget: tick, Name: "latest", Label: "Read only the newest file"}
	return []setting{
		settingAt(reads, &d.increment, d.first.increment, asText[increment]()).shownIf(len(reads.Choices) > 1),
		settingAt(changed, &i.OnChanged, first.Incremental.OnChanged, asText[catalog.OnChanged]()).shownIf(d.increment == newFiles && c.Operation == catalog.Insert),
		settingAt(control{Name: "by", Label: "Of the source field", Placeholder: "updated_at"}, &i.By, first.Incremental.By, asText[string]()).shownIf(d.increment == laterRows),
		d.lookbackSetting().shownIf(d.increment == laterRows),
		settingAt(latest, &c.LatestFile, first.LatestFile, asTick()).shownIf(listsFiles || c.LatestFile),
	}
}

// lookbackSetting tells a lookback of zero from none, which may mean ten minutes.
func (d *draft) lookbackSetting() setting {
	given := func(i *catalog.Incremental) *time.Duration {
		if i.Lookback == 0 && !i.NoLookback {
			return nil
		}
		return new(i.Lookback)
	}
	read := func(text string) (*time.Duration, error) {
		lookback, err := script.ParseDuration(text)
		return &lookback, err
	}
	i := d.task.Change.Incremental
	s := optional(func(lookback *time.Duration) string { return script.Duration(*lookback) }, read, "a time such as 10m or 2h")
	return settingFor(control{Name: "lookback", Label: "Look back by", Placeholder: "Such as 10m"}, given(i), given(d.first.task.Change.Incremental), s, func(lookback *time.Duration) {
		i.Lookback = *copyOrNew(lookback)
		i.NoLookback = lookback != nil && i.Lookback == 0
	})
}

// holdSettings says when a run waits for approval. An audit without a query is left out of the task.
func (d *draft) holdSettings() []setting {
	c, first := &d.task.Change, &d.first.task.Change
	hold := control{Widget: menu, Name: "hold", Label: "Hold a run for approval", Choices: []choice{
		{"", "When it is unlike earlier ones"}, {string(catalog.HoldAlways), "Always"}, {string(catalog.HoldNever), "Never, but for an audit"},
	}}
	newField := control{Widget: menu, Name: "new-field", Label: "A new source field", Choices: []choice{
		{"", "Is ignored"}, {string(catalog.AddNewField), "Is added to the table"}, {string(catalog.HoldNewField), "Holds the run"},
	}}
	settings := []setting{settingAt(hold, &c.Hold, first.Hold, asText[catalog.Holding]())}
	if d.loads() {
		settings = append(settings, settingAt(newField, &c.OnNewField, first.OnNewField, asText[catalog.OnNewField]()))
	}
	for i := range len(c.Audits) + 1 {
		audit, was := entryAt(c.Audits, i), entryAt(first.Audits, i)
		edit := func(change func(*catalog.Audit)) {
			changed := entryAt(c.Audits, i)
			change(&changed)
			changed.Name = cmp.Or(changed.Name, fmt.Sprint("audit_", i+1))
			c.Audits = withEntryAt(c.Audits, i, changed)
		}
		query := control{
			Widget: code, Name: fmt.Sprint("audit.", i), Label: "Audit: hold the run if this query gives a row",
			Placeholder: "SELECT journal FROM gl GROUP BY journal HAVING SUM(amount) <> 0",
		}
		name := control{Name: fmt.Sprint("audit.", i, ".name"), Label: "The audit's name"}
		settings = append(settings,
			settingFor(query, audit.Select, was.Select, asSQL(), func(sql string) { edit(func(a *catalog.Audit) { a.Select = sql }) }),
			settingFor(name, audit.Name, was.Name, asText[string](), func(name string) { edit(func(a *catalog.Audit) { a.Name = name }) }).shownIf(audit.Select != ""),
		)
	}
	return settings
}
