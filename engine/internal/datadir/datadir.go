// Package datadir lays out the data directory, and keeps it to one process.
//
//	format        the format's version, written last when the directory is made
//	prism.duckdb  definitions, rows, old versions, activities and rejects
//	acknowledged  the number of the last commit, which shows if the store has lost any
//	files/        the files of file containers and base datasets
//	secret.key    encrypts the secrets of connections
//	tmp/          uploads and spilled work; emptied at each start
//	paused        there while a restored copy's schedules wait for RESUME SCHEDULES
//	restoring     there until a restore has ended
//	lock          held by the process that has the directory open
package datadir

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/prism/prism/catalog"
)

// Format is the version of the data format that this release writes.
const Format = 4

const (
	formatFile = "format"
	storeFile  = "prism.duckdb"
	filesDir   = "files"
	tempDir    = "tmp"
	lockFile   = "lock"
	keyFile    = "secret.key"
)

// ErrBusy is returned when another process has the directory open.
var ErrBusy = catalog.WrongState.Errorf("is in use by another Prism process")

// A Dir is an open data directory.
type Dir struct {
	path string
	lock *flock.Flock
	last acknowledged
	// Fresh says that the store must be filled, and then Seal called.
	Fresh bool
}

// Open takes a directory, and makes it if it is missing or empty.
func Open(path string) (*Dir, error) {
	d, err := take(path, (*Dir).check)
	if err != nil {
		return nil, err
	}
	if err := d.prepare(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// take locks a directory that passes a check.
func take(path string, check func(*Dir) error) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{path: path, lock: flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o600))}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	if err := check(d); err != nil {
		return nil, err
	}
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("the data directory %s %w; stop that one, or give another --data", path, ErrBusy)
	}
	// Another process may have made the directory between the check and the lock.
	if err := check(d); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Dir) prepare() error {
	stale := []string{tempDir}
	if d.Fresh {
		stale = append(stale, storeFile, storeFile+".wal")
		if err := os.Chmod(d.path, 0o700); err != nil { //nolint:gosec // a directory needs x
			return err
		}
		if err := d.write(formatFile+".new", strings.NewReader(strconv.Itoa(Format)+"\n")); err != nil {
			return err
		}
	}
	if err := d.remove(stale...); err != nil {
		return err
	}
	if err := os.MkdirAll(d.Temp(), 0o700); err != nil {
		return err
	}
	return os.MkdirAll(d.join(filesDir), 0o700)
}

// Seal marks a fresh directory as whole.
func (d *Dir) Seal() error {
	if err := os.Chmod(d.Store(), 0o600); err != nil {
		return err
	}
	return d.rename(formatFile+".new", formatFile)
}

// MarkUpgraded gives a directory of an earlier format this release's.
func (d *Dir) MarkUpgraded() error {
	return d.replace(formatFile, strings.NewReader(strconv.Itoa(Format)+"\n"))
}

// replace writes a file whole or not at all.
func (d *Dir) replace(name string, r io.Reader) error {
	if err := d.write(name+".next", r); err != nil {
		return err
	}
	return d.rename(name+".next", name)
}

func (d *Dir) rename(from, to string) error {
	if err := os.Rename(d.join(from), d.join(to)); err != nil {
		return err
	}
	return Sync(d.path)
}

// Close lets another process open the directory.
func (d *Dir) Close() error { return errors.Join(d.last.close(), d.lock.Close()) }

// Store is the path of the store's file.
func (d *Dir) Store() string { return d.join(storeFile) }

// Temp is a directory for files that need not outlive the process.
func (d *Dir) Temp() string { return d.join(tempDir) }

func (d *Dir) join(name ...string) string { return filepath.Join(append([]string{d.path}, name...)...) }

func (d *Dir) has(name string) bool {
	_, err := os.Stat(d.join(name))
	return err == nil
}

func (d *Dir) remove(names ...string) error {
	for _, name := range names {
		if err := os.RemoveAll(d.join(name)); err != nil {
			return err
		}
	}
	return nil
}

// write makes a file durable before it returns.
func (d *Dir) write(name string, r io.Reader) error {
	f, err := os.OpenFile(d.join(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, r)
	if err == nil {
		err = f.Sync()
	}
	err = cmp.Or(err, f.Close())
	if err == nil {
		err = Sync(filepath.Dir(f.Name()))
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return catalog.StoreFailed.Default(err)
}

// Sync makes the names in a directory durable.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(f.Sync(), f.Close())
}

// Keep stores a file under a new name, which it returns with the size.
func (d *Dir) Keep(r io.Reader) (blob string, size int64, err error) {
	blob = rand.Text()
	if err := d.write(filepath.Join(filesDir, blob), r); err != nil {
		return "", 0, err
	}
	info, err := os.Stat(d.Blob(blob))
	if err != nil {
		return "", 0, err
	}
	return blob, info.Size(), nil
}

// Blob is the path of a file that Keep has stored.
func (d *Dir) Blob(blob string) string { return d.join(filesDir, blob) }

// OpenBlob opens a file that Keep has stored.
func (d *Dir) OpenBlob(blob string) (*os.File, error) {
	f, err := os.Open(d.Blob(blob))
	return f, missingBlob(err)
}

func missingBlob(err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return catalog.StoreFailed.Errorf("a file of a dataset or a file container is missing from the data directory (%w); put it back from a backup, or drop what has it", err)
}

// Sweep removes the kept files that are not in use.
func (d *Dir) Sweep(inUse map[string]bool) error {
	entries, err := os.ReadDir(d.join(filesDir))
	for _, e := range entries {
		if !inUse[e.Name()] {
			err = errors.Join(err, os.Remove(d.Blob(e.Name())))
		}
	}
	return err
}
