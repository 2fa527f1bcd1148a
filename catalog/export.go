package catalog

import (
	"io/fs"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// Export is the operation that writes its source's rows to a file. It has no target, and changes no table.
const Export Operation = "EXPORT"

// A Destination is where an export puts its file.
type Destination struct {
	// Kind is ServerFile, ConnectionSource or LocalFile.
	Kind       SourceKind `json:"kind"`
	Connection string     `json:"connection,omitempty"`
	// File is the name as it was written, with its placeholders.
	File string `json:"file"`
	// Changes says that the file gets only the rows that have changed since the task's last good run.
	Changes bool `json:"changes,omitempty"`
}

// Uses reports whether the file goes through a connection. Nil is no destination.
func (d *Destination) Uses(connection string) bool {
	return d != nil && strings.EqualFold(d.Connection, connection)
}

var braces = regexp.MustCompile(`\{[^{}]+\}`)

// Name returns the file's name in one run. What stands in braces is a
// parameter, or else a format for the run's time, such as yyyy-MM-dd.
func (d *Destination) Name(parameters Parameters, at time.Time) (string, error) {
	if d.Kind == LocalFile { // which the client has named
		return UploadName(d.File), nil
	}
	clock := Parameter{Name: "the run's time", Type: Type{Kind: DateTime}, Value: new(at.Format(time.DateTime))}
	var failure error
	name := braces.ReplaceAllStringFunc(d.File, func(written string) (part string) {
		switch {
		case failure != nil:
		case parameters.AreIn(written):
			part, failure = parameters.FillName(written)
		default:
			if part, failure = clock.formatted(written[1 : len(written)-1]); failure != nil {
				failure = Invalid.Errorf("%s in the file's name is neither a parameter nor a format such as {yyyy-MM-dd} or {yyyyMMdd_HHmmss}", written)
			}
		}
		return part
	})
	if failure != nil {
		return "", failure
	}
	name = strings.TrimPrefix(name, "./")
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", Invalid.Errorf("%q cannot be the name of an export; give a path within the directory, with / between its folders, and without ..", name)
	}
	return name, nil
}

// A Sent is the version of a table up to which an export has written its changes.
type Sent struct {
	Table   Object `json:"table"`
	Version int64  `json:"version"`
}
