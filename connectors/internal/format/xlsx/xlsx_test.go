package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/prism/prism/connectors/internal/format/grid"
	"github.com/prism/prism/connectors/internal/format/sourcetest"
	"github.com/prism/prism/connectors/internal/format/xlsx"
	"github.com/prism/prism/connectors/source"
)

func detect() xlsx.Options {
	return xlsx.Options{Rules: grid.Rules{SkipLines: grid.Detect, SkipFooter: grid.Detect}}
}

func save(t *testing.T, book *excelize.File) source.File {
	t.Helper()
	buf, err := book.WriteToBuffer()
	require.NoError(t, err)
	return sourcetest.File("a.xlsx", buf.Bytes())
}

// handMade returns a workbook with the given XML for its rows, one number format
// and one shared string.
func handMade(t *testing.T, rows, format, shared string) source.File {
	t.Helper()
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for name, xml := range map[string]string{
		"_rels/.rels":  `<Relationships><Relationship Type="x/officeDocument" Target="/xl/w.xml"/></Relationships>`,
		"xl/w.xml":     `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/sheet.xml": `<x:worksheet><x:sheetData>` + rows + `</x:sheetData></x:worksheet>`,
		"xl/sst.xml":   `<sst><si>` + shared + `</si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='` + format + `'/></numFmts>` +
			`<cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/_rels/w.xml.rels": `<Relationships><Relationship Id="1" Target="sheet.xml"/>` +
			`<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="sst.xml"/></Relationships>`,
	} {
		part, err := w.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = io.WriteString(part, xml)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return sourcetest.File("a.xlsx", buf.Bytes())
}

const headerRow = `<row><c t="inlineStr"><is><t>a</t></is></c></row>`

func show(f source.File, o xlsx.Options) (string, error) {
	s, err := xlsx.Open(f, o)
	if err != nil {
		return "", err
	}
	shown, err := sourcetest.Show(s)
	return strings.Join(append(shown, s.Notes...), " / "), err
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct{ stored, format, want string }{
		{"1234.5678", "#,##0.00", "1234.5678"},
		{"0.30000000000000004", "General", "0.3"},
		{"4.3499999999999996", "General", "4.35"},
		{"0.3333333333333333", "General", "0.3333333333333333"},
		{"1234567890123456789", "0.00E+00", "1234567890123456789"},
		{"1.23456789012345E+17", "General", "123456789012345000"},
		{"1E-7", "General", "0.0000001"},
		{"0.125", "0.0%", "0.125"},
		{"-120.50", "0.00", "-120.5"},
		{"100.00", "0.00", "100"},
		{"007.5", "General", "7.5"},
		{".5", "General", "0.5"},
		{"-5", `[Red]0 "days";[$USD-409]\ 0\h`, "-5"},
		{"2134", "00000", "02134"},
		{"21340001", `00000\-0000`, "02134-0001"},
		{"123456", "00000", "123456"},
		{"45385", "dd/mm/yyyy", "2024-04-03"},
		{"45385", "[$-409]mmm;@", "2024-04-03"},
		{"45385.5", "m/d/yy", "2024-04-03 12:00:00"},
		{"45385.5208333", "m/d/yy h:mm AM/PM", "2024-04-03 12:30:00"},
		{"45385.500002893519", "yyyy-mm-dd hh:mm:ss.000", "2024-04-03 12:00:00.250"},
		{"0.75", "h:mm", "18:00:00"},
		{"1.5625", "[h]:mm", "37:30:00"},
		{"10.5625115", "[h]:mm:ss.000", "253:30:00.994"},
		{"1", "yyyy-mm-dd", "1900-01-01"},
		{"2958465", "yyyy-mm-dd", "9999-12-31"},
		{"59", "yyyy-mm-dd", "1900-02-28"},
		{"60", "yyyy-mm-dd", "1900-02-29"},
		{"61", "yyyy-mm-dd", "1900-03-01"},
		{"0", "yyyy-mm-dd", "0"},
		{"20240403", "yyyy-mm-dd", "20240403"},
	} {
		got, err := show(handMade(t, headerRow+"<row><c><v>"+c.stored+"</v></c></row>", c.format, ""), detect())
		require.NoError(t, err)
		assert.Equal(t, "a / 2: "+c.want, got, c.format)
	}
}

func TestSpellingsOfATag(t *testing.T) {
	for _, cell := range []string{
		`<c r="A2" t="s"><v>0</v></c>`,
		"<x:c\n\tr = 'A2'\r\nx:t= \"s\" ><x:v >0</x:v ></x:c>",
		`<c a="t='n' > /" b='"' t="s"><v>0</v></c>`,
	} {
		got, err := show(handMade(t, headerRow+"<row>"+cell+"</row>", "", "<t>shared</t>"), detect())
		require.NoError(t, err)
		assert.Equal(t, "a / 2: shared", got, cell)
	}
}

func TestNoiseOfFormulas(t *testing.T) {
	for _, c := range []struct{ stored, format, want string }{
		{"34.559999999999945", "0.00", "34.56"},
		{"-34.559999999999945", "General", "-34.56"},
		{"34.559999999999945", "#,##0", "34.56"},
		{"-5.6843418860808015E-14", "0.00", "0"},
		{"0.12345677999999989", "0.000000%", "0.12345678"},
		{"5E-14", "General", "0.00000000000005"},
		{"5E-14", "0.00E+00", "0.00000000000005"},
		{"34.56000001", "0.00", "34.56000001"},
		{"0.3333333333333333", "0.00", "0.3333333333333333"},
	} {
		got, err := show(handMade(t, headerRow+"<row><c><f>B2-C2</f><v>"+c.stored+"</v></c></row>", c.format, ""), detect())
		require.NoError(t, err)
		assert.Equal(t, "a / 2: "+c.want, got, c.format)
	}
	got, err := show(handMade(t, headerRow+"<row><c><v>34.5599999999</v></c></row>", "0.00", ""), detect())
	require.NoError(t, err)
	assert.Equal(t, "a / 2: 34.5599999999", got, "a number that was typed in has no noise")
}

func TestCells(t *testing.T) {
	const shared = `<r><t xml:space="preserve"> 東</t></r><r><t>京_x000D__x005F_x000D_</t></r><rPh><t>とう</t></rPh>`
	for cell, want := range map[string]string{
		`<c t="s"><v>0</v></c>`:                             "a / 2:  東京\r_x000D_",
		`<c t="inlineStr"><v>7.0</v><is><t>7.</t></is></c>`: "a / 2: 7.",
		`<c t="inlineStr"><is><t>7.</t></is><v>7.0</v></c>`: "a / 2: 7.",
		`<c t="inlineStr"><v>7</v></c>`:                     "a / 2: 7",
		`<c t="b"><v>0</v></c>`:                             "a / 2: FALSE",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:             "a / 2: #DIV/0!",
		`<c t="d"><v>2024-04-03T00:00:00Z</v></c>`:          "a / 2: 2024-04-03T00:00:00Z",
		`<c><f>1+1</f><v>2</v></c>`:                         "a / 2: 2",
		`<c t="str"><f>""</f><v></v></c>`:                   "a",
		`<c><f>1+1</f><v></v></c>`:                          "a / 2: MALFORMED",
		`<c t="str"><f>1+1</f></c>`:                         "a / 2: MALFORMED",
	} {
		got, err := show(handMade(t, headerRow+"<row>"+cell+"</row>", "General", shared), detect())
		require.NoError(t, err)
		assert.Equal(t, want, got, cell)
	}
}

func TestTableBelowATitle(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		require.NoError(t, book.SetCellStr("Sheet1", "B2", "Staff"))
		require.NoError(t, book.SetSheetRow("Sheet1", "B4", &[]string{"id", "pay", "hired"}))
		for _, row := range []string{"5", "7"} {
			require.NoError(t, book.SetCellStr("Sheet1", "B"+row, "007"))
			require.NoError(t, book.SetCellValue("Sheet1", "D"+row, time.Date(2024, 4, 3, 9, 30, 0, 0, time.UTC)))
		}
		require.NoError(t, book.SetCellFloat("Sheet1", "C7", 1.5, -1, 64))
		got, err := show(save(t, book), detect())
		require.NoError(t, err)
		assert.Equal(t, "id|pay|hired / 5: 007|∅|2024-04-03 09:30:00 / 7: 007|1.5|2024-04-03 09:30:00 / the header on line 4", got)
	}
}

