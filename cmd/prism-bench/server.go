package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/go-sql-driver/mysql"
)

// A server is a process that speaks MySQL's protocol, with one connection to it.
type server struct {
	*sql.DB
	process *exec.Cmd
	login   *mysql.Config
}

// freeLogin is root's, on a loopback port that is not in use.
func freeLogin() (*mysql.Config, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	login := mysql.NewConfig()
	login.Net, login.Addr, login.User, login.Passwd, login.DBName = "tcp", probe.Addr().String(), "root", rand.Text(), "prism"
	login.AllowAllFiles, login.Logger = true, &mysql.NopLogger{}
	return login, probe.Close()
}

// withOrders makes a benchmark of work that needs the orders' files and a server.
func withOrders(work func(context.Context, config, *server) error) func(context.Context, config) error {
	return func(ctx context.Context, c config) error {
		if err := writeOrders(c.dir, c.rows); err != nil {
			return err
		}
		s, err := startServer(ctx, c)
		if err != nil {
			return err
		}
		return errors.Join(work(ctx, c, s), s.stop())
	}
}

// startServer serves a new data directory. FILE sources read from c.dir.
func startServer(ctx context.Context, c config, flags ...string) (*server, error) {
	login, err := freeLogin()
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(ctx, c.prism, append([]string{"serve",
		"--data", filepath.Join(c.dir, "prism"), "--import-dir", c.dir, "--listen", login.Addr, "--memory", c.memory}, flags...)...)
	process.Env = append(os.Environ(), "PRISM_ROOT_PASSWORD="+login.Passwd)
	return launch(ctx, login, process)
}

func launch(ctx context.Context, login *mysql.Config, process *exec.Cmd) (*server, error) {
	var log bytes.Buffer
	process.Stderr = &log
	connector, err := mysql.NewConnector(login)
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, err
	}
	s := &server{sql.OpenDB(connector), process, login}
	s.SetMaxOpenConns(1)
	for range 1200 {
		if s.PingContext(ctx) == nil {
			return s, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil, errors.Join(s.stop(), fmt.Errorf("the server did not start: %s", &log))
}

func (s *server) stop() error {
	return errors.Join(s.Close(), s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
}

// step returns a function that runs statements.
func step(ctx context.Context, db *sql.DB, statements ...string) func() error {
	return func() error {
		for _, statement := range statements {
			if _, err := db.ExecContext(ctx, statement); err != nil {
				return fmt.Errorf("%.60s: %w", statement, err)
			}
		}
		return nil
	}
}

// megabytes is an amount of memory, or 0 if that is unknown.
type megabytes int

func (m megabytes) String() string {
	if m == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%d MB", int(m))
}

// peakMemory is the most that a process has had resident, where Linux tells.
func peakMemory(pid int) megabytes {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); found != nil {
		kilobytes, _ := strconv.Atoi(string(found[1]))
		return megabytes(kilobytes * 1024 / 1e6)
	}
	return 0
}
