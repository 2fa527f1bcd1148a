package schema

import (
	"io"
	"iter"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// A Report is the columns in which things of one kind are shown.
type Report[T any] []Column[T]

// A Column shows one fact about a thing.
type Column[T any] struct {
	name  string
	typ   sql.Type
	value func(T) any
}

func column[T, V any](name string, typ sql.Type, value func(T) (V, bool)) Column[T] {
	return Column[T]{name, typ, func(item T) any {
		if v, ok := value(item); ok {
			return v
		}
		return nil
	}}
}

// Optional is a column of text that may be NULL.
func Optional[T any](name string, value func(T) *string) Column[T] {
	return column(name, types.CreateLongText(sqltype.Collation), func(item T) (string, bool) {
		if v := value(item); v != nil {
			return *v, true
		}
		return "", false
	})
}

// Text is a column that is NULL where it would be empty.
func Text[T any](name string, value func(T) string) Column[T] {
	return Optional(name, func(item T) *string {
		if v := value(item); v != "" {
			return &v
		}
		return nil
	})
}

// Int is a column of BIGINT.
func Int[T any](name string, value func(T) int64) Column[T] {
	return column(name, types.Int64, func(item T) (int64, bool) { return value(item), true })
}

func id[T any](name string, value func(T) int64) Column[T] {
	return column(name, types.Int64, func(item T) (int64, bool) { return value(item), value(item) != 0 })
}

func boolean[T any](name string, value func(T) bool) Column[T] {
	return column(name, types.Boolean, func(item T) (int8, bool) {
		if value(item) {
			return 1, true
		}
		return 0, true
	})
}

func instant[T any](name string, value func(T) time.Time) Column[T] {
	return column(name, sqltype.Of(catalog.Type{Kind: catalog.DateTime, Scale: 6}), func(item T) (time.Time, bool) {
		at := value(item)
		return at, !at.IsZero()
	})
}

// Schema returns the report's columns, as those of a table.
func (r Report[T]) Schema(database, table string) (schema sql.Schema) {
	for _, c := range r {
		schema = append(schema, &sql.Column{Name: c.name, Type: c.typ, Source: table, DatabaseSource: database, Nullable: true})
	}
	return schema
}

// Rows shows things. Closing the result calls done, unless that is nil.
func (r Report[T]) Rows(items iter.Seq2[T, error], done func()) sql.RowIter {
	next, stop := iter.Pull2(items)
	return &reportRows[T]{r, next, stop, done}
}

// Each yields a slice's items for Rows.
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

type reportRows[T any] struct {
	report     Report[T]
	next       func() (T, error, bool)
	stop, done func()
}

func (r *reportRows[T]) Next(*sql.Context) (sql.Row, error) {
	item, err, ok := r.next()
	if !ok {
		return nil, io.EOF
	} else if err != nil {
		return nil, sqlerr.Of(err)
	}
	row := make(sql.Row, len(r.report))
	for i, c := range r.report {
		row[i] = c.value(item)
	}
	return row, nil
}

func (r *reportRows[T]) Close(*sql.Context) error {
	if r.stop(); r.done != nil {
		r.done()
	}
	return nil
}
