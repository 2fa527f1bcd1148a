package catalog

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMembersAreStoredAsAnArray(t *testing.T) {
	typ := Type{Kind: Enum, Members: MembersOf("it's, ok ", "", `a\b`)}
	stored, err := json.Marshal(typ)
	require.NoError(t, err)
	assert.JSONEq(t, `{"kind": "ENUM", "members": ["it's, ok", "", "a\\b"]}`, string(stored))
	var read Type
	require.NoError(t, json.Unmarshal(stored, &read))
	assert.Equal(t, typ, read)
	assert.Equal(t, `enum('it''s, ok','','a\\b')`, typ.Lower())
	assert.Equal(t, uint64(2), typ.NumberOf(""))
}

func TestAStoreHoldsATimeAsMicroseconds(t *testing.T) {
	for text, want := range map[string]string{"00:00:00": "0", "-00:00:01.5": "-1500000", "838:59:58.999999": "3020398999999"} {
		assert.Equal(t, want, Type{Kind: Time}.StoredText(text))
	}
	assert.Equal(t, "-100:02:03.45", string(AppendTime(nil, -(100*time.Hour+123450*time.Millisecond), 2)))
}
