package batch

import (
	"strconv"
	"time"

	"github.com/prism/prism/catalog"
)

// Format appends row i, which is not NULL, to dst as MySQL spells it, except that
// bytes are in hexadecimal and a BIT is a number. The validator reads that spelling.
func (v *Vector) Format(dst []byte, i int) []byte {
	switch layout := layoutOf(&v.Type); {
	case layout == Texts:
		return append(dst, v.Text(i)...)
	case layout == Floats:
		return strconv.AppendFloat(dst, v.Floats[i], 'g', -1, 64)
	case layout == Wides:
		return placePoint(v.Wides[i].Big().Append(dst, 10), len(dst), v.Type.Scale)
	case v.Type.Kind == catalog.Date:
		return appendDate(dst, v.Time(i))
	case v.Type.Kind == catalog.DateTime, v.Type.Kind == catalog.Timestamp:
		return appendTime(dst, v.Time(i), v.Type.Scale)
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

// appendDate and appendTime take a fraction of the time of AppendFormat.
func appendDate(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	dst = appendPair(appendPair(dst, year/100), year%100)
	return appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
}

func appendTime(dst []byte, t time.Time, scale int) []byte {
	hour, minute, second := t.Clock()
	dst = appendPair(append(appendDate(dst, t), ' '), hour)
	dst = appendPair(append(appendPair(append(dst, ':'), minute), ':'), second)
	if scale == 0 {
		return dst
	}
	micros := t.Nanosecond() / 1000
	dst = appendPair(appendPair(appendPair(append(dst, '.'), micros/10000), micros/100%100), micros%100)
	return dst[:len(dst)-6+scale]
}

func appendPair(dst []byte, n int) []byte { return append(dst, '0'+byte(n/10), '0'+byte(n%10)) }
