//go:build trino

package trino

import (
	"bytes"
	"compress/flate"
	"io"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/store/storetest"
)

// holders lists the files under an s3:// directory that hold a text. Parquet has a column's least
// and greatest values uncompressed, and Iceberg's manifests have them in blocks of DEFLATE.
func (s *Store) holders(t *testing.T, dir, text string) (names []string) {
	t.Helper()
	_, place, _ := strings.Cut(dir, "://")
	bucket, prefix, _ := strings.Cut(place, "/")
	files, err := s.bucket.client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix})
	require.NoError(t, err)
	for _, f := range files.Contents {
		object, err := s.bucket.client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: f.Key})
		require.NoError(t, err)
		data, err := io.ReadAll(object.Body)
		require.NoError(t, err)
		require.NoError(t, object.Body.Close())
		found := bytes.Contains(data, []byte(text))
		for start := 0; !found && start < len(data) && path.Ext(*f.Key) == ".avro"; start++ {
			block, _ := io.ReadAll(flate.NewReader(bytes.NewReader(data[start:]))) // most offsets start none
			found = bytes.Contains(block, []byte(text))
		}
		if found {
			names = append(names, *f.Key)
		}
	}
	return names
}

func TestNoFileHoldsADeletedRowAfterRewriteAndTidy(t *testing.T) {
	s := create(t)
	s.grace = time.Hour
	f, name := storetest.New(t, s, 0), query.Ref{Name: "name", Type: headName.Type}
	rows := query.Rows{Table: f.Rows.Table, Generation: 1}
	person := func(n int64, spelled string) *query.Select {
		return &query.Select{Columns: []query.Column{{Name: storetest.N.Name, Expr: query.Int(n)}, {Name: name.Name, Expr: text(spelled)}}}
	}
	f.Commit(func(tx store.Tx) error {
		require.NoError(t, tx.Create(t.Context(), rows, []query.Ref{storetest.N, name}))
		_, err := tx.Insert(t.Context(), rows, &query.Select{Columns: query.Pick(storetest.N, name), From: query.Union{person(1, "Anastasia"), person(2, "Zebulon")}})
		return err
	})
	file := s.ask(t, "SELECT file_path FROM "+s.table("t100_1$files"))[0]
	dir, _, _ := strings.Cut(file, "/data/")
	before := strings.Join(s.holders(t, dir, "Zebulon"), " ")
	require.Contains(t, before, ".parquet")
	require.Contains(t, before, ".avro")

	f.Commit(func(tx store.Tx) error {
		_, err := tx.Delete(t.Context(), rows, name.Name, &query.Select{Columns: person(2, "Zebulon").Columns[1:]})
		return err
	})
	f.Commit(func(tx store.Tx) error { return tx.Rewrite(t.Context(), rows) })
	f.Commit(func(tx store.Tx) error {
		_, err := tx.Tidy(t.Context(), rows)
		return err
	})
	assert.Empty(t, s.holders(t, dir, "Zebulon"))
	assert.NotEmpty(t, s.holders(t, dir, "Anastasia"))
	assert.Equal(t, []string{"Anastasia"}, s.ask(t, "SELECT name FROM "+s.table("t100_1")))
}
