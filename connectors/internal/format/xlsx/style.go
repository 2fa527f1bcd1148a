package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog/batch"
)

// A style is what a cell's number format says about its meaning.
type style struct {
	date, clock bool
	elapsed     bool   // [h]:mm
	fraction    bool   // of a second
	mask        string // of an id that keeps its leading zeros, like 00000-0000
	fixed       bool   // it shows a number to so many decimals
	decimals    int
	apostrophe  bool // the cell was typed after one, to be text
}

// styles returns the style of each cell format.
func (w *workbook) styles() ([]style, error) {
	var sheet struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Formats []struct {
			ID          int    `xml:"numFmtId,attr"`
			QuotePrefix string `xml:"quotePrefix,attr"`
		} `xml:"cellXfs>xf"`
	}
	if part := w.target("styles"); part != "" {
		if err := w.decode(part, &sheet); err != nil {
			return nil, err
		}
	}
	custom := map[int]style{}
	for _, format := range sheet.Custom {
		custom[format.ID] = parseStyle(format.Code)
	}
	styles := make([]style, len(sheet.Formats))
	for i, format := range sheet.Formats {
		var ok bool
		if styles[i], ok = custom[format.ID]; !ok {
			styles[i] = builtInStyle(format.ID)
		}
		styles[i].apostrophe = format.QuotePrefix == "1"
	}
	return styles, nil
}

// builtInStyle knows the formats that a workbook names by number alone. Those
// from 27 to 36 and from 50 on are East Asian and Thai.
func builtInStyle(id int) style {
	in := func(first, last int) bool { return first <= id && id <= last }
	return style{
		date:     in(14, 17) || id == 22 || in(27, 31) || in(34, 36) || in(50, 58) || in(71, 74) || id == 77 || id == 81,
		clock:    in(18, 22) || in(32, 33) || in(45, 47) || in(75, 80),
		elapsed:  id == 46 || id == 79,
		fraction: id == 47 || id == 80,
		fixed:    in(1, 10) || in(37, 44),
	}
}

var (
	// decoration is literal text, padding, and bracketed colors, locales and conditions.
	decoration  = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm`)
	elapsedUnit = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	idMask      = regexp.MustCompile(`^0[0 -]*0$`)
)

func parseStyle(code string) style {
	code = strings.ToLower(code)
	if mask := strings.ReplaceAll(code, `\`, ""); idMask.MatchString(mask) {
		return style{mask: mask}
	}
	letters, _, _ := strings.Cut(decoration.ReplaceAllString(code, ""), ";")
	s := style{elapsed: elapsedUnit.MatchString(code), fraction: strings.Contains(letters, "s.0")}
	s.clock = s.elapsed || strings.ContainsAny(letters, "hs")
	s.date = strings.ContainsAny(letters, "yd") || !s.clock && strings.Contains(letters, "m")
	s.fixed = strings.ContainsAny(letters, "0#") && !strings.ContainsAny(letters, "e/")
	_, fraction, _ := strings.Cut(letters, ".")
	s.decimals = strings.Count(fraction, "0") + strings.Count(fraction, "#") + 2*strings.Count(letters, "%")
	return s
}

// A calendar numbers the days.
type calendar struct{ from1904 bool }

// appendTime appends a count of days as an ISO date, time or both. It returns
// false if Excel has no such day.
func (c calendar) appendTime(dst []byte, days float64, s *style) ([]byte, bool) {
	const day, afterLastDay = 24 * time.Hour, 2_958_466
	if !(days >= 0 && days < afterLastDay) {
		return dst, false
	}
	const secondsInDay, millisInDay = int64(day / time.Second), int64(day / time.Millisecond)
	millis, scale := 1000*int64(math.Round(days*float64(secondsInDay))), 0
	if s.fraction {
		millis, scale = int64(math.Round(days*float64(millisInDay))), 3
	}
	whole, clock := millis/millisInDay, time.Duration(millis%millisInDay)*time.Millisecond
	// A time of day on top of a date is a date, whatever part of it is shown.
	if s.elapsed || whole == 0 && s.clock && (!s.date || !c.from1904) {
		hours := fmt.Appendf(dst, "%02d", whole*24+int64(clock/time.Hour))
		return append(hours, batch.AppendClock(nil, time.Time{}.Add(clock), scale)[len("00"):]...), true
	}
	// These are the first of January of those years, in days since 1970.
	const start1900, start1904 = -25_567, -24_107
	date := func(since1970 int64) []byte { return batch.AppendDate(dst, time.Unix(since1970*secondsInDay, 0).UTC()) }
	switch {
	case c.from1904:
		dst = date(start1904 + whole)
	case whole > 60:
		dst = date(start1900 + whole - 2)
	case whole == 60: // Excel takes 1900 for a leap year.
		dst = append(dst, "1900-02-29"...)
	case whole > 0:
		dst = date(start1900 + whole - 1)
	default:
		return dst, false
	}
	if s.clock || clock != 0 {
		dst = batch.AppendClock(append(dst, ' '), time.Time{}.Add(clock), scale)
	}
	return dst, true
}

// shortDecimal returns what appendNumber makes of a number like -12.50, which has too few digits to hold noise.
func shortDecimal(stored []byte) (short []byte, ok bool) {
	digits, point := bytes.TrimPrefix(stored, []byte("-")), -1
	for i, c := range digits {
		switch {
		case c == '.' && point < 0 && i > 0 && (i == 1 || digits[0] != '0'):
			point = i
		case c < '0' || c > '9':
			return nil, false
		}
	}
	if point >= 0 {
		stored = bytes.TrimSuffix(bytes.TrimRight(stored, "0"), []byte("."))
	}
	return stored, len(digits) > 0 && len(digits) <= maxDigits
}

// appendNumber appends a number in full, without the noise of binary
// arithmetic that Excel hides: 0.30000000000000004 is 0.3.
func appendNumber(dst, stored []byte, f float64, s *style) []byte {
	start := len(dst)
	if len(bytes.TrimLeft(stored, "-0123456789")) == 0 {
		dst = append(dst, stored...) // other programs write more digits than a double holds
	} else {
		// Noise shows as a run of zeros or nines up to the 15th digit.
		shown := strconv.FormatFloat(f, 'e', 14, 64)
		if strings.Contains(shown, "00e") && (f != math.Trunc(f) || math.Abs(f) > 1<<53) {
			f, _ = strconv.ParseFloat(shown, 64)
		}
		format := byte('f')
		if size := math.Abs(f); size >= 1e38 || size != 0 && size < 1e-20 {
			format = 'e'
		}
		dst = strconv.AppendFloat(dst, f, format, -1, 64)
	}
	if s.mask == "" || bytes.ContainsAny(dst[start:], "-.e") {
		return dst
	}
	return appendMasked(dst[:start], string(dst[start:]), s.mask)
}

func appendMasked(dst []byte, digits, mask string) []byte {
	spare := len(digits) - strings.Count(mask, "0")
	digits = strings.Repeat("0", max(-spare, 0)) + digits
	dst, digits = append(dst, digits[:max(spare, 0)]...), digits[max(spare, 0):]
	for _, c := range []byte(mask) {
		if c == '0' {
			c, digits = digits[0], digits[1:]
		}
		dst = append(dst, c)
	}
	return dst
}
