package xlsx

import "github.com/prism/prism/connectors/source"

// SheetNames lists a workbook's sheets in their order, hidden ones included.
func SheetNames(f source.File) ([]string, error) {
	book, err := openWorkbook(f)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	names := make([]string, len(book.Sheets))
	for i, entry := range book.Sheets {
		names[i] = entry.Name
	}
	return names, nil
}
