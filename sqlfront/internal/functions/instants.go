package functions

import (
	"fmt"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/sqlfront/internal/functions/calendar"
)

// MaxUnixTime is the last second that MySQL converts, early in the year 3001.
const MaxUnixTime = 32_536_771_199

// instants defines the functions that depend on the session's time zone.
func instants() map[string]*definition {
	return map[string]*definition{
		"unix_timestamp": {least: 1, most: 1, bind: bindUnixTimestamp, eval: unixTimestamp},
		"from_unixtime":  {least: 1, most: 2, bind: bindFromUnixTime, eval: fromUnixTime},
	}
}

// Zone returns the session's time zone.
func Zone(ctx *sql.Context) (*time.Location, error) {
	setting, err := ctx.GetSessionVariable(ctx, "time_zone")
	if err != nil {
		return nil, err
	}
	name := as[string](setting)
	if strings.EqualFold(name, "SYSTEM") {
		return time.Local, nil
	}
	if zone, ok := calendar.Offset(name); ok {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("time_zone: %w", err)
	}
	return zone, nil
}

// instant is when the clocks of a zone show t.
func instant(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

func bindUnixTimestamp(args []Operand) ([]Operand, Type) {
	const digits = 11
	t := instantOf(args[0])
	if t.Type.Scale == 0 {
		return []Operand{t}, integerType(digits)
	}
	return []Operand{t}, decimalType(digits, t.Type.Scale, t.Type.Scale)
}

func unixTimestamp(ctx *sql.Context, c *Call, v []Value) (Value, error) {
	zone, err := Zone(ctx)
	if err != nil {
		return nil, err
	}
	seconds := apd.New(0, 0)
	if t := instant(as[time.Time](v[0]), zone); t.Unix() > 0 && t.Unix() <= MaxUnixTime {
		seconds = apd.New(t.UnixMicro(), -timeScale)
	}
	result, _ := c.typ.fit(seconds)
	return result, nil
}

func bindFromUnixTime(args []Operand) ([]Operand, Type) {
	seconds := args[0].number()
	scale := timeScale
	if seconds.Type.IsExact() {
		scale = min(seconds.Type.Shown().Scale, timeScale)
	}
	args[0] = seconds.As(decimalType(integerDigits, scale, scale))
	if len(args) == 1 {
		return args, Type{Kind: DateTime, Scale: scale}
	}
	args[1] = args[1].to(Text)
	return args, typeFor(Text)
}

func fromUnixTime(ctx *sql.Context, _ *Call, v []Value) (Value, error) {
	zone, err := Zone(ctx)
	seconds := as[*apd.Decimal](v[0])
	if err != nil || seconds.Sign() < 0 || seconds.Cmp(apd.New(MaxUnixTime+1, 0)) >= 0 {
		return nil, err
	}
	t := wallClock(time.UnixMicro(rescale(seconds, timeScale, halfAway).Coeff.Int64()).In(zone))
	if len(v) == 1 {
		return t, nil
	}
	return formatDate([]Value{t, v[1]}), nil
}
