package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/internal/format/spell"
)

// More of Excel's limits.
const (
	maxCellLength = 32_767 // in UTF-16
	maxDigits     = 15
)

// The places in cellXfs of the styles that are written.
const (
	asNumber = iota
	asText
	asEmptyText
	asDate
	asTime
	asFineTime
	asWhole
	asAmount
)

const (
	spreadsheetML = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relationList  = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	contentTypes  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// frame is the parts of a workbook of one sheet, the last of which is that sheet's start.
// It is written here since the libraries keep a whole workbook in memory.
func frame(columns int) []struct{ name, text string } {
	return []struct{ name, text string }{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `styles+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentTypes + `worksheet+xml"/></Types>`},
		{"_rels/.rels", relationList + `<Relationship Id="rId1" Type="` + relationTypes + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + spreadsheetML + ` xmlns:r="` + relationTypes + `"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationList +
			`<Relationship Id="rId1" Type="` + relationTypes + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + relationTypes + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", `<styleSheet ` + spreadsheetML + `><numFmts count="3"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
			`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/><numFmt numFmtId="166" formatCode="yyyy\-mm\-dd\ hh:mm:ss.000"/></numFmts>` +
			`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
			`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
			`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
			`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
			`<cellXfs count="8">` + cellFormat(0, "") + cellFormat(49, "") + cellFormat(49, ` quotePrefix="1"`) +
			cellFormat(164, "") + cellFormat(165, "") + cellFormat(166, "") + cellFormat(1, "") + cellFormat(2, "") + `</cellXfs>` +
			`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
		{"xl/worksheets/sheet1.xml", fmt.Sprintf(`<worksheet %s><cols><col min="1" max="%d" width="22" customWidth="1"/></cols><sheetData>`, spreadsheetML, columns)},
	}
}

func cellFormat(numberFormat int, more string) string {
	return fmt.Sprintf(`<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"%s/>`, numberFormat, more)
}

// A Writer writes a workbook of one sheet. It writes no formula. A value that
// Excel would change, as it does a number of 16 digits, is written as text.
type Writer struct {
	*spell.Writer
	archive *zip.Writer
	sheet   io.Writer
	fields  []catalog.SourceField
	columns []string // their letters
	above   int64    // the rows above the first of the data
}

// NewWriter starts a file.
func NewWriter(to io.Writer, fields []catalog.SourceField, header bool) (_ *Writer, err error) {
	w := &Writer{archive: zip.NewWriter(to), fields: fields}
	for _, part := range frame(len(fields)) {
		if w.sheet, err = w.archive.Create(part.name); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w.sheet, xml.Header+part.text); err != nil {
			return nil, err
		}
	}
	w.Writer = spell.NewWriter(w.sheet, w.appendRows)
	names := make(batch.Batch, len(fields))
	for i, f := range fields {
		w.columns = append(w.columns, columnName(i))
		names[i].Type.Kind = catalog.Text
		names[i].AppendText([]byte(f.Name))
	}
	if !header {
		return w, nil
	}
	row, err := w.appendRows(nil, names, 1)
	if err != nil {
		return nil, err
	}
	w.above = 1
	_, err = w.sheet.Write(row)
	return w, err
}

// Close ends the file.
func (w *Writer) Close() error {
	if _, err := io.WriteString(w.sheet, "</sheetData></worksheet>"); err != nil {
		return err
	}
	return w.archive.Close()
}

func (w *Writer) appendRows(dst []byte, b batch.Batch, first int64) (_ []byte, err error) {
	if w.above+first-1+int64(b.Len()) > maxRows {
		return nil, catalog.OverLimit.Errorf("a sheet has room for 1,048,576 rows, its header included, and there are more; export CSV or Parquet")
	}
	for row := range b.Len() {
		number := strconv.FormatInt(w.above+first+int64(row), 10)
		dst = append(append(append(dst, `<row r="`...), number...), `">`...)
		start := len(dst)
		for i := range b {
			if b[i].Nulls[row] {
				continue
			}
			dst = append(append(append(dst, `<c r="`...), w.columns[i]...), number...)
			if dst, err = appendCell(dst, &b[i], row); err != nil {
				return nil, catalog.TooLong.Errorf("row %d, %s: %w", first+int64(row), w.fields[i].Name, err)
			}
		}
		if len(dst) == start {
			return nil, catalog.BadValue.Errorf("row %d has nothing but NULL, and an empty row of a sheet is no row; leave it out, or add a column", first+int64(row))
		}
		dst = append(dst, "</row>"...)
	}
	return dst, nil
}

// appendCell appends a cell from just after its reference.
func appendCell(dst []byte, v *batch.Vector, row int) ([]byte, error) {
	var memory [64]byte
	text := spell.Value(memory[:0], v, row)
	switch t := v.Type; {
	case t.Kind == catalog.Boolean:
		return append(strconv.AppendInt(append(dst, `" t="b"><v>`...), v.Ints[row], 10), "</v></c>"...), nil
	case t.IsNumber() && isKept(text):
		return appendNumberCell(dst, text, numberStyle(t)), nil
	case t.IsTime():
		if days, ok := serial(v.Time(row)); ok {
			return appendNumberCell(dst, strconv.AppendFloat(memory[:0], days, 'f', -1, 64), timeStyle(t)), nil
		}
	}
	return appendTextCell(dst, text)
}

// isKept reports whether Excel keeps all of a number.
func isKept(number []byte) bool {
	digits := bytes.TrimLeft(number, "-0.")
	if bytes.IndexByte(number, '.') >= 0 {
		digits = bytes.TrimRight(digits, "0")
	}
	return len(digits)-bytes.Count(digits, []byte(".")) <= maxDigits && bytes.IndexByte(number, 'e') < 0
}

func numberStyle(t catalog.Type) int {
	switch {
	case t.Kind != catalog.Double && t.Scale == 0:
		return asWhole
	case t.Scale == 2:
		return asAmount
	}
	return asNumber
}

func timeStyle(t catalog.Type) int {
	switch {
	case t.Kind == catalog.Date:
		return asDate
	case t.Scale == 0:
		return asTime
	}
	return asFineTime
}

// serial returns a time as Excel counts days. Its calendar is right from March 1900, and its clock to the millisecond.
func serial(at time.Time) (days float64, ok bool) {
	const unixEpoch, firstGoodDay, millisPerDay = 25_569, 61, 24 * 60 * 60 * 1000
	days = float64(at.UnixMilli()+unixEpoch*millisPerDay) / millisPerDay
	return days, math.Floor(days) >= firstGoodDay && at.Nanosecond()%int(time.Millisecond) == 0
}

func appendStyle(dst []byte, style int) []byte {
	return strconv.AppendInt(append(dst, `" s="`...), int64(style), 10)
}

func appendNumberCell(dst, number []byte, style int) []byte {
	return append(append(append(appendStyle(dst, style), `"><v>`...), number...), "</v></c>"...)
}

func appendTextCell(dst, text []byte) ([]byte, error) {
	if len(text) > maxCellLength && len(utf16.Encode(bytes.Runes(text))) > maxCellLength {
		return nil, errors.New("a cell of a sheet has room for 32,767 characters; export CSV or Parquet")
	}
	style := asText
	if len(text) == 0 {
		style = asEmptyText
	}
	dst = append(appendStyle(dst, style), `" t="inlineStr"><is><t`...)
	if hasLooseSpace(text) {
		dst = append(dst, ` xml:space="preserve"`...)
	}
	dst = append(dst, '>')
	for len(text) > 0 {
		if plain := plainPrefix(text); plain > 0 {
			dst, text = append(dst, text[:plain]...), text[plain:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '&' || r == '<' || r == '>':
			dst = fmt.Appendf(dst, "&#%d;", r)
		case r < ' ' && r != '\t' && r != '\n', r == 0xFFFE, r == 0xFFFF, bytes.HasPrefix(text, []byte("_x")):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return append(dst, "</t></is></c>"...), nil
}

// hasLooseSpace reports whether a text has white space that a reader may drop: any but single spaces between words.
func hasLooseSpace(text []byte) bool {
	return len(bytes.TrimSpace(text)) < len(text) || bytes.Contains(text, []byte("  ")) || slices.ContainsFunc(text, func(c byte) bool { return c < ' ' })
}

// plainPrefix returns how many bytes at the start of a text are sure to need no escape.
func plainPrefix(text []byte) int {
	const startOfFFFE = 0xEF
	for i, c := range text {
		if c < ' ' || c == '&' || c == '<' || c == '>' || c == '_' || c == startOfFFFE {
			return i
		}
	}
	return len(text)
}
