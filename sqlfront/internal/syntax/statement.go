// Package syntax reads and writes the statements that Prism adds to MySQL's,
// and the table definitions that it extends. Expressions and queries within
// them stay text, which is vitess's to parse.
package syntax

import "github.com/prism/prism/catalog"

// A Statement is one of this package's types. A name's database is empty
// where the statement gives none and there is no current one.
type Statement interface{ statement() }

type is struct{}

func (is) statement() {}

// An Object is a kind of thing that is created, shown or dropped.
type Object string

// The objects.
const (
	Database   Object = "DATABASE"
	Table      Object = "TABLE"
	Task       Object = "DATA CHANGE TASK"
	Dataset    Object = "DATASET"
	Connection Object = "CONNECTION"
	Container  Object = "FILE CONTAINER"
)

// Last stands for the ID of the connection's last activity.
const Last = -1

type (
	// CreateDatabase is CREATE DATABASE.
	CreateDatabase struct {
		is
		Collation   catalog.Collation
		Name        string
		IfNotExists bool
	}

	// CreateTable is CREATE TABLE. The fields of Like, Select or From, if one is
	// set, are added before Edits apply.
	CreateTable struct {
		is
		Name                   catalog.Name
		Temporary, IfNotExists bool
		Edits                  []Edit
		Like                   *catalog.Name
		Select                 string
		From                   *catalog.Change
	}

	// AlterTable is ALTER TABLE.
	AlterTable struct {
		is
		Name  catalog.Name
		Edits []Edit
	}

	// Drop removes objects of one kind.
	Drop struct {
		is
		Object              Object
		Names               []catalog.Name
		IfExists, Temporary bool
		Purge               bool // a table is removed at once
	}

	// Truncate empties a table or a dataset.
	Truncate struct {
		is
		Object Object
		Name   catalog.Name
	}

	// List is SHOW for all the objects of one kind.
	List struct {
		is
		Object Object
	}

	// ShowCreate is SHOW CREATE.
	ShowCreate struct {
		is
		Object Object
		Name   catalog.Name
	}

	// Describe is DESCRIBE SOURCE. Its change has no operation or target.
	Describe struct {
		is
		Change catalog.Change
	}

	// Upload is LOAD DATA LOCAL INFILE … INTO FILE CONTAINER.
	Upload struct {
		is
		Path, Container string
	}

	// OnActivity is a statement about one activity.
	OnActivity struct {
		is
		Verb Verb
		ID   int64
	}

	// CreateConnection is CREATE CONNECTION.
	CreateConnection struct {
		is
		Connection             catalog.Connection
		OrReplace, IfNotExists bool
	}

	// AlterConnection is ALTER CONNECTION.
	AlterConnection struct {
		is
		Name    string
		Options []catalog.Option
		// Removed names the options that are set to DEFAULT.
		Removed []string
	}

	// ShowObjects is SHOW OBJECTS FROM CONNECTION.
	ShowObjects struct {
		is
		Connection, Like string
	}

	// ShowTrinoQuery is SHOW TRINO QUERY.
	ShowTrinoQuery struct {
		is
		Table catalog.Name
	}

	// TestConnection is TEST CONNECTION.
	TestConnection struct {
		is
		Name string
	}

	// Merge is MERGE. Its texts are SQL.
	Merge struct {
		is
		Target          catalog.Name
		Alias           string
		Source          string // a table or a subquery
		SourceAlias, On string
		Branches        []Branch
	}

	// Nothing is a statement that MySQL's tools send, and that has no work to do here.
	Nothing struct{ is }
)

// An Edit changes a table's definition.
type Edit func(*catalog.Table) error

// A Verb is what is done with an activity.
type Verb int

// The verbs.
const (
	Show Verb = iota
	ShowRejects
	Cancel
	Wait
	Undo
	Approve
)

// A Match says which rows a Branch of a MERGE is for.
type Match int

// The kinds of match.
const (
	Matched Match = iota
	SourceOnly
	TargetOnly
)

// A Branch is one WHEN of a MERGE.
type Branch struct {
	Match     Match
	Condition string
	Delete    bool
	Fields    []string // empty where an INSERT lists none
	Values    []string
}
