package remote

import (
	"context"
	"io"
	"time"
)

// Files is a store of files.
type Files interface {
	// List returns the objects whose names start with prefix.
	List(ctx context.Context, prefix string) ([]Object, error)
	// Open reads an object from an offset, and fails if it has changed since it was listed.
	Open(ctx context.Context, o Object, offset int64) (io.ReadCloser, error)
	Close() error
}

// An Object is one version of a stored file.
type Object struct {
	Name     string
	Size     int64
	Modified time.Time
	Version  string
}
