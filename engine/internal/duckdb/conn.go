package duckdb

import (
	"context"
	"strings"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
)

// A connection keeps some statements, since parsing one costs more than
// running it on a few rows. DuckDB plans anew each time those that read a table, and for
// good those from before any table was made or changed, so that drops them all.
const (
	maxPrepared     = 64
	maxPreparedSize = 16 << 10
)

// A conn is a connection, which runs one statement at a time.
type conn struct {
	handle   duck.Connection
	prepared map[string]duck.PreparedStatement
	reshapes int64 // the store's, when prepared was last emptied for them
	opening  int   // the store's, when it was made
	fatal    error // a failure that has invalidated the whole database
	full     error // a failure for want of room on the disk
}

func connect(db duck.Database) (*conn, error) {
	c := &conn{prepared: map[string]duck.PreparedStatement{}}
	if duck.Connect(db, &c.handle) == duck.StateError {
		return nil, catalog.StoreFailed.Errorf("cannot connect to DuckDB")
	}
	return c, nil
}

func (c *conn) close() {
	c.forget()
	duck.Disconnect(&c.handle)
}

func (c *conn) forget() {
	for _, statement := range c.prepared {
		duck.DestroyPrepare(&statement)
	}
	clear(c.prepared)
}

// snapshot fixes what a new transaction sees. DuckDB does so when it first
// looks for a table, which takes far less than any statement.
func (c *conn) snapshot() {
	var none duck.TableDescription
	duck.TableDescriptionCreate(c.handle, "main", "none", &none)
	duck.TableDescriptionDestroy(&none)
}

// exec runs a statement, and returns how many rows it wrote.
func (c *conn) exec(ctx context.Context, sql string, args ...string) (int64, error) {
	result, err := c.run(ctx, duck.ExecutePrepared, sql, args)
	if err != nil {
		return 0, err
	}
	defer duck.DestroyResult(result)
	if duck.ColumnCount(result) != 1 || duck.ColumnType(result, 0) != duck.TypeBigInt {
		return 0, nil
	}
	chunk := duck.FetchChunk(*result)
	if chunk.Ptr == nil {
		return 0, nil
	}
	defer duck.DestroyDataChunk(&chunk)
	return values[int64](duck.DataChunkGetVector(chunk, 0), 1)[0], nil
}

func (c *conn) run(ctx context.Context, execute func(duck.PreparedStatement, *duck.Result) duck.State, sql string, args []string) (*duck.Result, error) {
	defer c.watch(ctx)()
	statement, known := c.prepared[sql]
	if !known {
		if len(c.prepared) == maxPrepared {
			c.forget()
		}
		failed := duck.Prepare(c.handle, sql, &statement) == duck.StateError
		// A view of a feed is never made twice.
		if failed || len(sql) > maxPreparedSize || strings.HasPrefix(sql, "CREATE TEMP VIEW") {
			defer duck.DestroyPrepare(&statement)
		} else {
			c.prepared[sql] = statement
		}
		if failed {
			return nil, c.failure(ctx, duck.PrepareError(statement))
		}
	}
	for i, arg := range args {
		if duck.BindVarcharLength(statement, duck.IdxT(i+1), arg, duck.IdxT(len(arg))) == duck.StateError {
			return nil, catalog.BadValue.Errorf("%.60q is not UTF-8 text", arg)
		}
	}
	result := new(duck.Result)
	if execute(statement, result) == duck.StateError {
		defer duck.DestroyResult(result)
		return nil, c.failure(ctx, duck.ResultError(result))
	}
	return result, nil
}

// watch interrupts the connection once ctx ends, until stop is called. It
// repeats itself, since DuckDB forgets an interrupt when a statement starts.
func (c *conn) watch(ctx context.Context) (stop func()) {
	stopped, finished := make(chan struct{}), make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(finished)
		for {
			duck.Interrupt(c.handle)
			select {
			case <-stopped:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	return func() {
		if !unwatch() {
			close(stopped)
			<-finished
		}
	}
}
