// Package sftp reads and writes files on a server over SSH.
package sftp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path"
	"strings"
	"time"

	"github.com/pkg/sftp"

	"github.com/prism/prism/connectors/internal/link"
	"github.com/prism/prism/connectors/internal/remote"
)

// Type is SFTP.
func Type() remote.Type {
	return remote.Type{
		Name: "SFTP",
		Options: []remote.Option{
			{Name: "host", Help: "the server's name or address", Required: true, Address: true},
			{Name: "port", Help: "the server's port", Default: "22", Address: true},
			{Name: "host_key", Help: "the server's public key as ssh-keyscan prints it, or its SHA256 fingerprint", Required: true, Address: true},
			{Name: "user", Help: "the user to log in as", Required: true},
			{Name: "password", Help: "the user's password", Secret: true},
			{Name: "private_key", Help: "the text of the user's key file", Secret: true},
			{Name: "passphrase", Help: "the passphrase of private_key", Secret: true},
			{Name: "delete_after_load", Help: "whether a run deletes the files that it has loaded", Default: "false", Choices: []string{"true", "false"}, PerTask: true},
		},
		Check: check,
		Files: open,
		// A server may decrypt a file, or change its line ends, as it sends it.
		RoughSizes: true,
	}
}

// maxDepth bounds a listing of a server whose directories never end.
const maxDepth = 32

type server struct {
	socket net.Conn
	client *sftp.Client
}

// watch hangs up when ctx ends, which is the only way to stop a request.
func (s *server) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = s.socket.Close() })
}

func (s *server) Close() error {
	err := s.socket.Close()
	_ = s.client.Close() // which waits for its goroutines
	return err
}

// tick is the second in which SFTP gives times, and a little more for a file system's clock that lags.
const tick = 1100 * time.Millisecond

// List returns once the newest file's second has passed. A write after the file was read could otherwise leave its version as it was.
func (s *server) List(ctx context.Context, prefix string, deep bool, visit func(remote.Object) error) error {
	defer s.watch(ctx)()
	directory, start := path.Split(prefix)
	depth := 0
	if deep {
		depth = maxDepth
	}
	var newest time.Time
	err := s.walk(directory, start, depth, func(o remote.Object) error {
		if o.Modified.After(newest) {
			newest = o.Modified
		}
		return visit(o)
	})
	if wait := time.Until(newest.Add(tick)); err == nil && wait > 0 {
		return link.Sleep(ctx, min(wait, tick))
	}
	return err
}

// walk follows a link to a file, but not one to a directory, which may be a cycle.
func (s *server) walk(directory, start string, depth int, visit func(remote.Object) error) error {
	entries, err := s.client.ReadDir(path.Clean(directory))
	if err != nil {
		return fmt.Errorf("cannot list the directory %s: %w", path.Clean(directory), explain(err))
	}
	for _, entry := range entries {
		name := directory + entry.Name()
		if !strings.HasPrefix(entry.Name(), start) {
			continue
		}
		switch {
		case entry.Mode().IsRegular():
			err = visit(object(name, entry))
		case entry.IsDir() && depth > 0 && !strings.HasPrefix(entry.Name(), "."):
			err = s.walk(name+"/", "", depth-1, visit)
		case entry.Mode()&fs.ModeSymlink != 0:
			if target, failure := s.client.Stat(name); failure == nil && target.Mode().IsRegular() {
				err = visit(object(name, target))
			} else if failure != nil && !errors.Is(failure, fs.ErrNotExist) {
				err = fmt.Errorf("cannot follow the link %s: %w", name, explain(failure))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// object makes a version of all that the protocol tells: a size, and a time in seconds.
func object(name string, info fs.FileInfo) remote.Object {
	return remote.Object{Name: name, Size: info.Size(), Modified: info.ModTime(), Version: fmt.Sprint(info.ModTime().Unix(), "-", info.Size())}
}

// same goes by the name, since not every server can describe an open file.
func (s *server) same(o remote.Object) error {
	switch info, err := s.client.Stat(o.Name); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w (%w)", remote.ErrChanged, fs.ErrNotExist)
	case err != nil:
		return explain(err)
	case object(o.Name, info).Version != o.Version:
		return remote.ErrChanged
	}
	return nil
}

// Remove implements remote.Remover.
func (s *server) Remove(ctx context.Context, o remote.Object) error {
	defer s.watch(ctx)()
	err := s.same(o)
	if err == nil {
		err = explain(s.client.Remove(o.Name))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
