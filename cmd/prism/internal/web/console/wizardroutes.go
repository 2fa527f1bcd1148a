package console

// taskRoutes has the pages of one task, and those of the wizard.
func taskRoutes() routes {
	return routes{
		"GET /tasks/{name}":         showTask,
		"POST /tasks/{name}/{verb}": changeTask,

		"POST /wizard":             startWizard,
		"GET /wizard/{id}/{step}":  wizard,
		"POST /wizard/{id}/{step}": wizard,
	}
}
