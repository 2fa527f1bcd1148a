package duckdb

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPartOfADocumentIsCutOutAsItIsSpelled(t *testing.T) {
	object := []byte(`{"a": {"b": "}\", \"b\": 1"}, "b": 1e15, "c": [], "d\"": ""}`)
	for name, want := range map[string]string{`"a"`: `{"b": "}\", \"b\": 1"}`, `"b"`: "1e15", `"c"`: "[]", `"d\""`: `""`} {
		assert.Equal(t, want, string(member(object, []byte(name))))
	}
	assert.Nil(t, member(object, []byte(`"d"`)))
	assert.Nil(t, member([]byte("{}"), []byte(`"a"`)))
	assert.Nil(t, member([]byte(`["a", 1]`), []byte(`"a"`)))

	array := []byte(`[[1, 2], "]", null]`)
	for place, want := range []string{"[1, 2]", `"]"`, "null"} {
		assert.Equal(t, want, string(cell(array, int64(place))))
	}
	assert.Nil(t, cell(array, 3))
	assert.Nil(t, cell([]byte("[]"), 0))
	assert.Equal(t, object, cell(object, 0))
	assert.Nil(t, cell(object, 1))

	assert.Equal(t, []byte{}, unquoted([]byte(`""`)), "which is not NULL")
	assert.Equal(t, "a\n\"", string(unquoted([]byte(`"a\n\""`))))
	assert.Equal(t, array, unquoted(array))
}
