package data

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/sqlfront/script"
)

// A Test is how a condition compares a field, in the words that a page shows.
type Test string

// The tests.
const (
	Equals    Test = "is"
	Differs   Test = "is not"
	Contains  Test = "contains"
	AtLeast   Test = "is at least"
	AtMost    Test = "is at most"
	IsNull    Test = "is null"
	IsNotNull Test = "is not null"
)

// Tests lists them all.
func Tests() []Test { return []Test{Contains, Equals, Differs, AtLeast, AtMost, IsNull, IsNotNull} }

// Condition spells a test of a field. It refuses a value that SQL would quietly
// take for another, as it takes a word for the number 0.
func Condition(f catalog.Field, test Test, value string) (string, error) {
	name := script.Name(f.Name)
	switch test {
	case IsNull:
		return name + " IS NULL", nil
	case IsNotNull:
		return name + " IS NOT NULL", nil
	case Contains:
		name = asText(f)
		pattern := "%" + strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(value) + "%"
		return "LOWER(" + name + ") LIKE LOWER(" + script.Text(pattern) + ")", nil
	}
	form, known := map[Test]string{Equals: "%s = %s", Differs: "NOT (%s <=> %s)", AtLeast: "%s >= %s", AtMost: "%s <= %s"}[test]
	if !known {
		return "", Invalid("test", "%q is not a way to compare a field", test)
	}
	constant, err := constantOf(f, value)
	if f.Type.IsTime() && f.Type.Kind != catalog.Date && spells(time.DateOnly, value) { // which means the whole of that day
		name = "DATE(" + name + ")"
	}
	return fmt.Sprintf(form, name, constant), err
}

// asText spells a field's value as a page shows it.
func asText(f catalog.Field) string {
	switch name := script.Name(f.Name); {
	case f.Type.IsText():
		return name
	case f.Type.IsBytes():
		return "CONCAT('0x', HEX(" + name + "))"
	case f.Type.Kind == catalog.Bit:
		return "CAST(" + name + " + 0 AS CHAR)"
	default:
		return "CAST(" + name + " AS CHAR)"
	}
}

