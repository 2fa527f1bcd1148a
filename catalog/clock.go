package catalog

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxTime is the greatest TIME, and its negative the least.
const MaxTime = 839*time.Hour - time.Second

// AppendTime spells a TIME with some digits of a second.
func AppendTime(dst []byte, d time.Duration, scale int) []byte {
	if d < 0 {
		dst, d = append(dst, '-'), -d
	}
	dst = fmt.Appendf(dst, "%02d:%02d:%02d", d/time.Hour, d/time.Minute%60, d/time.Second%60)
	if scale == 0 {
		return dst
	}
	dst = fmt.Appendf(dst, ".%06d", d.Microseconds()%1e6)
	return dst[:len(dst)-maxSecondDigits+scale]
}

// storedTime is the microseconds of a TIME that AppendTime has spelled. Any other text is left for the store to refuse.
func storedTime(text string) string {
	d, err := time.ParseDuration(strings.Replace(strings.Replace(text, ":", "h", 1), ":", "m", 1) + "s")
	if err != nil {
		return text
	}
	return strconv.FormatInt(d.Microseconds(), 10)
}
