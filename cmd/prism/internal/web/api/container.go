package api

import (
	"fmt"
	"io"
	"net/http"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// containerPrefix goes before an id, to give the container's name in SQL.
const containerPrefix = "container_"

type file struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Length int64     `json:"fileLength"`
	State  reference `json:"state"`
}

// showFile shows a file that has arrived, since no other is kept.
func showFile(container string, f data.File) file {
	id := idOf(fmt.Sprint("file ", f.Size), catalog.Name{Database: container, Name: f.Name})
	return file{id, f.Name, f.Size, choice("File_State", "Success")}
}

func createContainer(c *call) (reference, error) {
	id := data.NewID()
	return reference{ID: id}, c.db.Exec(c.Context(), "CREATE FILE CONTAINER "+script.Name(containerPrefix+id))
}

// findContainer returns a container's name in SQL.
func (c *call) findContainer(id string) (string, error) {
	container, err := c.db.Container(c.Context(), containerPrefix+id)
	if data.Is(err, http.StatusNotFound) {
		err = data.Refuse(http.StatusNotFound, "you have no such file container; one lasts 24 hours")
	}
	return container.Name, err
}

func listFiles(c *call) ([]file, error) {
	container, err := c.findContainer(c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	files, err := c.db.Files(c.Context(), container)
	shown := make([]file, len(files))
	for i, f := range files {
		shown[i] = showFile(container, f)
	}
	return shown, err
}

func fillContainer(c *call) (file, error) {
	container, err := c.findContainer(c.PathValue("id"))
	if err != nil {
		return file{}, err
	}
	return c.receive(container)
}

// receive streams a form's files into a container, and shows the last.
func (c *call) receive(container string) (last file, err error) {
	form, err := c.MultipartReader()
	if err != nil {
		return last, data.Invalid("file", "send multipart/form-data, with the file in a part named file")
	}
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && last.ID != "":
			return last, nil
		case err == io.EOF:
			return last, data.Invalid("file", "the form has no part named file or uploadFile")
		case err != nil:
			return last, data.Invalid("file", "the form cannot be read: %v", err)
		case part.FormName() == "file" || part.FormName() == "uploadFile":
			f, err := c.db.Upload(c.Context(), container, part)
			if err != nil {
				return last, err
			}
			last = showFile(container, f)
		}
	}
}
