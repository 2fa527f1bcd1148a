package state

import (
	"time"

	"github.com/prism/prism/catalog"
)

// The JSON form of these types is part of the data format.

// A Timer is how far a task's schedule has been followed.
type Timer struct {
	// Since is the instant after which the next scheduled time counts.
	Since time.Time `json:"since"`
	// After is, in format 1, the last run of the task ahead that this one has followed.
	After    int64     `json:"after,omitempty"`
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

// A Success is a task's last run that loaded.
type Success struct {
	Activity int64     `json:"activity"`
	At       time.Time `json:"at"`
}

// A Connection is an outside service.
type Connection struct {
	// ID is what grants name it by. One that an earlier release has made gets it with its first grant.
	ID     int64  `json:"id,omitempty"`
	Name   string `json:"name"`
	Type   string `json:"type"`
	Sealed []byte `json:"sealed"` // its options, encrypted
}

// A FileSet is files that are kept in the data directory.
type FileSet struct {
	Files   []File    `json:"files"`
	Expires time.Time `json:"expires,omitzero"`
	// Log has the changes to a dataset's files that can still be undone.
	Log []FileChange `json:"log,omitempty"`
}

// HeldFilesKey is the key of the files that an IMPORT has copied, while it waits for approval.
func HeldFilesKey(activity int64) string { return "held import " + IDKey(activity) }

// Blobs returns the names in the data directory of all the files that the set keeps.
func (s *FileSet) Blobs() map[string]bool {
	blobs, lists := map[string]bool{}, [][]File{s.Files}
	for _, change := range s.Log {
		lists = append(lists, change.Removed)
	}
	for _, files := range lists {
		for _, f := range files {
			blobs[f.Blob] = true
		}
	}
	return blobs
}

// A FileChange is what an activity has done to a dataset's files.
type FileChange struct {
	Activity int64     `json:"activity"`
	At       time.Time `json:"at"`
	Added    []File    `json:"added,omitempty"`
	Removed  []File    `json:"removed,omitempty"`
}

// A File is one file of a FileSet.
type File struct {
	Name string `json:"name"`
	Blob string `json:"blob"`
	Size int64  `json:"size"`
	// Checked is set on a dataset's file whose encoding is known and whose table
	// has been found. The first release took files without either.
	Checked bool `json:"checked,omitempty"`

	// The rest is for a dataset's file, and is zero in one that an earlier release imported.

	Activity int64 `json:"activity,omitempty"` // which imported it
	// Fingerprint and ListedSize are as its place listed it, and Hash is the SHA-256 of what is kept.
	Fingerprint string `json:"fingerprint,omitempty"`
	ListedSize  int64  `json:"listed_size,omitempty"`
	Hash        string `json:"hash,omitempty"`
	// Rows has the WPA_RowID of each row that it brings.
	Rows catalog.Range `json:"rows,omitzero"`
	// Spellings has, by header, how its numbers and dates were found to be spelled.
	Spellings map[string]string `json:"spellings,omitempty"`
}
