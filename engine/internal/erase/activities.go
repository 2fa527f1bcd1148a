package erase

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// What takes the place of a text that quotes the rows. No field has the name erasedSQL,
// so a correction or an approval that needs the expression fails, and loads no wrong value.
const (
	erasedText = "(erased)"
	erasedSQL  = "`" + erasedText + "`"
)

// places matches the numbers of Prism's own in a message, which are no one's key.
var places = regexp.MustCompile(`(?i)\b(lines?|row|activity) \d+(, \d+)*`)

func (c *tableCopy) readActivities(ctx context.Context) error {
	c.clues = newClues(c.table)
	concerned := state.On(c.table.ID).Or(state.MayHaveRead(c.table.ID)).Or(state.MayBeOn(c.table.Name.Name))
	for a, err := range c.tx.State.Activities(ctx, state.Wordy().And(concerned)) {
		if err != nil {
			return err
		}
		if a.TableID != c.table.ID && !c.isReadBy(a) && !c.isOfForerunner(a) {
			continue
		}
		c.activities = append(c.activities, a)
		for _, text := range textsOf(a) {
			c.clues.expect(text)
		}
	}
	for f, err := range c.tx.State.LoadedFiles(ctx, state.On(c.table.ID)) {
		if err != nil {
			return err
		}
		c.clues.expect(f.Name)
	}
	for _, task := range c.tx.Catalog().Tasks() {
		c.clues.expect(strings.Join(sqlOf(&task.Change), " "))
	}
	return nil
}

func (c *tableCopy) isReadBy(a *catalog.Activity) bool {
	return a.Origin != nil && slices.ContainsFunc(a.Origin.Objects, func(o catalog.Object) bool { return o.ID == c.table.ID })
}

// isOfForerunner reports whether the user has run an activity on a table of this name that is gone,
// such as the temporary one on which a new table is tried out. Its statement is still kept.
func (c *tableCopy) isOfForerunner(a *catalog.Activity) bool {
	isTheirs := c.tx.IsAdmin() || a.StartedBy() == c.tx.User().Identity()
	return isTheirs && a.Table.Spelled().Key() == c.table.Name.Key() && !c.tx.Definitions().HasTableOf(a)
}

// activity finds one that a run has made.
func (c *tableCopy) activity(id int64) *catalog.Activity {
	i, _ := slices.BinarySearchFunc(c.activities, id, func(a *catalog.Activity, id int64) int { return cmp.Compare(id, a.ID) })
	return c.activities[i]
}

// textsOf lists all that an activity has of a user's or a source's wording.
func textsOf(a *catalog.Activity) []string {
	texts := slices.AppendSeq([]string{a.Message, a.Source, a.Label}, maps.Values(a.Parameters))
	if a.Mark != nil {
		texts = append(texts, a.Mark.Text)
	}
	for _, f := range a.Fields {
		texts = append(texts, f.Name)
	}
	if a.Change != nil {
		texts = append(texts, sqlOf(a.Change)...)
	}
	return append(texts, a.FileNames...)
}

// statementsOf points to the SQL in a change, and to the query that it sends to a service.
func statementsOf(c *catalog.Change) []*string {
	all := []*string{&c.DeleteWhen, &c.SkipWhen, &c.Source.Prompts}
	if c.Source.Kind == catalog.Query || c.Source.Selector == catalog.ByQuery || c.Operation == catalog.Merge {
		all = append(all, &c.Source.Text)
	}
	if c.Within != nil {
		all = append(all, &c.Within.Condition)
	}
	for i := range c.Audits {
		all = append(all, &c.Audits[i].Select)
	}
	for i := range c.Map {
		all = append(all, &c.Map[i].Expr)
	}
	for i := range c.Parameters {
		all = append(all, &c.Parameters[i].Default)
	}
	return all
}

func sqlOf(c *catalog.Change) (texts []string) {
	for _, text := range statementsOf(c) {
		texts = append(texts, *text)
	}
	return texts
}

// eraseQuotes takes out of each activity what it quotes of the rows, and stores all that have been amended.
func (c *tableCopy) eraseQuotes(ctx context.Context) error {
	if err := c.clues.settle(ctx, c.tx.Store(), c.target); err != nil {
		return err
	}
	var amended []*catalog.Activity
	for _, a := range slices.Backward(c.activities) { // since a feed has the headings of the runs before it
		erased := []bool{c.eraseMessage(a), c.eraseStatements(a), c.eraseValues(a), c.eraseHeadings(a)}
		quoted := slices.Contains(erased, true)
		if quoted {
			c.result.Activities++
		}
		if quoted || c.amended[a.ID] {
			amended = append(amended, a)
		}
	}
	return c.tx.State.Amend(ctx, amended...)
}

// eraseMessage leaves what tells nothing of the source, since a message that has a key may have any other value beside it.
func (c *tableCopy) eraseMessage(a *catalog.Activity) bool {
	discreet := a.Discreet("the cause has been erased")
	if a.Operation == catalog.Erase || a.Message == discreet {
		return false
	}
	confided := a.Message
	for sentence := range strings.SplitSeq(a.Summary, ". ") {
		confided = strings.Replace(confided, sentence, "", 1)
	}
	if !c.quoting[a.ID] && !c.clues.quotedIn(places.ReplaceAllString(confided, "")) {
		return false
	}
	a.Message, a.Summary = discreet, discreet
	return true
}

// eraseStatements leaves the SQL that the activity's task still has, with which the task's next run compares its own.
func (c *tableCopy) eraseStatements(a *catalog.Activity) (erased bool) {
	if a.Change == nil {
		return false
	}
	var saved []string
	if task := c.tx.Definitions().TaskOf(a); task != nil {
		saved = sqlOf(&task.Change)
	}
	for _, text := range statementsOf(a.Change) {
		// A query may have a whole row beside a short key, but the 2 of "pay * 2" is no one's.
		isQuery := text == &a.Change.Source.Text
		if quotes := c.clues.namedIn(*text) || isQuery && c.clues.quotedIn(*text); !quotes || slices.Contains(saved, *text) {
			continue
		}
		*text, erased = erasedSQL, true
		if isQuery {
			a.Source = erasedText
		}
	}
	return erased
}

// eraseValues takes out parameters and the mark. The task's next run then reads from an earlier mark, which loads no row twice.
func (c *tableCopy) eraseValues(a *catalog.Activity) (erased bool) {
	for name, value := range a.Parameters {
		if !c.clues.namedIn(value) {
			continue
		}
		// A parameter may be part of a pattern, or of the name of an export.
		a.Parameters[name], a.Source, erased = erasedText, strings.ReplaceAll(a.Source, value, erasedText), true
		if a.Change != nil && a.Change.Parameters.Find(name) != nil {
			a.Change.Parameters.Find(name).Value = new(erasedText)
		}
	}
	if a.Mark != nil && c.clues.namedIn(a.Mark.Text) {
		a.Mark, erased = nil, true
	}
	return erased
}

// eraseHeadings takes out the names of source fields that are values, as when a file has lacked its header.
func (c *tableCopy) eraseHeadings(a *catalog.Activity) (erased bool) {
	for i, sent := range a.Fields {
		if _, err := c.table.Field(sent.Name); err == nil || !c.clues.namedIn(sent.Name) {
			continue
		}
		a.Fields[i].Name, erased = erasedText, true
		delete(a.Spellings, sent.Name)
		c.headings[catalog.Simplify(sent.Name)] = true
	}
	return a.Feed.Forget(c.headings) || erased
}
