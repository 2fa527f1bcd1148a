package console

import (
	"io"
	"net/http"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// uploadPrefix starts the names of the console's file containers.
const uploadPrefix = "console_"

func readShort(r io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(r, 256)) // a part that is cut short is not the token
	return string(text)
}

// receive streams the form's files into a container, and counts them.
func (v *visit) receive(container string) (n int, err error) {
	for v.files != nil {
		part, err := v.files.NextPart()
		switch {
		case err == io.EOF:
			return n, nil
		case err != nil:
			return n, data.Refuse(http.StatusBadRequest, "the upload was cut short: %v", err)
		case part.FileName() != "":
			if _, err := v.db.Upload(v.Context(), container, part); err != nil {
				return n, err
			}
			n++
		}
	}
	return 0, nil
}

// runWithFiles starts an activity with the form's files, in a container that is
// empty if there are none, and goes to its page, or else back.
func (v *visit) runWithFiles(back string, start func(container string) (data.Activity, error)) error {
	var a data.Activity
	container := uploadPrefix + data.NewID()
	n, err := v.receive(container)
	if n == 0 {
		container = ""
	}
	if err == nil {
		a, err = start(container)
	}
	if err == nil {
		return v.redirect(activityPath(a.ID))
	} else if n > 0 {
		v.db.DropContainer(v.Context(), container)
	}
	return v.report(back, "", err)
}
