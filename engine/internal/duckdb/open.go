package duckdb

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
)

// storageVersion is pinned so that a newer DuckDB does not change the data format.
const storageVersion = "v1.5.0"

// open opens the file, for the first time or after shut.
func (s *Store) open(ctx context.Context) error {
	if err := s.finishReplacing(); err != nil {
		return catalog.StoreFailed.Default(err)
	}
	s.openings++
	var config duck.Config
	if duck.CreateConfig(&config) == duck.StateError {
		return catalog.StoreFailed.Errorf("cannot configure DuckDB")
	}
	defer duck.DestroyConfig(&config)
	for name, value := range s.settings() {
		if duck.SetConfig(config, name, value) == duck.StateError {
			return catalog.StoreFailed.Errorf("DuckDB refuses %s = %s", name, value)
		}
	}
	var problem string
	if duck.OpenExt(s.config.Path, &s.db, config, &problem) == duck.StateError {
		return openFailure(s.config.Path, problem)
	}
	c, err := connect(s.db)
	if err != nil {
		duck.Close(&s.db)
		return err
	}
	s.idle = []*conn{c}
	if err := errors.Join(registerFeed(c), registerSift(c), registerVisit(c), registerCollations(c), registerDocuments(c), lockDown(ctx, c, s.config.TempDir)); err != nil {
		s.shut()
		return err
	}
	s.broken = false
	return nil
}

func (s *Store) settings() map[string]string {
	settings := map[string]string{
		"memory_limit": fmt.Sprint(s.config.Memory, "B"),
		// An earlier opening may still be spilling, under the same names.
		"temp_directory":                filepath.Join(s.config.TempDir, fmt.Sprint("store", s.openings)),
		"storage_compatibility_version": storageVersion,
		"autoinstall_known_extensions":  "false",
		"autoload_known_extensions":     "false",
		"allocator_background_threads":  "true",
	}
	if s.Full() != nil {
		settings["checkpoint_threshold"] = "1000TB"
	}
	return settings
}

// lockDown keeps DuckDB from every file but its own, whatever SQL it is given.
func lockDown(ctx context.Context, c *conn, tempDir string) error {
	for _, sql := range []string{
		// The last reader of a replaced file would otherwise remove the new file's log, which has the same name.
		"PRAGMA disable_checkpoint_on_shutdown",
		"SET allowed_directories = [" + quoteText(tempDir) + "]",
		"SET enable_external_access = false",
		"SET allowed_configs = ['preserve_insertion_order', 'checkpoint_threshold', 'max_vacuum_tasks', 'memory_limit']",
		"SET lock_configuration = true",
	} {
		if _, err := c.exec(context.WithoutCancel(ctx), sql); err != nil {
			return err
		}
	}
	return nil
}

// quoteText spells one of the data directory's paths, for the statements that take no parameter.
func quoteText(path string) string { return "'" + strings.ReplaceAll(path, "'", "''") + "'" }
