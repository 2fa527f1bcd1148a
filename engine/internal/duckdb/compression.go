package duckdb

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

// DuckDB compresses text with a dictionary, all of which it must unpack to read one row. For
// short texts that seldom repeat, such as codes and names, that saves about half of their room. It also takes
// an eighth of a load's time, and most of the time of reading a few rows, so they are stored as they are.
const (
	uncompressed = " USING COMPRESSION uncompressed"
	// shortValue is the most bytes that such texts have on average, and manyValues the fewest that they take.
	shortValue = 24
	manyValues = 10_000
)

// variedTexts names the columns in which a sample has short texts that seldom repeat.
func variedTexts(columns []query.Ref, sample batch.Batch) (names []string) {
	for c := range sample {
		if v := &sample[c]; batch.LayoutOf(v.Type) == batch.Texts && isVaried(v) {
			names = append(names, columns[c].Name)
		}
	}
	return names
}

func isVaried(v *batch.Vector) bool {
	seen, count := map[string]bool{}, 0
	for row, null := range v.Nulls {
		if null {
			continue
		}
		count++
		if text := v.Text(row); !seen[string(text)] {
			seen[string(text)] = true
		}
	}
	// Of n draws from d values, about n²/2d are repeats.
	repeats := count - len(seen)
	return len(v.Bytes) <= shortValue*count && 2*repeats < count && count*count >= 2*manyValues*(repeats+1)
}

// suit makes an empty table anew, so that it does not compress the varied texts that it is about to get.
func (t *tx) suit(ctx context.Context, rows query.Rows) error {
	if len(t.varied) == 0 || rows.Table < store.FirstTable {
		return nil
	}
	if filled, err := store.Int(ctx, t, query.Int(1), rows, nil); err != nil || filled > 0 {
		return err
	}
	columns, err := t.definition(ctx, rows)
	if err != nil {
		return err
	}
	suited := plainText.ReplaceAllStringFunc(columns, func(column string) string {
		if name, _, _ := strings.Cut(column, " "); slices.Contains(t.varied, name) {
			return strings.Replace(column, "VARCHAR", "VARCHAR"+uncompressed, 1)
		}
		return column
	})
	if suited == columns {
		return nil
	}
	return t.reshape(ctx, "CREATE OR REPLACE TABLE %s %s", standard.Rows(rows), suited)
}

// plainText matches a column of text, within a definition, of which no more is said.
var plainText = regexp.MustCompile(`\w+ VARCHAR[,)]`)

// definition returns the columns of a table, in brackets, as DuckDB spells them.
func (t *tx) definition(ctx context.Context, rows query.Rows) (string, error) {
	name := standard.Rows(rows)
	found, err := t.texts(ctx, "SELECT sql FROM duckdb_tables() WHERE database_name = current_database() AND table_name = '"+name+"'")
	if err != nil {
		return "", err
	}
	if len(found) != 1 {
		return "", catalog.StoreFailed.Errorf("the store has no table %s", name)
	}
	return strings.TrimPrefix(found[0], "CREATE TABLE "+name), nil
}
