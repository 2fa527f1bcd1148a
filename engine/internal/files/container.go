package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/job"
)

const (
	// containerLife is how long a file container outlives its last upload.
	containerLife     = 24 * time.Hour
	maxContainerFiles = 10_000
	maxComment        = 1 << 20

	containerPrefix = "file container "
	// commentPrefix goes before a container's key. A comment is a file in a set
	// of its own, so that it outlasts the run that empties the container, and
	// can be changed while that run holds the container's lock.
	commentPrefix = "comment on "
)

// ContainerKey is the key of one of the user's file containers.
func ContainerKey(tx *access.Tx, name string) string {
	return containerPrefix + strconv.Quote(strings.ToLower(name)) + ownerSuffix(tx.User().Name())
}

func ownerSuffix(user string) string { return fmt.Sprintf(" of %q", user) }

// OpenContainer locks one of the user's file containers, and lists its files.
func OpenContainer(ctx context.Context, tx *access.Tx, name string) ([]source.File, error) {
	key := ContainerKey(tx, name)
	if err := tx.Lock(ctx, key); err != nil {
		return nil, err
	}
	set := tx.Definitions().FileSets[key]
	if set == nil || !set.Expires.After(tx.DB.Now()) || tx.RequireAccount() != nil {
		return nil, catalog.BadSource.Errorf("file container %s has no files: a successful run empties it, as do 24 hours; fill it with LOAD DATA LOCAL INFILE '…' INTO FILE CONTAINER %[1]s", name)
	}
	return Readable(tx.DB.Dir, set.Files), nil
}

// DropContainersOf removes all of a user's file containers.
func DropContainersOf(tx *txn.Tx, user string) error {
	for key := range tx.Definitions().FileSets {
		if !strings.HasSuffix(key, ownerSuffix(user)) {
			continue
		}
		if err := tx.ClearFiles(key); err != nil {
			return err
		}
	}
	return nil
}

// Containers is a user's way to their own file containers.
type Containers struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Containers { return Containers{tx} }

func (h Containers) checkFill(name string) error {
	if err := h.tx.RequireUpload(); err != nil {
		return err
	}
	return catalog.CheckName("file container", name)
}

// Add uploads a file into a container, which it makes if need be.
func (h Containers) Add(ctx context.Context, name, clientPath string, fetch job.Upload) error {
	if err := h.checkFill(name); err != nil {
		return err
	}
	var file state.File
	err := Receive(ctx, fetch, clientPath, func(r io.Reader) (size int64, err error) {
		file, err = h.tx.Keep(catalog.UploadName(clientPath), r)
		return file.Size, err
	})
	if err != nil {
		return err
	}
	key := ContainerKey(h.tx, name)
	if err := h.tx.Lock(ctx, key); err != nil {
		return err
	}
	if err := h.tx.RequireAccount(); err != nil { // an upload takes time
		return err
	}
	now := h.tx.DB.Now()
	if old := h.tx.Definitions().FileSets[key]; old != nil && !old.Expires.After(now) {
		if err := h.tx.ClearFiles(key); err != nil {
			return err
		}
	}
	set := state.FileSet{Files: append(slices.Clone(List(h.tx.Tx, key)), file), Expires: now.Add(containerLife)}
	size := int64(0)
	for _, f := range set.Files {
		size += f.Size
	}
	if len(set.Files) > maxContainerFiles || size > maxUpload {
		return catalog.OverLimit.Errorf("file container %s is full: one holds 10,000 files and 100 GiB", name)
	}
	return state.FileSets.Put(h.tx.State, key, &set)
}

