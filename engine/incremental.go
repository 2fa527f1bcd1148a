package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/state"
)

var errNothingNew = errors.New("No file is new or changed") //nolint:staticcheck // it is an activity's message

// choose applies LATEST FILE and INCREMENTAL.
func (in *input) choose() error {
	c := &in.Change
	if c.LatestFile && len(in.files) > 0 {
		in.files = []source.File{slices.MaxFunc(in.files, func(a, b source.File) int {
			return cmp.Or(a.Modified.Compare(b.Modified), strings.Compare(a.Name, b.Name))
		})}
	}
	if c.Incremental == nil || c.Incremental.By != "" || len(in.files) == 0 {
		return nil
	}
	in.prints = map[string]string{}
	for _, f := range in.files {
		var err error
		if in.prints[f.Name], err = in.fingerprint(f); err != nil {
			return err
		}
	}
	in.files = slices.DeleteFunc(in.files, func(f source.File) bool { return in.loaded[in.entry(0, f)] })
	if len(in.files) == 0 {
		return errNothingNew
	}
	return nil
}

// fingerprint is a file's version or time of change where it has one, and else its hash.
func (in *input) fingerprint(f source.File) (string, error) {
	if version, ok := in.versions[f.Name]; ok {
		return version, nil
	}
	if !f.Modified.IsZero() {
		return fmt.Sprint(f.Modified.UnixNano()), nil
	}
	r, err := f.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, r)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func (in *input) entry(activity int64, f source.File) catalog.LoadedFile {
	return catalog.LoadedFile{Activity: activity, Name: strings.ToValidUTF8(f.Name, "\uFFFD"), Size: f.Size, Fingerprint: in.prints[f.Name]}
}

// passOver makes open leave out files that are as some activities last loaded them.
func (in *input) passOver(ctx context.Context, earlier state.Filter) error {
	files, err := in.tx.state.LoadedFiles(ctx, earlier)
	if err != nil {
		return err
	}
	defer files.Close()
	in.loaded = map[catalog.LoadedFile]bool{}
	last := map[string]catalog.LoadedFile{}
	for {
		f, err := files.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		f.Activity = 0
		delete(in.loaded, last[f.Name])
		in.loaded[f], last[f.Name] = true, f
	}
}

// consume enters the files in the ledger, and empties their container.
func (in *input) consume(ctx context.Context, activity int64) error {
	entries := make([]catalog.LoadedFile, len(in.files))
	for i, f := range in.files {
		entries[i] = in.entry(activity, f)
	}
	if err := in.tx.state.RecordFiles(ctx, entries); err != nil || in.Change.Source.Kind != catalog.Container {
		return err
	}
	return in.tx.clearShelf(in.tx.containerShelf(in.Change.Source.Text))
}
