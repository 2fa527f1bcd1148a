package main

import (
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/prism/prism/engine"
)

func addStoreFlags(f *pflag.FlagSet, config *engine.Config) {
	trino := &config.Trino
	// Secrets are no flags, since other users can list a process's.
	trino.Password, trino.SecretAccessKey = os.Getenv("PRISM_TRINO_PASSWORD"), os.Getenv("PRISM_TRINO_S3_SECRET_ACCESS_KEY")
	f.StringVar((*string)(&config.Store), "store", "", "where a new data directory keeps its rows: duckdb (the default) or trino")
	f.StringVar(&trino.URL, "trino-url", "", "Trino's coordinator; the password is PRISM_TRINO_PASSWORD")
	f.StringVar(&trino.User, "trino-user", "", "the user to be there (default prism)")
	f.StringVar(&trino.Authority, "trino-ca", "", "a file of certificates that vouch for Trino's")
	f.StringVar(&trino.Catalog, "trino-catalog", "", "the Iceberg catalog for rows (default iceberg)")
	f.StringVar(&trino.Schema, "trino-schema", "", "a schema for this data directory alone (default prism)")
	f.StringVar(&trino.Staging, "trino-staging", "", "where to stage files, as s3://bucket/prefix")
	f.StringVar(&trino.StagingCatalog, "trino-staging-catalog", "", "the Hive catalog that reads them (default hive)")
	f.StringVar(&trino.Endpoint, "trino-s3-endpoint", "", "the address of that S3, if it is not Amazon's")
	f.StringVar(&trino.Region, "trino-s3-region", "", "its region (default us-east-1)")
	f.StringVar(&trino.AccessKeyID, "trino-s3-access-key-id", "", "its access key; the secret is PRISM_TRINO_S3_SECRET_ACCESS_KEY")
}

// hideStoreFlags is for the commands that seldom need them, since a directory remembers its store.
func hideStoreFlags(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Name == "store" || strings.HasPrefix(f.Name, "trino-") })
}

func newMove() *cobra.Command {
	var config engine.Config
	c := &cobra.Command{
		Use:   "move --trino-url URL …",
		Short: "Move the rows of a data directory to Trino",
		Long: "Move the rows of a data directory from DuckDB to Iceberg tables in Trino, old versions too.\n" +
			"Stop its server first. After a failure the directory is as it was.",
		Args: cobra.NoArgs,
		RunE: working(func(c *cobra.Command, _ []string) error {
			if _, err := os.Stat(config.Dir); err != nil {
				return fmt.Errorf("there is nothing to move: %w", err)
			}
			config.Log = slog.New(slog.NewTextHandler(c.ErrOrStderr(), nil))
			return engine.MoveToTrino(c.Context(), config)
		}),
	}
	addEngineFlags(c, &config)
	return c
}
