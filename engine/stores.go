package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/duckdb"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/trino"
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
	if e.db, err = state.Open(ctx, local, e.now); err != nil {
		return err
	}
	inTrino, err := trino.Holds(ctx, local)
	switch {
	case err != nil:
		return err
	case config.Store != "" && config.Store != InDuckDB && config.Store != InTrino:
		return fmt.Errorf("--store is duckdb or trino, and not %q", config.Store)
	case !inTrino && config.Store != InTrino:
		if config.Store == "" && config.Trino.URL != "" {
			e.log.Warn("--trino-url counts only with --store trino; the rows are in DuckDB")
		}
		return nil
	case inTrino && config.Store == InDuckDB:
		return errors.New("this data directory keeps its rows in Trino; a backup of it restores as one that keeps them in DuckDB")
	case !inTrino && !move && len(e.db.Latest().Tables) > 0:
		return errors.New("this data directory keeps its rows in DuckDB; `prism move` takes them to Trino")
	}
	key, err := e.dir.Key()
	if err != nil {
		return err
	}
	home := trino.Home{Local: local, ID: fmt.Sprintf("%.8x", sha256.Sum256(key)), Log: e.log}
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
	e.db, err = state.Open(ctx, both, e.now)
	return err
}

func (e *Engine) allRows() map[query.Rows][]query.Ref {
	all, view := map[query.Rows][]query.Ref{}, e.db.Latest()
	for _, table := range view.Tables {
		for _, rows := range view.Storage[state.IDKey(table.ID)].All() {
			all[rows] = apply.Columns(table, rows)
		}
	}
	return all
}

// TrinoQuery returns the SQL by which Trino's own users read a table as the
// transaction sees it, under its fields' names.
func (t *Tx) TrinoQuery(ctx context.Context, name catalog.Name) (string, error) {
	table, err := t.Table(ctx, name)
	if err == nil {
		err = t.require(catalog.MaySelect, table)
	}
	if err != nil {
		return "", err
	}
	s := &query.Select{From: t.Rows(table)}
	for _, f := range table.Fields {
		s.Columns = append(s.Columns, query.Column{Name: f.Name, Expr: query.FieldRef("", f)})
	}
	return trino.Spell(ctx, t.state.Rows, s)
}
