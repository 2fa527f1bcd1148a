package connectors

import (
	"github.com/prism/prism/connectors/internal/format/xlsx"
	"github.com/prism/prism/connectors/internal/transfer/unpack"
	"github.com/prism/prism/connectors/source"
)

// A Sheet is one sheet of a workbook.
type Sheet struct{ File, Name string }

// Sheets lists the sheets of those files that are workbooks.
func Sheets(files []source.File) (sheets []Sheet, err error) {
	for _, file := range files {
		members, err := unpack.Members(file)
		if err != nil {
			return nil, unreadable(file.Name, err)
		}
		for _, m := range members {
			names, err := sheetNames(m)
			if err != nil {
				return nil, unreadable(m.Name, err)
			}
			for _, name := range names {
				sheets = append(sheets, Sheet{m.Name, name})
			}
		}
	}
	return sheets, nil
}

func sheetNames(m unpack.Member) ([]string, error) {
	if format, err := detectFormat(m.Name, m.Head); err != nil || format != formatXLSX {
		return nil, err
	}
	file, err := m.Seekable()
	if err != nil {
		return nil, err
	}
	return xlsx.SheetNames(file)
}
