package jsonl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALineIsReadAlikeAfterAnyOther(t *testing.T) {
	lines := []string{
		`{"a":1,"b":"x"}`, `{"b":"\\","a":"\\\""}`, `{"ab":1}`, `{"a":1}`, `{}`, `{ "a" : [1,"]"] , "\u0062":{"a":2},"c":null}`,
		`{"a`, `{"a"`, `{"a\"`, `{"a":1,"b`, "{\"a\":1,\"\xff\":2}", `[1]`,
	}
	show := func(o *object, line string) (shown []string) {
		if err := o.read([]byte(line)); err != nil {
			return []string{err.Error()}
		}
		for _, m := range o.members {
			shown = append(shown, string(m.key), line[m.start:m.end])
		}
		return shown
	}
	assert.Equal(t, []string{"b", `"\\"`, "a", `"\\\""`}, show(new(object), lines[1]))
	assert.Equal(t, []string{"a", `[1,"]"]`, "b", `{"a":2}`, "c", "null"}, show(new(object), lines[5]))
	for _, before := range lines {
		for _, line := range lines {
			var o object
			_ = o.cut([]byte(before)) // some are not JSON
			assert.Equal(t, show(new(object), line), show(&o, line), "%s after %s", line, before)
		}
	}
}
