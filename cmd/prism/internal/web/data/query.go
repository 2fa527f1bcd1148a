package data

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/sqlfront/script"
)

const (
	maxShownRows = 1000
	// maxShownBytes bounds all the results of one script, and so its page.
	maxShownBytes = 8 << 20
	// cellBytes is about what a page spends on a cell, beside its text.
	cellBytes = 24
)

// A window keeps a part of a result whose size is not known.
type window struct {
	gridSink
	skip, rows int
	bytes      *int // that are left, of a budget which windows may share
	// last says that the connection is not needed afterwards, so that hanging up can spare the rest.
	last bool
	// cut says that the result has more rows.
	cut    bool
	hangUp func()
}

func (w *window) fill(ctx context.Context, db *client.Client, statement string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.hangUp = cancel
	err := db.Query(ctx, statement, client.AsText(w))
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (w *window) Row(values [][]byte) error {
	if w.skip > 0 {
		w.skip--
		return nil
	}
	size := 0
	for _, value := range values {
		size += cellBytes + len(value)
	}
	w.cut = w.cut || len(w.Cells) == w.rows || size > *w.bytes
	switch {
	case w.cut && w.last:
		w.hangUp()
		return errEnough
	case w.cut:
		return nil
	}
	*w.bytes -= size
	return w.gridSink.Row(values)
}

// An Answer is the outcome of one statement that a user has typed.
type Answer struct {
	script.Statement
	// Rows is nil if the statement gives none. Cut says that it gave more.
	Rows *Grid
	Cut  bool
	// Affected is nil unless it is an INSERT or its like.
	Affected *int64
	Warnings []string
	Took     time.Duration
	// Failure is the server's own message.
	Failure string
}

// Run runs statements in turn, until one fails, and then ends the connection. When ctx ends it
// kills the one that is under way and waits for its answer, which tells whether that had been done.
func (c *Conn) Run(ctx context.Context, statements []script.Statement) (answers []Answer, err error) {
	defer c.Close()
	patient, release, err := c.killing(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	budget := maxShownBytes
	for i, s := range statements {
		if ctx.Err() != nil {
			break
		}
		w := &window{gridSink: gridSink{&Grid{}, -1}, rows: maxShownRows, bytes: &budget, last: i == len(statements)-1}
		answer := c.answer(patient, s, w)
		if answer.Failure != "" {
			return append(answers, answer), nil
		}
		hungUp, watched := w.cut && w.last, !w.last && looksBack.MatchString(statements[i+1].Text)
		if !hungUp && !watched && !s.Begins("SHOW WARNINGS") {
			answer.Warnings, _ = c.Warnings(patient) // the statement is done, even if a kill now spoils this one
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// looksBack matches a statement that may ask about the one before it, so that no other may come between them.
var looksBack = regexp.MustCompile(`(?i)\b(ROW_COUNT|FOUND_ROWS)\s*\(`)

func (c *Conn) answer(ctx context.Context, s script.Statement, w *window) Answer {
	a, start := Answer{Statement: s}, time.Now()
	var err error
	if slices.ContainsFunc([]string{"INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE"}, s.Begins) {
		a.Affected = new(int64)
		*a.Affected, err = c.client.Change(ctx, s.Text)
	} else {
		err = w.fill(ctx, c.client, s.Text)
	}
	a.Took = time.Since(start)
	if err != nil {
		return Answer{Statement: s, Took: a.Took, Failure: failureOf(err)}
	}
	if len(w.Columns) > 0 {
		a.Rows, a.Cut = w.Grid, w.cut
	}
	return a
}

func failureOf(err error) string {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return fmt.Sprintf("%s (error %d)", refusal.Message, refusal.Number)
	}
	return "the connection ended before the answer came; Activities lists any change that was made"
}

// Warnings returns those of the last statement.
func (c *Conn) Warnings(ctx context.Context) ([]string, error) {
	return list(ctx, c, "SHOW WARNINGS", func(r row) string { return r.text("Message") })
}

// killing has the connection's statements killed from when ctx ends until release is called.
// They are to run in the context that it returns, which ends only if they cannot be killed.
func (c *Conn) killing(ctx context.Context) (patient context.Context, release func(), err error) {
	id, err := first(ctx, c, "connection", "SELECT CONNECTION_ID() AS id", func(r row) int64 { return r.int("id") })
	if err != nil {
		return nil, nil, err
	}
	patient, end := context.WithCancel(context.WithoutCancel(ctx))
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(killed)
		defer end()
		other := &Conn{pass: c.pass, from: c.from}
		defer other.Close()
		// A kill that comes just before its statement is lost, so it is repeated.
		for other.Exec(patient, fmt.Sprint("KILL QUERY ", id)) == nil {
			select {
			case <-patient.Done():
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	return patient, func() {
		end()
		if !spare() {
			<-killed
		}
	}, nil
}
