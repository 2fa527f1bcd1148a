package batch

import (
	"strconv"
	"time"

	"github.com/prism/prism/catalog"
)

// Format appends row i, which is not NULL, to dst as MySQL spells it, except that
// bytes are in hexadecimal and a BIT is a number. The validator reads that spelling.
func (v *Vector) Format(dst []byte, i int) []byte {
	switch { // only the slice of its layout has any rows, which is quicker to see than the layout
	case len(v.Ends) > 0:
		return append(dst, v.Text(i)...)
	case len(v.Floats) > 0:
		return strconv.AppendFloat(dst, v.Floats[i], 'g', -1, 64)
	case len(v.Wides) > 0:
		return placePoint(v.Wides[i].Big().Append(dst, 10), len(dst), v.Type.Scale)
	case v.Type.Kind == catalog.Date:
		return AppendDate(dst, v.Time(i))
	case v.Type.Kind == catalog.DateTime, v.Type.Kind == catalog.Timestamp:
		t := v.Time(i)
		return AppendClock(append(AppendDate(dst, t), ' '), t, v.Type.Scale)
	case v.Type.Kind == catalog.Time:
		return catalog.AppendTime(dst, time.Duration(v.Ints[i])*time.Microsecond, v.Type.Scale)
	case v.Type.Kind == catalog.Year:
		return appendPair(appendPair(dst, int(v.Ints[i]/100)), int(v.Ints[i]%100))
	}
	return placePoint(strconv.AppendInt(dst, v.Ints[i], 10), len(dst), v.Type.Scale)
}

// placePoint turns the integer at dst[start:] into a decimal with the given scale.
func placePoint(dst []byte, start, scale int) []byte {
	if scale == 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	insert := func(at int, c byte) {
		dst = append(dst, 0)
		copy(dst[at+1:], dst[at:])
		dst[at] = c
	}
	for len(dst)-start <= scale {
		insert(start, '0')
	}
	insert(len(dst)-scale, '.')
	return dst
}

// AppendDate appends a date like 2024-12-31, in a fraction of the time of AppendFormat.
func AppendDate(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	dst = appendPair(appendPair(dst, year/100), year%100)
	return appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
}

// AppendClock appends a time of day like 23:59:59, with scale digits after the point.
func AppendClock(dst []byte, t time.Time, scale int) []byte {
	hour, minute, second := t.Clock()
	dst = appendPair(dst, hour)
	dst = appendPair(append(appendPair(append(dst, ':'), minute), ':'), second)
	if scale == 0 {
		return dst
	}
	micros := t.Nanosecond() / 1000
	dst = appendPair(appendPair(appendPair(append(dst, '.'), micros/10000), micros/100%100), micros%100)
	return dst[:len(dst)-6+scale]
}

func appendPair(dst []byte, n int) []byte { return append(dst, '0'+byte(n/10), '0'+byte(n%10)) }