// DropFile removes a file from a container. Of several that have its name, it removes the oldest.
func (h Containers) DropFile(ctx context.Context, name, file string) error {
	if err := h.checkFill(name); err != nil {
		return err
	}
	key := ContainerKey(h.tx, name)
	if err := h.tx.Lock(ctx, key); err != nil {
		return err
	}
	files := List(h.tx.Tx, key)
	i := slices.IndexFunc(files, func(f state.File) bool { return f.Name == file })
	if i < 0 {
		return catalog.Invalid.Errorf("file container %s has no file %q; SHOW FILES IN FILE CONTAINER %[1]s lists them", name, file)
	}
	if len(files) == 1 {
		return h.tx.ClearFiles(key)
	}
	h.tx.Remove(files[i])
	rest := state.FileSet{Files: slices.Delete(slices.Clone(files), i, i+1), Expires: h.tx.Definitions().FileSets[key].Expires}
	return state.FileSets.Put(h.tx.State, key, &rest)
}

// Comment gives a container a comment, which it keeps for 24 hours, with or
// without files. It makes the container if need be.
func (h Containers) Comment(ctx context.Context, name, comment string) error {
	if err := h.checkFill(name); err != nil {
		return err
	}
	if len(comment) > maxComment {
		return catalog.OverLimit.Errorf("a file container's comment holds at most 1 MiB")
	}
	key := commentPrefix + ContainerKey(h.tx, name)
	if err := h.tx.Lock(ctx, key); err != nil {
		return err
	}
	file, err := h.tx.Keep("comment", strings.NewReader(comment))
	if err != nil {
		return err
	}
	if err := h.tx.ClearFiles(key); err != nil {
		return err
	}
	return state.FileSets.Put(h.tx.State, key, &state.FileSet{Files: []state.File{file}, Expires: h.tx.DB.Now().Add(containerLife)})
}

// Drop removes a container, if it exists.
func (h Containers) Drop(ctx context.Context, name string) error {
	if err := h.tx.RequireAccount(); err != nil {
		return err
	}
	key := ContainerKey(h.tx, name)
	if err := h.tx.Lock(ctx, key, commentPrefix+key); err != nil {
		return err
	}
	if err := h.tx.ClearFiles(key); err != nil {
		return err
	}
	return h.tx.ClearFiles(commentPrefix + key)
}

// Find returns a container as it is now, or nil.
func (h Containers) Find(name string) (*job.Container, error) {
	if err := h.tx.RequireAccount(); err != nil {
		return nil, err
	}
	db, key := h.tx.DB, ContainerKey(h.tx, name)
	sets, now := db.State.Latest().FileSets, db.Now()
	c := &job.Container{Name: strings.ToLower(name)}
	if set := sets[key]; set != nil && set.Expires.After(now) {
		c.Expires = set.Expires
		for _, f := range set.Files {
			c.Files = append(c.Files, source.File{Name: f.Name, Size: f.Size})
		}
	}
	if set := sets[commentPrefix+key]; set != nil && set.Expires.After(now) {
		text, err := os.ReadFile(db.Dir.Blob(set.Files[0].Blob))
		if errors.Is(err, fs.ErrNotExist) && db.State.Latest().FileSets[commentPrefix+key] != set {
			return h.Find(name) // since a newer comment has just replaced it
		} else if err != nil {
			return nil, catalog.StoreFailed.Errorf("file container %s: %w", name, err)
		}
		c.Comment = string(text)
		if set.Expires.After(c.Expires) {
			c.Expires = set.Expires
		}
	}
	if c.Expires.IsZero() {
		return nil, nil
	}
	return c, nil
}

// All lists the containers, in order of name.
func (h Containers) All() (all []*job.Container, err error) {
	names := map[string]bool{}
	for key := range h.tx.DB.State.Latest().FileSets {
		key = strings.TrimPrefix(key, commentPrefix)
		quoted := strings.TrimSuffix(strings.TrimPrefix(key, containerPrefix), ownerSuffix(h.tx.User().Name()))
		if name, err := strconv.Unquote(quoted); err == nil {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		c, err := h.Find(name)
		if err != nil {
			return nil, err
		}
		if c != nil {
			all = append(all, c)
		}
	}
	return all, nil
}
