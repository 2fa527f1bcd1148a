package syntax

type (
	// CommentContainer is CREATE FILE CONTAINER, or else ALTER FILE CONTAINER.
	CommentContainer struct {
		is
		Name, Comment string
		Create        bool
	}

	// ShowContainers is SHOW FILE CONTAINER, or with no name SHOW FILE CONTAINERS.
	ShowContainers struct {
		is
		Name string
	}

	// ShowFiles is SHOW FILES IN FILE CONTAINER.
	ShowFiles struct {
		is
		Container string
	}

	// DropFile is ALTER FILE CONTAINER … DROP FILE.
	DropFile struct {
		is
		Container, File string
	}
)

// container reads the statements that look at uploads before they are loaded, from their first word.
func (p *parser) container() Statement {
	switch words := p.either("CREATE FILE CONTAINER", "ALTER FILE CONTAINER", "SHOW FILE CONTAINERS", "SHOW FILE CONTAINER",
		"SHOW FILES IN FILE CONTAINER", "PREVIEW"); words {
	case "CREATE FILE CONTAINER", "ALTER FILE CONTAINER":
		s := CommentContainer{Name: p.identifier(), Create: words == "CREATE FILE CONTAINER"}
		if !s.Create && p.accept("DROP FILE") {
			return DropFile{Container: s.Name, File: p.string()}
		}
		if !s.Create || p.token.Kind != End {
			p.expect("COMMENT")
			s.Comment = p.string()
		}
		return s
	case "SHOW FILE CONTAINERS":
		return ShowContainers{}
	case "SHOW FILE CONTAINER":
		return ShowContainers{Name: p.identifier()}
	case "SHOW FILES IN FILE CONTAINER":
		return ShowFiles{Container: p.identifier()}
	case "PREVIEW":
		return p.preview()
	}
	return nil
}
