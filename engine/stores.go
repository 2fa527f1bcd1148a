package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/duckdb"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/trino"
	"github.com/prism/prism/engine/internal/upkeep"
)

// A Store is a kind of place for rows.
type Store string

// The stores.
const (
	InDuckDB Store = "duckdb"
	InTrino  Store = "trino"
)

// Trino says how to reach rows that are InTrino. What is left empty is as the
// directory remembers it, which it does for all but the two secrets.
type Trino struct {
	URL, User, Password string
	Authority           string // a file of certificates in PEM that vouch for Trino's

	Catalog        string // an Iceberg one
	StagingCatalog string // a Hive one
	Schema         string // in both, and for this directory alone

	Staging                      string // s3://bucket/prefix
	Endpoint, Region             string
	AccessKeyID, SecretAccessKey string
}

// MoveToTrino takes all the rows of a data directory from DuckDB to Trino, old
// versions too. After a failure the directory is as it was.
func MoveToTrino(ctx context.Context, config Config) error {
	config.Store = InTrino
	e, err := open(ctx, config, true)
	if err != nil {
		return err
	}
	return e.Close()
}

// openStore reads the definitions, and joins Trino to DuckDB if the rows are there or are to be.
func (e *Engine) openStore(ctx context.Context, local *duckdb.Store, config Config, move bool) (err error) {
	if e.db.State, err = state.Open(ctx, local, e.db.Now); err != nil {
		return err
	}
	if err := e.db.Dir.CheckCommits(e.db.State.LastCommit()); err != nil {
		local.Abandon() // so that the right log still fits the file
		return err
	}
	if err := upkeep.Upgrade(ctx, e.db); err != nil {
		return fmt.Errorf("cannot upgrade the data directory: %w", err)
	}
	inTrino, err := trino.Holds(ctx, local)
	switch {
	case err != nil:
		return err
	case config.Store != "" && config.Store != InDuckDB && config.Store != InTrino:
		return catalog.Invalid.Errorf("--store is duckdb or trino, and not %q", config.Store)
	case !inTrino && config.Store != InTrino:
		if config.Store == "" && config.Trino.URL != "" {
			e.db.Log.Warn("--trino-url counts only with --store trino; the rows are in DuckDB")
		}
		return nil
	case inTrino && config.Store == InDuckDB:
		return catalog.WrongState.Errorf("this data directory keeps its rows in Trino; a backup of it restores as one that keeps them in DuckDB")
	case !inTrino && !move && len(e.db.State.Latest().StoredTables()) > 0:
		return catalog.WrongState.Errorf("this data directory keeps its rows in DuckDB; `prism move` takes them to Trino")
	}
	if !inTrino {
		if err := e.db.Dir.MakeKey(); err != nil {
			return err
		}
	}
	key, err := e.db.Dir.Key()
	if err != nil {
		return err
	}
	home := trino.Home{Local: local, ID: fmt.Sprintf("%.8x", sha256.Sum256(key)), Log: e.db.Log}
	if !inTrino {
		if err := trino.Move(ctx, home, trino.Config(config.Trino), e.allRows()); err != nil {
			return err
		}
	}
	both, err := trino.Open(ctx, home, trino.Config(config.Trino))
	if err != nil {
		return err
	}
	e.store = both
	e.db.Keys.LeastRows = math.MaxInt64 // one more query of Trino takes longer than any scan that it spares
	e.db.State, err = state.Open(ctx, both, e.db.Now)
	return err
}

func (e *Engine) allRows() map[query.Rows][]query.Ref {
	all, definitions := map[query.Rows][]query.Ref{}, e.db.State.Latest()
	for _, table := range definitions.StoredTables() {
		for _, rows := range definitions.StorageOf(table).All() {
			all[rows] = apply.Columns(table, rows)
		}
	}
	for _, held := range definitions.Holds {
		maps.Copy(all, apply.Kept{Hold: held}.All())
	}
	return all
}
