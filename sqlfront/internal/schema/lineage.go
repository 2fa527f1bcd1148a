package schema

import (
	"cmp"
	"slices"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A station is something that rows come from, pass through or go to. One that is outside Prism has no database.
type station struct {
	kind string
	catalog.Name
}

// A flow is the way that rows take from one station to the next.
type flow struct{ from, to station }

func lineageTable() *Virtual {
	return listing("lineage", Report[flow]{
		Text("from_kind", func(f flow) string { return f.from.kind }),
		Text("from_database", func(f flow) string { return f.from.Database }),
		Text("from_name", func(f flow) string { return f.from.Name.Name }),
		Text("to_kind", func(f flow) string { return f.to.kind }),
		Text("to_database", func(f flow) string { return f.to.Database }),
		Text("to_name", func(f flow) string { return f.to.Name.Name }),
	}, listFlows)
}

// A lineage gathers flows. It reads only the definitions whose text the user may see.
type lineage struct {
	// visible has the user's tables, views and datasets, by the key of each name.
	visible     map[string]station
	connections []catalog.Connection
	flows       []flow
	known       map[flow]bool
}

func listFlows(tx *engine.Tx) []flow {
	l := lineage{visible: map[string]station{}, connections: tx.Connections().All(), known: map[flow]bool{}}
	tables, views := tx.Catalog().Tables(), tx.Catalog().Views()
	for _, t := range tables {
		l.visible[t.Name.Key()] = station{"table", t.Name}
		if t.Dataset != nil {
			l.visible[t.Name.Key()] = station{"dataset", t.Name}
		}
	}
	for _, v := range views {
		l.visible[v.Name.Key()] = station{v.Kind(), v.Name}
	}

	for _, task := range tx.Catalog().Tasks() {
		l.addTask(task)
	}
	for _, v := range views {
		if tx.Catalog().Shown(v) == v {
			l.addQuery(syntax.PlainView(v).Select, v.Name.Database, l.at(v.Name))
		}
	}
	for _, t := range tables {
		if t.Dataset != nil && tx.Catalog().ShownSource(t) == t.Dataset.Source {
			l.addSource(t.Dataset.Source, l.at(t.Name))
		}
		if t.Published != nil && !l.isFedByTask(t.Name) {
			l.add(l.at(*t.Published), l.at(t.Name))
		}
	}
	return l.flows
}

// at is the zero station for what does not exist, or is not the user's to see.
func (l *lineage) at(name catalog.Name) station { return l.visible[name.Key()] }

func (l *lineage) add(from, to station) {
	if f := (flow{from, to}); from.kind != "" && to.kind != "" && !l.known[f] {
		l.flows, l.known[f] = append(l.flows, f), true
	}
}

func (l *lineage) isFedByTask(name catalog.Name) bool {
	return slices.ContainsFunc(l.flows, func(f flow) bool { return f.from.kind == "task" && f.to == l.at(name) })
}

func (l *lineage) addTask(task *catalog.Task) {
	c, self := &task.Change, station{"task", task.Name}
	if c.Operation != catalog.Import { // whose source is its dataset's
		l.addSource(c.Source, self)
	}
	for _, name := range task.Reads {
		if name.Key() != c.Target.Key() {
			l.add(l.at(name), self)
		}
	}
	if c.To != nil {
		l.add(self, outside(c.To.Kind, c.To.Connection, c.To.File))
		return
	}
	l.add(self, l.at(c.Target))
}

func (l *lineage) addSource(s catalog.Source, to station) {
	switch s.Kind {
	case catalog.TableSource, catalog.DatasetSource:
		l.add(l.at(catalog.Name{Database: s.Database, Name: s.Text}), to)
	case catalog.Query:
		l.addQuery(s.Text, s.Database, to)
	default:
		l.add(outside(s.Kind, s.Connection, s.Text), to)
	}
}

// outside is the station of a connection, of the server's files, or of a client's.
func outside(kind catalog.SourceKind, connection, file string) station {
	switch kind {
	case catalog.ConnectionSource:
		return station{"connection", catalog.Name{Name: connection}}
	case catalog.ServerFile:
		return station{"file", catalog.Name{Name: file}}
	}
	return station{kind: "upload"}
}

// addQuery goes by the names in a query, which takes far less than to plan it.
func (l *lineage) addQuery(text, database string, to station) {
	for _, c := range l.connections {
		if syntax.UsesConnection(text, c.Name) {
			l.add(outside(catalog.ConnectionSource, c.Name, ""), to)
		}
	}
	query := parseQuery(text)
	if query == nil { // it is a MERGE, whose task has recorded what it reads
		return
	}
	for _, name := range tree.TablesNamed(query) {
		l.add(l.at(catalog.Name{Database: cmp.Or(name.DbQualifier.String(), database), Name: name.Name.String()}), to)
	}
}

// parseQuery gives nil for a text that vitess cannot read.
func parseQuery(text string) ast.Statement {
	respelled, err := syntax.ForVitess(text, syntax.Mode{})
	if err != nil {
		return nil
	}
	query, err := ast.Parse(respelled.Text)
	if err != nil {
		return nil
	}
	return query
}
