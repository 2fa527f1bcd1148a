//go:build trino

package trino

import (
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/duckdb"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/store/storetest"
)

func newHome(t *testing.T, path string) Home {
	t.Helper()
	local, err := duckdb.Open(t.Context(), duckdb.Config{Path: path, TempDir: t.TempDir(), Memory: 256 << 20, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, local.Close()) })
	return Home{Local: local, ID: "test", Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func newConfig() Config {
	return Config{
		URL: os.Getenv("PRISM_TRINO_URL"), Schema: "test_" + strings.ToLower(rand.Text()),
		Staging: os.Getenv("PRISM_TRINO_STAGING"), Endpoint: os.Getenv("PRISM_TRINO_S3_ENDPOINT"),
		AccessKeyID: os.Getenv("PRISM_TRINO_S3_ACCESS_KEY_ID"), SecretAccessKey: os.Getenv("PRISM_TRINO_S3_SECRET_ACCESS_KEY"),
	}
}

func open(t *testing.T, home Home, config Config) *Store {
	t.Helper()
	s, err := Open(t.Context(), home, config)
	require.NoError(t, err)
	s.grace = 0
	t.Cleanup(func() { s.disconnect() })
	return s
}

func create(t *testing.T) *Store {
	t.Helper()
	home, config := newHome(t, filepath.Join(t.TempDir(), "test.duckdb")), newConfig()
	require.NoError(t, Move(t.Context(), home, config, nil))
	return open(t, home, config)
}

func (s *Store) ask(t *testing.T, sql string) []string {
	t.Helper()
	rows, err := s.client.texts(t.Context(), sql)
	require.NoError(t, err)
	return slices.Concat(rows...)
}

// contents lists the tables in both catalogs, and the staged files.
func (s *Store) contents(t *testing.T) []string {
	t.Helper()
	s.chores.running.Wait()
	all := slices.Concat(s.ask(t, "SHOW TABLES FROM iceberg."+s.Schema), s.ask(t, "SHOW TABLES FROM hive."+s.Schema))
	files, err := s.bucket.client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &s.bucket.name, Prefix: &s.bucket.prefix})
	require.NoError(t, err)
	for _, f := range files.Contents {
		all = append(all, *f.Key)
	}
	return all
}

func TestConformance(t *testing.T) {
	s := create(t)
	storetest.Run(t, s)
	for _, name := range s.contents(t) {
		assert.Regexp(t, `^(prism_owner|t1(0[1-9]|1[0-2])_0)$`, name)
	}
}

// The transaction that is left open stands for a process that was killed
// between Iceberg's commit and its own.
func TestAStartTakesBackWhatWasNotConfirmed(t *testing.T) {
	dead := create(t)
	f := storetest.New(t, dead, 0)
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 1, 1) })
	tx, other := f.Begin(), f.Rows
	other.Generation++
	require.NoError(t, f.Insert(tx, 2, 1))
	require.NoError(t, tx.Create(t.Context(), other, (&head{Columns: []column{{Name: "n", Type: storetest.N.Type}}}).refs()))
	assert.Equal(t, []string{"2"}, dead.ask(t, "SELECT count(*) FROM "+dead.table("t100_0")))
	assert.Equal(t, []string{"1"}, f.Committed())

	s := open(t, dead.Home, dead.Config)
	assert.Equal(t, []string{"1"}, s.ask(t, "SELECT n FROM "+s.table("t100_0")))
	assert.Equal(t, []string{ownerTable, "t100_0"}, s.contents(t))
}

func TestAnotherWritersSnapshotIsNeverConfirmed(t *testing.T) {
	s := create(t)
	f, intrusion := storetest.New(t, s, 0), "INSERT INTO "+s.table("t100_0")+" VALUES 9"
	tx := f.Begin()
	require.NoError(t, f.Insert(tx, 1, 1))
	s.ask(t, intrusion)
	require.NoError(t, f.Insert(tx, 2, 1))
	require.ErrorIs(t, tx.Commit(t.Context()), catalog.Conflict)

	s.ask(t, intrusion)
	assert.Empty(t, f.Committed())
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 3, 1) })
	assert.Equal(t, []string{"3"}, f.Committed())
}

func TestTidyExpiresSnapshotsThatNoneReads(t *testing.T) {
	s := create(t)
	f := storetest.New(t, s, 0)
	tidy := func() (changed bool, snapshots int) {
		f.Commit(func(tx store.Tx) (err error) {
			changed, err = tx.Tidy(t.Context(), f.Rows)
			return err
		})
		return changed, len(s.ask(t, "SELECT snapshot_id FROM "+s.table("t100_0$snapshots")))
	}
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 1, 1) })
	early := f.Begin()
	f.Read(early)
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 2, 1) })
	_, snapshots := tidy()
	assert.Equal(t, 3, snapshots)
	assert.Equal(t, []string{"1"}, f.Read(early))

	early.Rollback()
	_, snapshots = tidy()
	assert.Equal(t, 1, snapshots)
	changed, _ := tidy()
	assert.False(t, changed)
	assert.Equal(t, []string{"1", "2"}, f.Committed())
}

func TestASchemaHasOneDirectory(t *testing.T) {
	path, config := filepath.Join(t.TempDir(), "test.duckdb"), newConfig()
	home := newHome(t, path)
	require.NoError(t, Move(t.Context(), home, config, nil))
	require.NoError(t, home.Local.Checkpoint(t.Context()))
	earlier, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path+".copy", earlier, 0o600))
	open(t, home, config)

	_, err = Open(t.Context(), newHome(t, path+".copy"), config)
	require.ErrorContains(t, err, "later copy")
	require.ErrorContains(t, Move(t.Context(), newHome(t, path+".other"), config, nil), "already has tables")
	config.Schema = "other"
	_, err = Open(t.Context(), home, config)
	require.ErrorContains(t, err, "keeps its rows in iceberg.test_")
}
