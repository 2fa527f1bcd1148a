package syntax

import "github.com/prism/prism/catalog"

// How many records a PREVIEW gives, unless it says, and at most.
const (
	defaultPreview = 20
	maxPreview     = 1000
)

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

	// Preview is PREVIEW SOURCE. Its change has no operation or target.
	Preview struct {
		is
		Change catalog.Change
		Limit  int
	}
)

// container reads the statements that look at uploads before they are loaded, from their first word.
func (p *parser) container() Statement {
	switch words := p.either("CREATE FILE CONTAINER", "ALTER FILE CONTAINER", "SHOW FILE CONTAINERS", "SHOW FILE CONTAINER",
		"SHOW FILES IN FILE CONTAINER", "PREVIEW SOURCE"); words {
	case "CREATE FILE CONTAINER", "ALTER FILE CONTAINER":
		s := CommentContainer{Name: p.identifier(), Create: words == "CREATE FILE CONTAINER"}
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
	case "PREVIEW SOURCE":
		s := Preview{Change: catalog.Change{Source: p.source()}, Limit: defaultPreview}
		if p.reading(&s.Change); p.accept("LIMIT") {
			if s.Limit = p.size(); s.Limit > maxPreview {
				p.refuse(catalog.Syntax.Errorf("a PREVIEW has at most %d rows; to read them all, make a dataset", maxPreview))
			}
		}
		return s
	}
	return nil
}
