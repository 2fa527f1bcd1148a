package main

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/csv"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pkg/sftp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/crypto/ssh"

	"github.com/prism/prism/cmd/prism/internal/access"
	"github.com/prism/prism/cmd/prism/internal/client"
)

// newReader gives a page of the manual what it takes for granted: the demo's
// files, those in testdata/manual, an SFTP server and a webhook.
func newReader(t *testing.T, p *page) *reader {
	t.Helper()
	r := &reader{t: t, page: p, dir: t.TempDir()}
	root, err := filepath.Abs(repository)
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(r.dir, os.DirFS(filepath.Join(root, "testdata/demo"))))
	for _, name := range []string{"Makefile", "testdata"} {
		require.NoError(t, os.Symlink(filepath.Join(root, name), filepath.Join(r.dir, name)))
	}
	props, err := txtar.ParseFile(filepath.Join(root, "testdata/manual", strings.TrimSuffix(filepath.Base(p.path), ".md")+".txtar"))
	if !os.IsNotExist(err) {
		require.NoError(t, err)
		r.setUp = string(props.Comment)
		for _, f := range props.Files {
			writeProp(t, filepath.Join(r.dir, f.Name), f.Data)
		}
	}
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(hook.Close)
	t.Cleanup(r.disconnect)
	r.fakes = strings.NewReplacer(
		"'https://chat.example.com/hook'", "'"+hook.URL+"'",
		"host = 'sftp.example.com', host_key = 'ssh-ed25519 AAAA…'", startSFTP(t, r.dir))
	return r
}

// writeProp makes a workbook of CSV text if the file is named as one.
func writeProp(t *testing.T, path string, data []byte) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	if filepath.Ext(path) != ".xlsx" {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		return
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	require.NoError(t, err)
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	require.NoError(t, book.SaveAs(path))
}

// startSFTP serves a directory for the password that the manual leaves out,
// and returns the options that find it.
func startSFTP(t *testing.T, dir string) string {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key, err := ssh.NewSignerFromKey(private)
	require.NoError(t, err)
	config := &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
		if string(given) != "…" {
			return nil, os.ErrPermission
		}
		return nil, nil
	}}
	config.AddHostKey(key)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(c net.Conn) {
		defer c.Close()
		_, offers, _, err := ssh.NewServerConn(c, config)
		if err != nil {
			return
		}
		for offer := range offers {
			if channel, requests, err := offer.Accept(); err == nil && (<-requests).Reply(true, nil) == nil {
				server, _ := sftp.NewServer(channel, sftp.ReadOnly(), sftp.WithServerWorkingDirectory(dir))
				_ = server.Serve()
			}
		}
	}
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			go serve(c)
		}
	}()
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	return fmt.Sprintf("host = '%s', port = %s, host_key = '%s'", host, port, ssh.FingerprintSHA256(key.PublicKey()))
}

// mysqlMain stands in for MySQL's client, which make test does not require.
// It logs in as "mysql --defaults-file=DIR/client.cnf DATABASE" would.
func mysqlMain() {
	path, _ := strings.CutPrefix(os.Args[1], "--defaults-file=")
	if _, err := os.Stat(path); err != nil {
		panic(err)
	}
	login, _, err := access.Read(filepath.Dir(path))
	if err == nil {
		_, err = client.Connect(context.Background(), client.Config{Login: login, Database: os.Args[2]})
	}
	if err != nil {
		panic(err)
	}
}
