package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed pages static
var files embed.FS

// pages has each page's template, joined to those that all share.
type pages map[string]*template.Template

func parsePages() pages {
	parts := append([]string{"pages/layout.html", "pages/parts.html"}, embedded("pages/parts/*.html")...)
	shared := template.Must(template.New("layout.html").Funcs(functions()).Funcs(catalogFunctions()).ParseFS(files, parts...))
	all := pages{}
	for _, name := range embedded("pages/*.html") {
		all[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return all
}

// embedded lists the console's files that match a pattern.
func embedded(pattern string) []string {
	names, _ := fs.Glob(files, pattern) // every pattern is a well formed constant
	return names
}

// A frame is what is around the content of a page.
type frame struct {
	Template, Title string
	// Section is the entry of the navigation that the page belongs to.
	Section     string
	User, Token string
	Notice      *notice
	status      int
}

// failing has the page say why its form was refused, if it was.
func (f frame) failing(v *visit, err error) frame {
	if err != nil {
		p := v.explain(err)
		f.Notice, f.status = &notice{p.Message, true}, p.Status
	}
	return f
}

// show renders a whole page before it sends any, so that a failure is not half of one.
func show[T any](v *visit, f frame, page T) error {
	if v.session != nil {
		f.User, f.Token = v.session.pass.User(), v.session.token
		if f.Notice == nil && v.Header.Get("Prism-Refresh") == "" {
			f.Notice = v.session.notice.Swap(nil)
		}
	}
	var html bytes.Buffer
	err := v.pages[f.Template].Execute(&html, struct {
		frame
		Page T
	}{f, page})
	if err != nil {
		v.log.Error("cannot render a page", "page", f.Template, "error", err)
		http.Error(v.w, "Prism could not show this page; its log says why", http.StatusInternalServerError)
		return nil
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.Header().Set("Prism-Page", "1") // by which the script tells it from a proxy's
	v.w.WriteHeader(cmp.Or(f.status, http.StatusOK))
	_, _ = v.w.Write(bytes.ToValidUTF8(html.Bytes(), []byte("\uFFFD"))) // which fails only when the client has left
	return nil
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
