package console

import (
	"html/template"
	"strings"
	"time"
)

// catalogFunctions are the ways to spell values that the pages of catalogRoutes add.
func catalogFunctions() template.FuncMap {
	return template.FuncMap{
		"days":      dayCount,
		"queryPath": queryPath,
		"counted":   counted,
		"typeWords": typeWords,
		"duration":  func(d time.Duration) string { return max(d, time.Millisecond).Round(time.Millisecond).String() },
		"commas":    func(names []string) string { return strings.Join(names, ", ") },
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(int64(n)) + " " + noun + "s"
}

func dayCount(days int64) string { return counted(int(days), "day") }
