package console

// catalogRoutes has the Data Catalog's lists, and the pages of tables, connections, queries and accounts.
func catalogRoutes() routes {
	return routes{
		"GET /tables":                   listTables,
		"GET /tables/{name}":            showTable,
		"GET /datasets":                 listDatasets,
		"GET /datasets/{name}":          showDataset,
		"GET /connections":              listConnections,
		"POST /connections/{name}/test": testConnection,
		"GET /tasks":                    listTasks,
	}
}