func TestSheets(t *testing.T) {
	book := excelize.NewFile()
	for _, name := range []string{"Staff", "2024"} {
		i, err := book.NewSheet(name)
		require.NoError(t, err)
		book.SetActiveSheet(i)
		require.NoError(t, book.SetCellStr(name, "A1", "of "+name))
	}
	require.NoError(t, book.SetSheetVisible("Sheet1", false))
	f := save(t, book)
	for sheet, want := range map[string]string{"": `of Staff / sheet "Staff", of 2`, "staff": "of Staff", "2024": "of 2024", "3": "of 2024"} {
		got, err := show(f, xlsx.Options{Sheet: sheet})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := show(f, xlsx.Options{Sheet: "Pay"})
	require.EqualError(t, err, `it has no sheet "Pay"; its sheets are "Sheet1", "Staff", "2024"`)
	_, err = show(f, xlsx.Options{Sheet: "1"})
	require.ErrorContains(t, err, `sheet "Sheet1": it is empty`)
}

func TestCellUnderNoHeaderIsAFlaw(t *testing.T) {
	rows := headerRow + strings.Repeat("<row><c><v>1</v></c></row>", 70_000) + `<row><c><v>2</v></c><c r="AB70002"><v>3</v></c></row>`
	s, err := xlsx.Open(handMade(t, rows, "", ""), detect())
	require.NoError(t, err)
	got, err := sourcetest.Read(s)
	require.NoError(t, err)
	require.Len(t, got, 70_001)
	assert.Equal(t, "70002: FIELD_COUNT", got[70_000].String())
	assert.Contains(t, got[70_000].Message, `AB70002 holds "3"`)
}

func TestALongSheetIsReadInOrder(t *testing.T) {
	const count = 3000
	padding := strings.Repeat("x", 300)
	for name, row := range map[string]string{
		"plain":    `<row><c><v>%d</v></c><c t="str"><v>` + padding + `</v></c></row>`,
		"prefixed": `<x:row><x:c><x:v>%d</x:v></x:c><x:rows a="` + padding + `"/><x:c t="s"><x:v>0</x:v></x:c></x:row>`,
		"comments": `<row><c><v>%d</v></c><!--` + strings.Repeat("</row><row>", 30) + `--><c t="s"><v>0</v></c></row>`,
		"CDATA":    `<row><c><v>%d</v></c><c t="str"><v><![CDATA[` + strings.Repeat("</row><row>", 30) + `]]></v></c></row>`,
	} {
		var rows strings.Builder
		rows.WriteString(`<row><c t="str"><v>n</v></c><c t="str"><v>text</v></c></row>`)
		for i := range count {
			fmt.Fprintf(&rows, row, i)
		}
		// What follows the rows is none, whatever it is called.
		rows.WriteString("</x:sheetData>" + strings.Repeat(`<xdr:row><c><v>1</v></c></xdr:row>`, 10_000) + "<x:sheetData>")
		s, err := xlsx.Open(handMade(t, rows.String(), "", "<t>shared</t>"), detect())
		require.NoError(t, err, name)
		got, err := sourcetest.Read(s)
		require.NoError(t, err, name)
		require.Len(t, got, count, name)
		for i, r := range got {
			require.True(t, strings.HasPrefix(r.String(), fmt.Sprintf("%d: %d|", i+2, i)), "%s: %s", name, r)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	for want, rows := range map[string]string{
		"XML syntax error":                `<row><c><v>1</v></c></row><row <`,
		"a tag is not closed":             `<row><c><<v>1</v></c></row>`,
		"text that is not UTF-8":          "<row><c t='str'><v>\xff</v></c></row>",
		"unexpected EOF":                  `<row><c><v>1`,
		"row 1 follows row 1":             `<row r="1"/>`,
		"its cells are out of order":      `<row><c r="B2"/><c r="A2"/></row>`,
		"a cell's text is missing":        `<row><c t="s"><v>1</v></c></row>`,
		"row 2: a row takes more than 32": fmt.Sprintf("<row>%s</row>", strings.Repeat(`<c t="s"><v>0</v></c>`, 2000)),
	} {
		_, err := show(handMade(t, headerRow+rows, "", "<t>"+strings.Repeat("x", 32_000)+"</t>"), detect())
		assert.ErrorContains(t, err, want)
	}
	intact, err := handMade(t, headerRow+`<row><c><v>1234</v></c></row>`, "", "").Open()
	require.NoError(t, err)
	zipped, err := io.ReadAll(intact)
	require.NoError(t, err)
	_, err = show(sourcetest.File("a.xlsx", bytes.Replace(zipped, []byte("<v>1234"), []byte("<v>1235"), 1)), detect())
	assert.ErrorContains(t, err, "checksum error")
	_, err = show(sourcetest.File("a.xlsx", "id,v\n"), detect())
	assert.ErrorContains(t, err, "not an Excel workbook")
}

// FuzzSheet checks that any XML gives well-formed blocks or an error.
func FuzzSheet(f *testing.F) {
	f.Add(headerRow+`<row r="3"><c r="A3" s="0"><v>45385.5</v></c><c t="s"><v>0</v></c></row>`, "[h]:mm:ss.0", "<t>_xD83D__xDE00_</t>")
	f.Add(headerRow+`<row><c><f>A1</f></c><c r="C2"><v>-1e3</v></c></row>`, "000-00", "")
	f.Fuzz(func(t *testing.T, rows, format, shared string) {
		got, err := show(handMade(t, rows, format, shared), detect())
		require.True(t, got != "" || err != nil)
	})
}
