package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	// commentShelf goes before a container's key. A comment is a file on a shelf
	// of its own, so that it outlasts the run that empties the container, and
	// can be changed while that run holds the container's lock.
	commentShelf = "comment on "
	maxComment   = 1 << 20
)

// A Container is one of a user's file containers.
type Container struct {
	Name    string
	Files   []source.File // which cannot be opened
	Comment string
	Expires time.Time
}

// CommentContainer gives one of the user's file containers a comment, which it
// keeps for 24 hours, with or without files. It makes the container if need be.
func (t *Tx) CommentContainer(ctx context.Context, container, comment string) error {
	if err := cmp.Or(t.checkUpload(), catalog.CheckName("file container", container)); err != nil {
		return err
	}
	if len(comment) > maxComment {
		return errors.New("a file container's comment holds at most 1 MiB")
	}
	key := commentShelf + t.containerShelf(container)
	if err := t.lock(ctx, key); err != nil {
		return err
	}
	file, err := t.keep("comment", strings.NewReader(comment))
	if err = cmp.Or(err, t.clearShelf(key)); err != nil {
		return err
	}
	return state.Shelves.Put(t.state, key, &state.Shelf{Files: []state.File{file}, Expires: t.engine.now().Add(containerLife)})
}

// Container returns one of the user's file containers as it is now, or nil.
func (t *Tx) Container(name string) (*Container, error) {
	key, shelves, now := t.containerShelf(name), t.engine.db.Latest().Shelves, t.engine.now()
	c := &Container{Name: strings.ToLower(name)}
	if shelf := shelves[key]; shelf != nil && shelf.Expires.After(now) {
		c.Expires = shelf.Expires
		for _, f := range shelf.Files {
			c.Files = append(c.Files, source.File{Name: f.Name, Size: f.Size})
		}
	}
	if shelf := shelves[commentShelf+key]; shelf != nil && shelf.Expires.After(now) {
		text, err := os.ReadFile(t.engine.dir.Blob(shelf.Files[0].Blob))
		if errors.Is(err, fs.ErrNotExist) && t.engine.db.Latest().Shelves[commentShelf+key] != shelf {
			return t.Container(name) // since a newer comment has just replaced it
		} else if err != nil {
			return nil, fmt.Errorf("file container %s: %w", name, err)
		}
		if c.Comment = string(text); shelf.Expires.After(c.Expires) {
			c.Expires = shelf.Expires
		}
	}
	if c.Expires.IsZero() {
		return nil, nil
	}
	return c, nil
}

// Containers lists the user's file containers, in order of name.
func (t *Tx) Containers() (all []*Container, err error) {
	names := map[string]bool{}
	for key := range t.engine.db.Latest().Shelves {
		key = strings.TrimPrefix(key, commentShelf)
		quoted := strings.TrimSuffix(strings.TrimPrefix(key, containerPrefix), containerOwner(t.user))
		if name, err := strconv.Unquote(quoted); err == nil {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if c, err := t.Container(name); err != nil {
			return nil, err
		} else if c != nil {
			all = append(all, c)
		}
	}
	return all, nil
}
