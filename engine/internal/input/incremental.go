package input

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/state"
)

// ErrNothingNew is Open's answer where an incremental task has read all of the files.
var ErrNothingNew = errors.New("no file is new or changed")

// A past is what a task last made of the file that has a name.
type past struct {
	catalog.LoadedFile
	// rows is those that it brought, with its corrections. It is nil where they are not known.
	rows []catalog.Range
}

// Resume makes Open pass over what some earlier runs have read. Unless it is 0,
// replaced is an activity that has since replaced all the table's rows.
func (in *Input) Resume(ctx context.Context, earlier state.Filter, replaced int64) error {
	in.pasts, in.replaced = map[string]*past{}, replaced
	for f, err := range in.tx.State.LoadedFiles(ctx, earlier) {
		if err != nil {
			return err
		}
		switch p := in.pasts[f.Name]; {
		case f.WasRead() && f.Fingerprint+f.Hash != "":
			in.pasts[f.Name] = newPast(f)
		case f.Event == catalog.FileRemoved:
			delete(in.pasts, f.Name)
		case p == nil || p.Activity != f.Batch:
		case f.Event == catalog.FileTouched:
			p.Size, p.Fingerprint = f.Size, f.Fingerprint
		case f.Event == catalog.FileCorrected && p.rows != nil:
			p.rows = append(p.rows, f.Rows)
		}
	}
	return nil
}

func newPast(f catalog.LoadedFile) *past {
	p := &past{LoadedFile: f}
	if f.Rows != (catalog.Range{}) {
		p.rows = []catalog.Range{f.Rows}
	}
	return p
}

func (in *Input) byFile() bool { return in.change.Incremental != nil && in.change.Incremental.By == "" }

// choose applies LATEST FILE, and leaves out the files that are listed as they were.
func (in *Input) choose(listed []file) []file {
	if in.change.LatestFile && len(listed) > 0 {
		listed = []file{slices.MaxFunc(listed, func(a, b file) int {
			return cmp.Or(a.Modified.Compare(b.Modified), strings.Compare(a.Name, b.Name))
		})}
	}
	return slices.DeleteFunc(listed, func(f file) bool {
		p := in.pasts[entryName(f.Name)]
		return p != nil && p.isListedAs(f)
	})
}

func (p *past) isListedAs(f file) bool {
	if f.version == "" || p.Size != f.Size {
		return false
	}
	// Format 1 has only the time of a FILE, and no hash by which to tell more.
	return p.Fingerprint == f.version || p.Hash == "" && strings.HasPrefix(f.version, p.Fingerprint+"/")
}

func entryName(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

// sift makes the ledger's entry for each chosen file, and returns those of their contents that are to be read.
func (in *Input) sift(chosen []file, contents []source.File) (unread []source.File, err error) {
	in.entries, in.superseded = nil, nil
	names := map[string]bool{}
	for i, f := range chosen {
		entry := catalog.LoadedFile{Name: entryName(f.Name), Size: f.Size, Fingerprint: f.version}
		if in.byFile() {
			if names[entry.Name] {
				return nil, catalog.BadSource.Errorf("two files are named %s, and INCREMENTAL tells files by their names; rename one", f.Name)
			}
			if err := in.compare(&entry, contents[i]); err != nil {
				return nil, err
			}
		}
		names[entry.Name], in.entries = true, append(in.entries, entry)
		if entry.WasRead() {
			unread = append(unread, contents[i])
		}
	}
	return unread, nil
}

// compare completes an entry with the file's contents, and with what they mean beside its past.
func (in *Input) compare(entry *catalog.LoadedFile, contents source.File) error {
	p := in.pasts[entry.Name]
	var length int64
	var hash string
	if p != nil {
		length, hash = p.Length, p.Hash
		if hash == "" && entry.Fingerprint == "" { // format 1 has an upload's hash as its fingerprint
			length, hash = p.Size, p.Fingerprint
		}
	}
	start, whole, err := hashes(contents, length)
	if err != nil {
		return err
	}
	entry.Hash, entry.Length = whole, contents.Size
	rule := in.change.Incremental.OnChanged
	switch grown := start == hash; {
	case p == nil:
	case whole == hash:
		entry.Event, entry.Batch = catalog.FileTouched, p.Activity
	case in.change.Operation != catalog.Insert && in.change.Operation != catalog.Import: // which may read a row again
	case hash == "" && in.consumes(): // format 1 does not say that it was removed
	case rule == catalog.AppendChanged && (!grown || p.rows == nil):
	case rule == "" && !grown:
		return catalog.BadSource.Errorf("%s has changed since activity %d loaded it, and may be a restatement or a new batch; after INCREMENTAL or the IMPORT, add ON CHANGED FILE REPLACE or ON CHANGED FILE APPEND", entry.Name, p.Activity)
	case p.rows == nil:
		return catalog.BadSource.Errorf("%s has changed since activity %d loaded it, which did not record the rows that it brought; delete them, and run once with ON CHANGED FILE APPEND", entry.Name, p.Activity)
	case rule == "" && in.replaced > p.Activity:
		return catalog.BadSource.Errorf("%s has grown, but activity %d has replaced the rows that it brought; to load all of it again, add ON CHANGED FILE REPLACE", entry.Name, in.replaced)
	default:
		entry.Event, entry.Batch, in.superseded = catalog.FileReread, p.Activity, append(in.superseded, p.rows...)
	}
	return nil
}

func (in *Input) consumes() bool {
	store, ok := in.fileKind.(*storeFiles)
	return ok && store.service.Consumes()
}

// hashes returns the hashes of a file's first bytes, and of all of them.
func hashes(f source.File, first int64) (start, whole string, err error) {
	r, err := f.Open()
	if err != nil {
		return "", "", err
	}
	defer r.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(r, first)); err != nil {
		return "", "", err
	}
	start = hex.EncodeToString(sum.Sum(nil))
	_, err = io.Copy(sum, r)
	return start, hex.EncodeToString(sum.Sum(nil)), err
}

// Superseded returns the rows, by WPA_RowID, whose files are being read again to take their place.
func (in *Input) Superseded() []catalog.Range { return in.superseded }

// Digest is the same for two runs that have read the same versions of the same
// files. It is empty where there are no files, or only their contents would tell.
func (in *Input) Digest() string {
	if len(in.entries) == 0 {
		return ""
	}
	var listing []byte
	for _, entry := range in.entries {
		if entry.Fingerprint == "" {
			return ""
		}
		listing = fmt.Appendf(listing, "%q %d %q\n", entry.Name, entry.Size, entry.Fingerprint)
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(listing))
}

// Reread lists the files whose rows are superseded.
func (in *Input) Reread() (names []string) {
	for _, entry := range in.entries {
		if entry.Event == catalog.FileReread {
			names = append(names, entry.Name)
		}
	}
	return names
}

// Brought notes which rows an insert has made of each file.
func (in *Input) Brought(rows func(file string) catalog.Range) {
	for i, entry := range in.entries {
		if entry.WasRead() {
			in.entries[i].Rows = rows(entry.Name)
		}
	}
}
