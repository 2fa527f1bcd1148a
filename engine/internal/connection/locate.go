package connection

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
)

// wholeFiles matches the query that SHOW OBJECTS gives for a file. It is read as
// that file is, with its text as sent and its own line numbers.
var wholeFiles = regexp.MustCompile("(?i)^\\s*SELECT\\s+\\*\\s+FROM\\s+(?:`((?:[^`]|``)+)`|([^\\s`'\",();]+))\\s*;?\\s*$")

// WholeFiles returns the pattern of a query that does nothing but read some files.
func WholeFiles(query string) (pattern string, ok bool) {
	name := wholeFiles.FindStringSubmatch(query)
	if name == nil {
		return "", false
	}
	return strings.ReplaceAll(name[1], "``", "`") + name[2], true
}

// Locate finds the service of a change that reads through a connection, and
// completes the change with what only the connection tells: whether the source
// is files, and how they are read unless the change says otherwise.
func Locate(tx *access.Tx, c *catalog.Change) (*connectors.Service, error) {
	from := &c.Source
	if from.Kind != catalog.ConnectionSource {
		return nil, nil
	}
	s, err := Service(tx, from.Connection, catalog.MayUse)
	if err != nil {
		return nil, err
	}
	var takes string
	switch shape := s.Shape(); {
	case shape == connectors.Webhook:
		takes = "has nothing to read"
	case shape == connectors.FileStore && from.Selector == catalog.ByReport:
		takes = "takes a PATTERN, an OBJECT or a QUERY"
	case shape == connectors.QuerySource && (from.Selector == "" || from.Selector == catalog.ByPattern):
		takes = "takes an OBJECT, a QUERY or a REPORT"
	}
	if takes != "" {
		return nil, catalog.Invalid.Errorf("connection %s is %s, and so %s", from.Connection, s.Shape(), takes)
	}
	_, whole := WholeFiles(from.Text)
	from.Files = s.Shape() == connectors.FileStore && (from.Selector != catalog.ByQuery || whole)
	overridden, options, err := s.With(c.Options)
	if err != nil {
		return nil, err
	}
	if err := requireOverrides(tx, c); err != nil {
		return nil, err
	}
	c.Options = options
	return overridden, nil
}

// harmlessOptions are those of a connection's own that open no more of its service.
var harmlessOptions = []string{"timeout", "retries", "bulk_threshold", "pattern"}

// requireOverrides keeps one who was only granted a connection from pointing it at another bucket or directory.
func requireOverrides(tx *access.Tx, c *catalog.Change) error {
	formats := connectors.FormatOptions(c.Options)
	for _, o := range c.Options {
		if slices.Contains(formats, o) || slices.Contains(harmlessOptions, o.Name) {
			continue
		}
		if err := tx.RequireDomain(catalog.ManageConnections); err != nil {
			return fmt.Errorf("%w, to override the option %s of connection %s", err, o.Name, c.Source.Connection)
		}
	}
	return nil
}

// RequireWithin keeps one who was only granted a connection to the files within its directory.
func RequireWithin(tx *access.Tx, nameOrPattern string) error {
	if !slices.Contains(strings.FieldsFunc(nameOrPattern, func(r rune) bool { return r == '/' || r == '\\' }), "..") {
		return nil
	}
	if err := tx.RequireDomain(catalog.ManageConnections); err != nil {
		return fmt.Errorf("%w, to leave a connection's directory by .. in a name", err)
	}
	return nil
}
