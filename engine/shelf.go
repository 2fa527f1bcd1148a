package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/state"
)

const (
	// containerLife is how long a file container outlives its last upload.
	containerLife     = 24 * time.Hour
	maxContainerFiles = 10_000
	maxUpload         = 100 << 30

	containerPrefix = "file container "
)

// A shelf's key is also the name of its lock.
func (t *Tx) containerShelf(name string) string {
	return containerPrefix + strconv.Quote(strings.ToLower(name)) + containerOwner(t.user)
}

func containerOwner(user string) string { return fmt.Sprintf(" of %q", user) }

func keptFiles(view *state.Snapshot) map[string]bool {
	blobs := map[string]bool{}
	for _, shelf := range view.Shelves {
		for _, f := range shelf.Files {
			blobs[f.Blob] = true
		}
	}
	return blobs
}

func datasetShelf(table *catalog.Table) string { return fmt.Sprint("dataset ", table.ID) }

// AddToContainer uploads a file into one of the user's file containers, which
// it makes if need be.
func (t *Tx) AddToContainer(ctx context.Context, container, path string, fetch Upload) error {
	if err := cmp.Or(t.checkUpload(), catalog.CheckName("file container", container)); err != nil {
		return err
	}
	var file state.File
	err := upload(ctx, fetch, path, func(r io.Reader) (size int64, err error) {
		file, err = t.keep(uploadName(path), r)
		return file.Size, err
	})
	key := t.containerShelf(container)
	if err = cmp.Or(err, t.lock(ctx, key)); err != nil {
		return err
	}
	now := t.engine.now()
	shelf := state.Shelf{Expires: now.Add(containerLife)}
	if old := t.view().Shelves[key]; old != nil && old.Expires.After(now) {
		shelf.Files = slices.Clone(old.Files)
	} else if err := t.clearShelf(key); err != nil {
		return err
	}
	shelf.Files = append(shelf.Files, file)
	size := int64(0)
	for _, f := range shelf.Files {
		size += f.Size
	}
	if len(shelf.Files) > maxContainerFiles || size > maxUpload {
		return fmt.Errorf("file container %s is full: one holds 10,000 files and 100 GiB", container)
	}
	return state.Shelves.Put(t.state, key, &shelf)
}

// DropContainer removes one of the user's file containers, if it exists.
func (t *Tx) DropContainer(ctx context.Context, container string) error {
	key := t.containerShelf(container)
	if err := t.lock(ctx, key, commentShelf+key); err != nil {
		return err
	}
	return cmp.Or(t.clearShelf(key), t.clearShelf(commentShelf+key))
}

func (t *Tx) keep(name string, r io.Reader) (state.File, error) {
	blob, size, err := t.engine.dir.Keep(r)
	if err == nil {
		t.added = append(t.added, blob)
	}
	return state.File{Name: name, Blob: blob, Size: size}, err
}

// container locks a file container, and lists its files.
func (t *Tx) container(ctx context.Context, name string) ([]source.File, error) {
	key := t.containerShelf(name)
	if err := t.lock(ctx, key); err != nil {
		return nil, err
	}
	shelf := t.view().Shelves[key]
	if shelf == nil || !shelf.Expires.After(t.engine.now()) {
		return nil, fmt.Errorf("file container %s has no files: a successful run empties it, as do 24 hours; fill it with LOAD DATA LOCAL INFILE '…' INTO FILE CONTAINER %[1]s", name)
	}
	return t.engine.shelved(shelf.Files), nil
}

func (e *Engine) shelved(kept []state.File) []source.File {
	files := make([]source.File, len(kept))
	for i, f := range kept {
		files[i] = source.File{Name: f.Name, Size: f.Size, Open: func() (source.Contents, error) { return os.Open(e.dir.Blob(f.Blob)) }}
	}
	return files
}

func (t *Tx) clearShelf(key string) error {
	shelf := t.view().Shelves[key]
	if shelf == nil {
		return nil
	}
	for _, f := range shelf.Files {
		t.removed = append(t.removed, f.Blob)
	}
	return state.Shelves.Delete(t.state, key)
}
