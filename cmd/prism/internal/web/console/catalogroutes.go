package console

import "github.com/prism/prism/catalog"

// catalogRoutes has the Data Catalog's lists, and the pages of tables, connections, queries and accounts.
func catalogRoutes() routes {
	running := newQueries()
	all := routes{
		"GET /connections/{name}":       showConnection,
		"POST /connections/{name}/test": testConnection,
		"GET /new/connection":           chooseConnectionType,
		"POST /query/cancel":            running.cancel,
		"GET /access":                   listAccounts,
		"GET /access/account":           aboutAccount(showAccount),
		"POST /access/revoke":           aboutAccount(revokeGrant),
	}
	forms := routes{
		"/new/table":                 makeTable,
		"/tables/{name}/settings":    about(editTable),
		"/tables/{name}/drop":        defining(dropTable),
		"/dropped/{id}":              restoreTable,
		"/tables/{name}/add-field":   defining(addField),
		"/tables/{name}/field":       defining(editField),
		"/tables/{name}/drop-field":  defining(dropField),
		"/tables/{name}/key":         defining(editKey),
		"/tables/{name}/check":       defining(editCheck),
		"/tables/{name}/unique":      defining(addUnique),
		"/tables/{name}/foreign-key": defining(addForeignKey),
		"/tables/{name}/drop-rule":   defining(dropRule),

		"/new/connection/{type}":      makeConnection,
		"/connections/{name}/edit":    managing(editConnection),
		"/connections/{name}/drop":    managing(dropConnection),
		"/connections/{name}/share":   managing(shareConnection),
		"/connections/{name}/unshare": managing(unshareConnection),

		"/query": running.serve,

		"/new/user":             makeUser,
		"/new/role":             makeRole,
		"/access/password":      aboutAccount(setPassword),
		"/access/drop":          aboutAccount(dropAccount),
		"/access/role":          aboutAccount(grantRole),
		"/access/database":      aboutAccount(grantWidely),
		"/access/administrator": aboutAccount(makeAdministrator),
	}
	for _, t := range catalogTabs() {
		all["GET "+t.path()] = t.show
	}
	for _, path := range []string{"/tables/{name}", "/views/{name}", "/datasets/{name}"} {
		all["GET "+path] = about(showSubject)
		forms[path+"/share"], forms[path+"/unshare"] = owning(share), owning(unshare)
		forms[path+"/policy"], forms[path+"/drop-policy"] = owning(editRestriction(catalog.RowPolicy)), owning(dropRestriction(catalog.RowPolicy))
		forms[path+"/mask"], forms[path+"/drop-mask"] = owning(editRestriction(catalog.Mask)), owning(dropRestriction(catalog.Mask))
	}
	for path, handle := range forms {
		all["GET "+path], all["POST "+path] = handle, handle
	}
	return all
}
