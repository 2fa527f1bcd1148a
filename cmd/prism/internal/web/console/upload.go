package console

import (
	"io"
	"net/http"
	"net/url"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// uploadPrefix starts the names of the console's file containers.
const uploadPrefix = "console_"

func readShort(r io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(r, 256)) // a part that is cut short is not the token
	return string(text)
}

// receive streams the form's files into a container, and returns those that have arrived. The form's other values join PostForm.
func (v *visit) receive(container string) (received []data.File, err error) {
	if v.files == nil {
		return nil, nil
	}
	v.PostForm = url.Values{}
	for room := int64(maxForm); room > 0; {
		part, err := v.files.NextPart()
		if err == io.EOF {
			return received, nil
		} else if err != nil {
			return received, errCutShort(err)
		}
		if part.FileName() == "" {
			value, err := io.ReadAll(io.LimitReader(part, room))
			if err != nil {
				return received, errCutShort(err)
			}
			v.PostForm.Add(part.FormName(), string(value))
			room -= int64(1 + len(part.FormName()) + len(value))
			continue
		}
		file, err := v.db.Upload(v.Context(), container, part)
		if err != nil {
			return received, err
		}
		received = append(received, file)
	}
	return received, data.Refuse(http.StatusBadRequest, "the form is larger than 4 MiB, apart from its files")
}

func errCutShort(cause error) error {
	return data.Refuse(http.StatusBadRequest, "the upload was cut short: %v", cause)
}

// runWithFiles starts an activity with the form's files, in a container that is
// empty if there are none, and goes to its page, or else back.
func (v *visit) runWithFiles(back string, start func(container string) (data.Activity, error)) error {
	var a data.Activity
	container := uploadPrefix + data.NewID()
	files, err := v.receive(container)
	if len(files) == 0 {
		container = ""
	}
	if err == nil {
		a, err = start(container)
	}
	if err == nil {
		return v.redirect(activityPath(a.ID))
	} else if len(files) > 0 {
		v.db.DropContainer(v.Context(), container)
	}
	return v.report(back, "", err)
}
