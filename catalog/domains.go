package catalog

// Domains lists the security domains.
func Domains() []string {
	return []string{ManageTables, OwnTables, CreateTables, CreateDatasets, ManageConnections, ManageContainers}
}
