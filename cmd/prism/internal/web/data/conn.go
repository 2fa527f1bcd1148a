// Package data is how the API and the console reach Prism: as a MySQL client
// that is logged in as the user, so that the engine decides what each may do.
// A request has a connection to itself.
package data

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/sqlfront"
	"github.com/prism/prism/sqlfront/script"
)

// settings override the server's own, which could cut a list short or leave a change uncommitted.
const settings = "SET autocommit = 1, sql_select_limit = 2147483647"

// A Conn is one user's connection, for one goroutine. It is made at its first use.
type Conn struct {
	pass   *sqlfront.Pass
	from   netip.Addr
	client *client.Client
}

// Open returns a connection for the holder of a pass.
func Open(pass *sqlfront.Pass, r *http.Request) *Conn { return &Conn{pass: pass, from: From(r)} }

// User is the name of the user.
func (c *Conn) User() string { return c.pass.User() }

func (c *Conn) with(ctx context.Context, use func(*client.Client) error) (err error) {
	if c.client == nil {
		if c.client, err = client.Attach(ctx, c.pass.Dial(c.from), c.pass.User()); err != nil {
			return classify(err)
		}
		if err := c.client.Exec(ctx, settings); err != nil {
			c.Close()
			return classify(err)
		}
	}
	return classify(use(c.client))
}

// Close ends the connection. A later statement makes another.
func (c *Conn) Close() {
	if c.client != nil {
		_ = c.client.Close(context.Background()) // which fails only with an engine of its own
		c.client = nil
	}
}

// Exec runs a statement that has no rows.
func (c *Conn) Exec(ctx context.Context, statement string) error {
	return c.with(ctx, func(db *client.Client) error { return db.Exec(ctx, statement) })
}

// Use sets the database of the names that have none.
func (c *Conn) Use(ctx context.Context, database string) error {
	return c.Exec(ctx, "USE "+script.Name(database))
}

// A Grid is the rows of a result. A nil cell is NULL.
type Grid struct {
	Columns []string
	Numeric []bool
	Cells   [][]*string
}

// Query runs a statement whose result is small.
func (c *Conn) Query(ctx context.Context, statement string) (*Grid, error) {
	g := &Grid{}
	return g, c.with(ctx, func(db *client.Client) error { return db.Query(ctx, statement, gridSink{g, -1}) })
}

// gridSink stops the result once it has limit rows.
type gridSink struct {
	*Grid
	limit int
}

func (g gridSink) Begin(columns []*sql.ColumnType) error {
	for _, c := range columns {
		kind := c.DatabaseTypeName()
		g.Columns = append(g.Columns, c.Name())
		g.Numeric = append(g.Numeric, strings.HasSuffix(kind, "INT") || kind == "DECIMAL" || kind == "DOUBLE")
	}
	return nil
}

func (g gridSink) Row(values [][]byte) error {
	if len(g.Cells) == g.limit {
		return errEnough
	}
	cells := make([]*string, len(values))
	for i, v := range values {
		if v != nil {
			cells[i] = new(string(v))
		}
	}
	g.Cells = append(g.Cells, cells)
	return nil
}

func (gridSink) End() error { return nil }

// pick keeps the first rows of a result whose numbers, from 0, are wanted, and returns those numbers too.
func (c *Conn) pick(ctx context.Context, statement string, limit int, wanted func(number int64) bool) (*Grid, []int64, error) {
	sink := &pickSink{gridSink: gridSink{&Grid{}, limit}, wanted: wanted}
	err := c.with(ctx, func(db *client.Client) error { return db.Query(ctx, statement, sink) })
	if errors.Is(err, errEnough) {
		err = nil
	}
	return sink.Grid, sink.numbers, err
}

type pickSink struct {
	gridSink
	wanted  func(number int64) bool
	numbers []int64
	next    int64
}

func (p *pickSink) Row(values [][]byte) error {
	if len(p.Cells) == p.limit {
		return errEnough
	}
	number := p.next
	p.next++
	if !p.wanted(number) {
		return nil
	}
	p.numbers = append(p.numbers, number)
	return p.gridSink.Row(values)
}

// A row gives its cells by column. NULL is the zero value.
type row struct {
	columns []string
	cells   []*string
}

func (r row) cell(column string) *string {
	if i := slices.Index(r.columns, column); i >= 0 {
		return r.cells[i]
	}
	return nil
}

func (r row) text(column string) string {
	if cell := r.cell(column); cell != nil {
		return *cell
	}
	return ""
}

func (r row) float(column string) float64 {
	n, _ := strconv.ParseFloat(r.text(column), 64)
	return n
}

func (r row) int(column string) int64 {
	if n, err := strconv.ParseInt(r.text(column), 10, 64); err == nil {
		return n
	}
	return int64(r.float(column))
}

func (r row) time(column string) time.Time {
	at, _ := time.Parse(time.DateTime, r.text(column))
	return at
}

func (r row) name(column string) catalog.Name {
	return catalog.Name{Database: r.text("database_name"), Name: r.text(column)}
}

func list[T any](ctx context.Context, c *Conn, statement string, read func(row) T) ([]T, error) {
	g, err := c.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	items := make([]T, len(g.Cells))
	for i, cells := range g.Cells {
		items[i] = read(row{g.Columns, cells})
	}
	return items, nil
}

// first reads the first row, and calls a result that has none a missing thing.
func first[T any](ctx context.Context, c *Conn, thing, statement string, read func(row) T) (item T, err error) {
	items, err := list(ctx, c, statement, read)
	if err != nil {
		return item, err
	} else if len(items) == 0 {
		return item, NotFound(thing)
	}
	return items[0], nil
}

// Quote spells a name for a statement.
func Quote(name catalog.Name) string {
	return script.Name(name.Database) + "." + script.Name(name.Name)
}

// Short spells a name for a person or a URL, without its database if that is the
// default and no dot in the name could be taken for the end of one.
func Short(name catalog.Name) string {
	if strings.EqualFold(name.Database, catalog.DefaultDatabase) && !strings.Contains(name.Name, ".") {
		return name.Name
	}
	return name.String()
}

// Named reads what Short spells.
func Named(short string) catalog.Name {
	if database, name, ok := strings.Cut(short, "."); ok {
		return catalog.Name{Database: database, Name: name}
	}
	return catalog.Name{Database: catalog.DefaultDatabase, Name: short}
}

// is spells the condition that a report's row is about a name.
func is(column string, name catalog.Name) string {
	return "LOWER(database_name) = " + script.Text(strings.ToLower(name.Database)) + " AND LOWER(" + column + ") = " + script.Text(strings.ToLower(name.Name))
}
