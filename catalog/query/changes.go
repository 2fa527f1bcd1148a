package query

// Changes is a query whose rows say how to change a table. Columns are given
// by their index in Rows.
type Changes struct {
	Rows *Select
	// RowID is the WPA_RowID of the row to change, which is NULL to insert one.
	// It is -1 if every row is inserted.
	RowID int
	// Tag tells which branch a row takes, if the branches have tags. A row with
	// no branch's tag changes nothing.
	Tag      int
	Branches []Branch
	// Stored says that the values are a table's own, each used once, and so fit their types and a row.
	Stored bool
}

// A Branch is one way in which rows of Changes change the table.
type Branch struct {
	Tag     string
	Delete  bool
	Columns []int // of each field's new value, or -1 for NULL
}
