package connectors

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/remote"
	"github.com/prism/prism/connectors/internal/transfer/glob"
	"github.com/prism/prism/connectors/source"
)

// Glob lists the files under root that match a pattern, and fails if there are
// none. No link or .. leads out of root.
func Glob(root *os.Root, pattern string) ([]source.File, error) {
	relative := filepath.Clean(pattern)
	if filepath.IsAbs(relative) {
		relative, _ = filepath.Rel(root.Name(), relative)
	}
	if !filepath.IsLocal(relative) {
		return nil, catalog.Invalid.Errorf("FILE '%s' is outside the import directory; give a path within --import-dir, or send the file as a LOCAL FILE", pattern)
	}
	names := []string{filepath.ToSlash(relative)}
	if _, err := root.Lstat(relative); err != nil { // a file's own name may hold [ or *
		if names, err = match(root, names[0]); err != nil {
			return nil, catalog.Invalid.Errorf("FILE '%s': %w", pattern, err)
		}
	}
	var files []source.File
	for _, name := range names {
		info, err := root.Stat(name)
		if err != nil {
			return nil, catalog.BadSource.Errorf("FILE '%s': cannot read within --import-dir: %w", pattern, err)
		}
		if info.Mode().IsRegular() {
			files = append(files, source.File{Name: name, Size: info.Size(), Modified: info.ModTime(), Changed: changed(info), Open: func() (source.Contents, error) {
				f, err := root.Open(name)
				if err != nil {
					return nil, err
				}
				return &pinnedFile{f, info}, nil
			}})
		}
	}
	if len(files) == 0 {
		return nil, catalog.BadSource.Errorf("FILE '%s' matches no file in the import directory", pattern)
	}
	return files, nil
}

func changed(info fs.FileInfo) time.Time {
	if s, ok := info.Sys().(*syscall.Stat_t); ok {
		return changeTime(s)
	}
	return time.Time{}
}

// match leaves out the names that a wildcard passes over in a store of files.
func match(root *os.Root, pattern string) ([]string, error) {
	p, err := glob.Parse(pattern)
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(root.FS(), pattern)
	return slices.DeleteFunc(names, func(name string) bool { return !p.Match(name) }), err
}

// A pinnedFile fails when it is no longer the file that was listed: half of a
// file that is still being written must not pass for the whole.
type pinnedFile struct {
	file   *os.File
	listed fs.FileInfo
}

func (f *pinnedFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	return n, f.check(err)
}

func (f *pinnedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	return n, f.check(err)
}

func (f *pinnedFile) Close() error { return f.file.Close() }

func (f *pinnedFile) check(readErr error) error {
	if readErr != nil && readErr != io.EOF {
		return readErr
	}
	now, err := f.file.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(now, f.listed) || now.Size() != f.listed.Size() || !now.ModTime().Equal(f.listed.ModTime()) {
		return remote.ErrChanged
	}
	return readErr
}
