package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
)

// wholeFiles matches the query that SHOW OBJECTS gives for a file. It is read as
// that file is, with its text as sent and its own line numbers.
var wholeFiles = regexp.MustCompile("(?i)^\\s*SELECT\\s+\\*\\s+FROM\\s+(?:`((?:[^`]|``)+)`|([^\\s`'\",();]+))\\s*;?\\s*$")

// locate finds the service of a change that reads through a connection, and
// completes the change with what only the connection tells: whether the source
// is files, and how they are read unless the change says otherwise.
func (t *Tx) locate(c *catalog.Change) (*connectors.Service, error) {
	from := &c.Source
	if from.Kind != catalog.ConnectionSource {
		return nil, nil
	}
	s, err := t.service(from.Connection)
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
		return nil, fmt.Errorf("connection %s is %s, and so %s", from.Connection, s.Shape(), takes)
	}
	from.Files = s.Shape() == connectors.FileStore && (from.Selector != catalog.ByQuery || wholeFiles.MatchString(from.Text))
	overridden, options, err := s.With(c.Options)
	if err == nil {
		c.Options = options
	}
	return overridden, err
}

// listRemote lists the files of a store.
func (in *input) listRemote(ctx context.Context) (err error) {
	if err := in.awaitDeletes(ctx); err != nil {
		return err
	}
	switch from := in.Change.Source; from.Selector {
	case catalog.ByObject:
		in.objects, err = in.service.Find(ctx, from.Text)
	case catalog.ByQuery:
		name := wholeFiles.FindStringSubmatch(from.Text)
		in.objects, err = in.service.Glob(ctx, strings.ReplaceAll(name[1], "``", "`")+name[2])
	default:
		in.objects, err = in.service.Glob(ctx, from.Text)
	}
	in.versions = make(map[string]string, len(in.objects))
	for _, o := range in.objects {
		in.files, in.versions[o.Name] = append(in.files, source.File{Name: o.Name, Size: o.Size, Modified: o.Modified}), o.Version
	}
	return err
}

// fetch starts to download the files that have been chosen.
func (in *input) fetch(ctx context.Context) ([]source.File, error) {
	chosen := make(map[string]bool, len(in.files))
	for _, f := range in.files {
		chosen[f.Name] = true
	}
	in.objects = slices.DeleteFunc(in.objects, func(o connectors.Object) bool { return !chosen[o.Name] })
	download, err := in.service.Fetch(ctx, in.objects, in.tx.engine.dir.Temp())
	if err != nil {
		return nil, err
	}
	in.spools = append(in.spools, download)
	return download.Files, nil
}

// query gives the rows of a source that is not files to take, perhaps more
// than once. The source may leave out those before since.
func (in *input) query(ctx context.Context, since *catalog.Mark, take func(*source.Stream) error) error {
	from := in.Change.Source
	if from.Kind != catalog.ConnectionSource {
		stream, err := in.Resolver.Select(ctx, in.tx, from, since)
		if err != nil {
			return err
		}
		return take(stream)
	}
	request, err := in.request(ctx, since)
	if err != nil {
		return err
	}
	err = in.service.Read(ctx, request, take)
	if e, ok := errors.AsType[*connectors.EvaluateError](err); ok {
		return in.evaluate(ctx, e.Narrowed, take)
	}
	return err
}

func (in *input) request(ctx context.Context, since *catalog.Mark) (r connectors.Request, err error) {
	// A service would order a field by its own type, and not by the one in FIELDS.
	if since != nil {
		_, notRetyped := (&catalog.Mapping{Source: in.Change.Fields}).Lookup(since.Field)
		if notRetyped != nil && (since.Type.IsTime() || since.Type.IsNumber()) {
			r.Since = since
		}
	}
	switch from := in.Change.Source; from.Selector {
	case catalog.ByObject:
		r.Object = from.Text
	case catalog.ByReport:
		if r.Report = from.Text; from.Prompts != "" {
			r.Prompts, err = in.Resolver.Prompts(ctx, in.tx, from.Database, from.Prompts)
		}
	default:
		r.Query = from.Text
	}
	return r, err
}

// evaluate runs a query expression here, over tables that are fetched one by one.
func (in *input) evaluate(ctx context.Context, narrowed map[string]string, take func(*source.Stream) error) error {
	from := in.Change.Source
	if from.Selector != catalog.ByQuery || in.nested {
		return fmt.Errorf("connection %s cannot read '%.200s'", from.Connection, from.Text)
	}
	isStore := in.service.Shape() == connectors.FileStore
	var failure error // of a table, which names the connection itself
	stream, err := in.Resolver.Evaluate(ctx, in.tx, from.Text, func(name string) (table *Fetched, _ error) {
		part := catalog.Source{Kind: from.Kind, Connection: from.Connection, Selector: catalog.ByObject, Text: name}
		if text, ok := narrowed[strings.ToLower(name)]; ok {
			part.Selector, part.Text = catalog.ByQuery, text
		} else if isStore {
			part.Selector = catalog.ByPattern
		}
		r := Request{Change: catalog.Change{Source: part, Options: in.Change.Options}, Resolver: in.Resolver}
		table, failure = (&input{Request: &r, tx: in.tx, nested: true, fieldsOnly: in.fieldsOnly}).stage(ctx)
		return table, failure
	})
	if err != nil {
		return cmp.Or(failure, fmt.Errorf("connection %s: %w", from.Connection, err))
	}
	// The types are only guesses at a file's, and text is what is left of them.
	for i := 0; isStore && i < len(stream.Fields); i++ {
		f := &stream.Fields[i]
		if f.Loose = !f.Type.IsText(); !f.Loose {
			f.Type = catalog.Type{}
		}
	}
	return take(stream)
}
