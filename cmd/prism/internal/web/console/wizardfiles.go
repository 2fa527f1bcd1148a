package console

import (
	"net/http"
	"slices"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

func (v *visit) draftFiles(d *draft) ([]data.File, error) {
	files, err := v.db.Files(v.Context(), d.container())
	if data.Is(err, http.StatusNotFound) {
		return nil, nil
	}
	return files, err
}

// changeFiles removes the file that the form names, or else adds its files, each in the place of any earlier one of its name.
func (v *visit) changeFiles(d *draft) error {
	d.typed = nil
	if v.files == nil {
		return v.db.DropFile(v.Context(), d.container(), v.PostForm.Get("remove"))
	}
	earlier, err := v.draftFiles(d)
	if err != nil {
		return err
	}
	received, failure := v.receive(d.container())
	for _, old := range earlier {
		if !slices.ContainsFunc(received, func(f data.File) bool { return f.Name == old.Name }) {
			continue
		}
		if err := v.db.DropFile(v.Context(), d.container(), old.Name); err != nil {
			return err
		}
	}
	return failure
}
