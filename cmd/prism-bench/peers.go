package main

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/prism/prism/sqlfront/script"
)

// A peer is a database with an empty table of orders. It reads files from
// disk, refuses duplicate keys, and commits durably.
type peer struct {
	*sql.DB
	load, upsert func(file string) []string
	server       *server // nil for DuckDB, which runs in this process
	stop         func() error
}

// A contender starts a peer in a directory that has its files.
type contender struct {
	name  string
	start func(context.Context, config, workload) (peer, error)
}

func prismPeer(ctx context.Context, c config, w workload) (peer, error) {
	s, err := startServer(ctx, c)
	if err != nil {
		return peer{}, err
	}
	run := func(operation string) func(string) []string {
		return func(file string) []string {
			return []string{"RUN DATA CHANGE " + operation + " INTO orders SOURCE FILE " + script.Text(file) + " MAX ERRORS 2 PERCENT"}
		}
	}
	stop := func() error { return errors.Join(s.stop(), os.RemoveAll(filepath.Join(c.dir, "prism"))) }
	return peer{s.DB, run("INSERT"), run("UPSERT"), s, stop}.create(ctx, w)
}

func (p peer) create(ctx context.Context, w workload, more ...string) (peer, error) {
	definition, _ := w.fields()
	if err := step(ctx, p.DB, append([]string{"CREATE TABLE orders (" + definition + ")"}, more...)...)(); err != nil {
		return p, errors.Join(err, p.stop())
	}
	return p, nil
}

// openDuckDB opens a new database file, with one connection.
func openDuckDB(path string) (*sql.DB, error) {
	connector, err := duckdb.NewConnector(path, nil)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	return db, nil
}

func quotePath(elements ...string) string {
	return "'" + strings.ReplaceAll(filepath.Join(elements...), "'", "''") + "'"
}

func duckDBPeer(ctx context.Context, c config, w workload) (peer, error) {
	return copyingPeer(ctx, c, w, ", store_rejects true")
}

// barePeer checks no key, and stops at a bad row.
func barePeer(ctx context.Context, c config, w workload) (peer, error) {
	return copyingPeer(ctx, c, w, "", "CREATE OR REPLACE TABLE orders AS FROM changes")
}

func copyingPeer(ctx context.Context, c config, w workload, options string, more ...string) (peer, error) {
	path := filepath.Join(c.dir, "peer.duckdb")
	db, err := openDuckDB(path)
	if err != nil {
		return peer{}, err
	}
	copyInto := func(table, file string) string {
		return "COPY " + table + " FROM " + quotePath(c.dir, file) + " (HEADER" + options + ")"
	}
	return peer{
		DB:     db,
		load:   func(file string) []string { return []string{copyInto("orders", file)} },
		upsert: func(file string) []string { return []string{copyInto("changes", file), w.merge()} },
		stop:   func() error { return errors.Join(db.Close(), os.Remove(path)) },
	}.create(ctx, w, append([]string{"CREATE TEMP TABLE changes AS FROM orders"}, more...)...)
}

// mysqlFiles is the folder that has the workload as MySQL reads it.
const mysqlFiles = "for-mysql"

// mysqlPeer has a buffer pool that holds the table, and no binary log.
func mysqlPeer(ctx context.Context, c config, w workload) (peer, error) {
	login, err := freeLogin()
	account, unknown := user.Current()
	if err = errors.Join(err, unknown); err != nil {
		return peer{}, err
	}
	login.Passwd, login.DBName = "", ""
	_, port, _ := net.SplitHostPort(login.Addr)
	program, data := filepath.Join(c.mysql, "mysqld"), filepath.Join(c.dir, "mysql")
	common := []string{"--no-defaults", "--user=" + account.Username, "--datadir=" + data}
	if out, err := exec.CommandContext(ctx, program, append(common, "--initialize-insecure")...).CombinedOutput(); err != nil {
		return peer{}, errors.Join(err, errors.New(string(out)))
	}
	s, err := launch(ctx, login, exec.CommandContext(ctx, program, append(common,
		"--bind-address=127.0.0.1", "--port="+port, "--mysqlx=OFF", "--socket="+filepath.Join(data, "socket"), "--secure-file-priv="+c.dir,
		"--skip-log-bin", "--innodb-buffer-pool-size=4G", "--innodb-redo-log-capacity=4G", "--collation-server=utf8mb4_0900_bin")...))
	if err != nil {
		return peer{}, err
	}
	load := func(how string) func(string) []string {
		return func(file string) []string {
			return []string{"LOAD DATA INFILE " + quotePath(c.dir, mysqlFiles, file) + how + " INTO TABLE orders FIELDS TERMINATED BY ',' IGNORE 1 LINES"}
		}
	}
	p := peer{s.DB, load(""), load(" REPLACE"), s, func() error { return errors.Join(s.stop(), os.RemoveAll(data)) }}
	if err := step(ctx, p.DB, "CREATE DATABASE prism", "USE prism")(); err != nil {
		return p, errors.Join(err, p.stop())
	}
	return p.create(ctx, w)
}

// writeForAll writes files for every contender.
func writeForAll(c config, w workload, write func(w workload, dir string) error) error {
	if err := write(w, c.dir); err != nil || c.mysql == "" {
		return err
	}
	w.forMySQL = true
	dir := filepath.Join(c.dir, mysqlFiles)
	return errors.Join(os.MkdirAll(dir, 0o700), write(w, dir))
}
