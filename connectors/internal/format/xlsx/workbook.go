package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// maxSmallPart bounds the parts that are decoded whole: all but sheets and strings.
const maxSmallPart = 32 << 20

var errNotWorkbook = errors.New("it is not an Excel workbook; save it as xlsx or CSV")

// A workbook is an open xlsx file: a zip of XML parts that refer to each other.
type workbook struct {
	io.Closer
	archive *zip.Reader
	links   []link

	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		Pending bool `xml:"fullCalcOnLoad,attr"` // it asks Excel to compute every formula
	} `xml:"calcPr"`
	Sheets []sheetEntry `xml:"sheets>sheet"`
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
}

// A link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openWorkbook(f source.File) (*workbook, error) {
	contents, err := f.Open()
	if err != nil {
		return nil, err
	}
	w := &workbook{Closer: contents}
	if err := w.load(contents, f.Size); err != nil {
		_ = contents.Close()
		return nil, err
	}
	return w, nil
}

func (w *workbook) load(r io.ReaderAt, size int64) (err error) {
	if w.archive, err = zip.NewReader(r, size); err != nil {
		return fmt.Errorf("%w (%w)", errNotWorkbook, err)
	}
	if w.links, err = w.linksOf(""); err != nil {
		return errNotWorkbook
	}
	main := w.target("officeDocument")
	if err := w.decode(main, w); err != nil || len(w.Sheets) == 0 {
		return errNotWorkbook
	}
	w.links, err = w.linksOf(main)
	return err
}

// linksOf returns a part's links, with their targets as names in the zip.
func (w *workbook) linksOf(part string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	dir, _ := path.Split(part)
	err := w.decode(linksPart(part), &list)
	for i, l := range list.Links {
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(dir, l.Target)
		}
		list.Links[i].Target = strings.TrimPrefix(l.Target, "/")
	}
	return list.Links, err
}

func linksPart(part string) string {
	dir, name := path.Split(part)
	return dir + "_rels/" + name + ".rels"
}

// target returns the name of the part of one kind, or "" if there is none.
func (w *workbook) target(kind string) string {
	for _, l := range w.links {
		if path.Base(l.Type) == kind {
			return l.Target
		}
	}
	return ""
}

// partOf returns the name of the part that holds a sheet.
func (w *workbook) partOf(entry sheetEntry) (string, error) {
	i := slices.IndexFunc(w.links, func(l link) bool { return l.ID == entry.Link })
	if i < 0 {
		return "", damaged(fmt.Errorf("it lacks the sheet %q", entry.Name))
	}
	return w.links[i].Target, nil
}

func (w *workbook) find(part string) *zip.File {
	for _, f := range w.archive.File {
		if strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), part) {
			return f
		}
	}
	return nil
}

func (w *workbook) open(part string) (io.ReadCloser, error) {
	f := w.find(part)
	if f == nil {
		return nil, damaged(fmt.Errorf("it lacks %q", part))
	}
	return f.Open()
}

func (w *workbook) decode(part string, into any) error {
	r, err := w.open(part)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := xml.NewDecoder(io.LimitReader(r, maxSmallPart)).Decode(into); err != nil {
		return damaged(fmt.Errorf("%s: %w", part, err))
	}
	return nil
}

// candidates returns the sheet of the given name, else of that number. With
// neither, it returns all the worksheets that Excel shows.
func (w *workbook) candidates(want string) ([]sheetEntry, error) {
	sheets := slices.DeleteFunc(slices.Clone(w.Sheets), func(s sheetEntry) bool {
		if want != "" {
			return !strings.EqualFold(s.Name, want)
		}
		isChart := func(l link) bool { return l.ID == s.Link && path.Base(l.Type) == "chartsheet" }
		return s.State != "" && s.State != "visible" || slices.ContainsFunc(w.links, isChart)
	})
	if len(sheets) > 0 {
		return sheets, nil
	}
	if n, err := strconv.Atoi(cmp.Or(want, "1")); err == nil && n >= 1 && n <= len(w.Sheets) {
		return w.Sheets[n-1 : n], nil
	}
	return nil, fmt.Errorf("it has no sheet %q; its sheets are %s", want, w.sheetNames())
}

func (w *workbook) sheetNames() string {
	var names []string
	for _, s := range w.Sheets[:min(len(w.Sheets), 20)] {
		names = append(names, fmt.Sprintf("%.40q", s.Name))
	}
	return strings.Join(names, ", ")
}

func damaged(err error) error {
	return catalog.BadSource.Errorf("the workbook is damaged (%w); open it in Excel and save it again", err)
}
