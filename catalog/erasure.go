package catalog

// Erase is the operation that removes rows from a table and from all that is kept of it.
const Erase Operation = "ERASE"