var (
	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`)
	plainTime   = regexp.MustCompile(`^-?\d{1,3}:[0-5]\d(:[0-5]\d(\.\d+)?)?$`)
	plainBytes  = regexp.MustCompile(`^0x([[:xdigit:]]{2})+$`)
)

func spells(layout, value string) bool {
	_, err := time.Parse(layout, value)
	return err == nil
}

func constantOf(f catalog.Field, value string) (string, error) {
	trimmed := strings.TrimSpace(value)
	matching := func(form *regexp.Regexp, examples, constant string) (string, error) {
		if !form.MatchString(trimmed) {
			return "", Invalid("value", "the field %s holds %s, and %q is not one", f.Name, examples, value)
		}
		return constant, nil
	}
	truth, err := strconv.ParseBool(trimmed)
	switch {
	case err == nil && (f.Type.Kind == catalog.Boolean || f.Type.Kind == catalog.TinyInt): // as which a view has a BOOLEAN
		return strconv.FormatBool(truth), nil
	case f.Type.IsNumber(), f.Type.Kind == catalog.Bit, f.Type.Kind == catalog.Year:
		return matching(plainNumber, "numbers such as 1234.50", trimmed)
	case f.Type.IsBytes():
		return matching(plainBytes, "bytes such as 0x1F00", trimmed)
	case f.Type.Kind == catalog.Time:
		return matching(plainTime, "times such as 14:00:00", "CAST("+script.Text(trimmed)+" AS TIME(6))")
	case f.Type.Kind == catalog.JSON:
		return "CAST(" + script.Text(value) + " AS JSON)", nil
	case f.Type.Kind == catalog.Boolean:
		return "", Invalid("value", "the field %s is true or false, and never %q", f.Name, value)
	case f.Type.IsTime() && !spells(time.DateOnly, value) && !spells(time.DateTime, value):
		return "", Invalid("value", "the field %s holds dates such as 2025-06-30 or 2025-06-30 14:00:00, and %q is not one", f.Name, value)
	}
	return script.Text(value), nil
}

// A Selection is some rows of a table, a view or a dataset.
type Selection struct {
	From   catalog.Name
	Fields []catalog.Field
	// Stored says that the rows have a WPA_RowID, which those of a view lack.
	Stored bool
	// Conditions must all hold. Each is from Condition.
	Conditions []string
	// SortBy may be empty.
	SortBy     string
	Descending bool
}

func (s Selection) condition() string {
	if len(s.Conditions) == 0 {
		return "TRUE"
	}
	return strings.Join(s.Conditions, " AND ")
}

func (s Selection) source() string {
	if len(s.Conditions) == 0 {
		return " FROM " + Quote(s.From)
	}
	return " FROM " + Quote(s.From) + " WHERE " + s.condition()
}

func (s Selection) sorting() []string {
	switch {
	case s.SortBy == "":
		return nil
	case s.Descending:
		return []string{script.Name(s.SortBy) + " DESC"}
	}
	return []string{script.Name(s.SortBy)}
}

// String spells the selection as a person would.
func (s Selection) String() string {
	if s.SortBy == "" {
		return "SELECT *" + s.source()
	}
	return "SELECT *" + s.source() + " ORDER BY " + s.sorting()[0]
}

// Rows returns one page of a selection, in an order that leaves no ties, so that no row
// falls between two pages. Stored rows have their WPA_RowID as a last column.
func (c *Conn) Rows(ctx context.Context, s Selection, skip, limit int) (*Grid, error) {
	if !s.Stored {
		return c.viewRows(ctx, s, skip, limit)
	}
	return c.sortedPage(ctx, "SELECT *, WPA_RowID"+s.source(), append(s.sorting(), "WPA_RowID"), skip, limit)
}

// viewRows keeps to the view's own order, and settles its ties by the columns. The ties of a key that the
// view does not show cannot be settled, so that key is followed only if all the rows fit on one page.
func (c *Conn) viewRows(ctx context.Context, s Selection, skip, limit int) (*Grid, error) {
	own, err := c.viewOrder(ctx, s.From)
	if err != nil {
		return nil, err
	}
	query, order := "SELECT *"+s.source(), s.sorting()
	for _, key := range own {
		switch {
		case key.column == 0 && s.SortBy == "" && skip == 0:
			if all, err := c.page(ctx, query, 0, limit); err != nil || len(all.Cells) < limit {
				return all, err
			}
		case key.descending:
			order = append(order, fmt.Sprint(key.column, " DESC"))
		case key.column > 0:
			order = append(order, fmt.Sprint(key.column))
		}
	}
	for _, f := range s.Fields {
		order = append(order, script.Name(f.Name))
	}
	for _, f := range s.Fields {
		if f.Type.IsText() || f.Type.Kind == catalog.JSON { // whose values may be equal and look different, as a and A do
			order = append(order, "CAST("+script.Name(f.Name)+" AS CHAR) COLLATE utf8mb4_0900_bin")
		}
	}
	return c.sortedPage(ctx, query, order, skip, limit)
}

func (c *Conn) sortedPage(ctx context.Context, query string, order []string, skip, limit int) (*Grid, error) {
	return c.page(ctx, fmt.Sprintf("%s ORDER BY %s LIMIT %d OFFSET %d", query, strings.Join(order, ", "), limit, skip), 0, limit)
}

// page returns some of the rows of a result.
func (c *Conn) page(ctx context.Context, statement string, skip, limit int) (*Grid, error) {
	w := &window{gridSink: gridSink{&Grid{}, -1}, skip: skip, rows: limit, bytes: new(math.MaxInt), last: true}
	err := c.with(ctx, func(db *client.Client) error { return w.fill(ctx, db, statement) })
	if w.cut {
		c.Close()
	}
	return w.Grid, err
}

// Count counts the rows of a selection.
func (c *Conn) Count(ctx context.Context, s Selection) (int64, error) {
	return first(ctx, c, "table", "SELECT COUNT(*) AS n"+s.source(), func(r row) int64 { return r.int("n") })
}

// A Revision is a row of SHOW HISTORY: one cell that an activity has changed.
type Revision struct {
	CellChange
	Activity         int64
	At               time.Time
	User, Task, File string
}

// History returns one page of the kept changes of a selection's rows, oldest first.
func (c *Conn) History(ctx context.Context, s Selection, skip, limit int) (revisions []Revision, err error) {
	g, err := c.page(ctx, "SHOW HISTORY OF "+Quote(s.From)+" WHERE "+s.condition(), skip, limit)
	for _, cells := range g.Cells {
		r := row{g.Columns, cells}
		revisions = append(revisions, Revision{
			CellChange: readCellChange(r), Activity: r.int("activity_id"), At: r.time("changed_at"),
			User: r.text("user_name"), Task: r.text("task_name"), File: r.text("file"),
		})
	}
	return revisions, err
}
