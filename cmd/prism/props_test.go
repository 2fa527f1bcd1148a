package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/prism/prism/cmd/prism/internal/access"
	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/connectors/filestoretest"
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
	sftp := filestoretest.SFTPServer{Dir: r.dir, Password: "…", ReadOnly: true} // as the manual leaves it out
	r.fakes = strings.NewReplacer(
		"'https://chat.example.com/hook'", "'"+hook.URL+"'",
		"host = 'sftp.example.com', host_key = 'ssh-ed25519 AAAA…'", sftp.Start(t),
		erpHost, startERP(t, r.dir))
	return r
}

const erpHost = "host = 'erp.example.com'"

// startERP has a second Prism stand in for a MySQL server, for a page whose files have an erp.sql. It returns the options that lead there.
func startERP(t *testing.T, dir string) string {
	t.Helper()
	setUp, data := filepath.Join(dir, "erp.sql"), filepath.Join(dir, "erp")
	if _, err := os.Stat(setUp); err != nil {
		return erpHost
	}
	output(t, "prism", "sql", "--data", data, setUp)
	server := exec.CommandContext(t.Context(), "prism", "serve", "--data", data, "--listen", "127.0.0.1:0")
	server.Env = environment()
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's end kills it
	login, err := awaitServer(data)
	require.NoError(t, err)
	return fmt.Sprintf("host = '%s', port = %s, tls = 'off'", login.Host, login.Port)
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
