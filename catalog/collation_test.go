package catalog_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
)

func TestKeysSortAsTextsDoInMySQL(t *testing.T) {
	// In each list, texts that a bar joins are equal.
	for collation, ascending := range map[catalog.Collation][]string{
		"utf8mb4_0900_ai_ci":     {"|\x00|\u0301", "a|A|á|a\u0301", "a\t", "a ", "ae|æ", "fi|ﬁ", "ss|ß", "и", "й", "中"},
		"utf8mb4_0900_as_ci":     {"a|A", "á|Á|a\u0301", "ab", "áb", "b"},
		"utf8mb4_general_ci":     {"\t", "| ", "a\t", "a \t", "a|Ä|a  ", "a  b", "a b", "s|ß", "ss", "🍣|🍺"},
		"utf8mb3_unicode_ci":     {"a|A ", "af", "æ", "ss|ß"},
		"utf8mb4_unicode_520_ci": {"🍣", "🍺"},
		"utf8mb4_bin":            {"A", "a\x00", "a|a ", "\ud7ff", "\ue000", "\U0010f000", "\U0010fffe", "\U0010ffff"},
		"latin1_swedish_ci":      {"a|Á", "y|ü", "z", "å", "ä|æ", "ö", "中"},
		"latin1_bin":             {"z", "€", "é"},
	} {
		var last string
		for i, equals := range ascending {
			texts := strings.Split(equals, "|")
			key := collation.Key(texts[0])
			for _, text := range texts[1:] {
				assert.Equal(t, key, collation.Key(text), "%s: %q", collation, texts)
			}
			assert.True(t, i == 0 || last < key, "%s: %q sorts too early", collation, texts)
			assert.True(t, utf8.ValidString(key) && !strings.Contains(key, "\x00"), "%s: no store takes the key of %q", collation, texts)
			last = key
		}
	}
}

func TestFoldingKeepsEachCharacterAndItsKey(t *testing.T) {
	const text = "Straße, ÉCOLE ％ 가 中 🍣"
	for _, collation := range catalog.Collations() {
		folded := collation.Fold(text)
		assert.Equal(t, utf8.RuneCountInString(text), utf8.RuneCountInString(folded), collation)
		assert.Equal(t, collation.Key(text), collation.Key(folded), collation)
		assert.Equal(t, collation.IgnoresCase(), collation.Fold("oak") == collation.Fold("OAK"), collation)
	}
}

func TestCollationsAreFoundByMySQLsNames(t *testing.T) {
	for name, want := range map[string]catalog.Collation{"UTF8_General_CI": "utf8mb3_general_ci", "utf8mb4_0900_bin": catalog.ByBytes, "binary": catalog.ByBytes} {
		found, err := catalog.CollationNamed(name)
		require.NoError(t, err)
		assert.Equal(t, want, found)
	}
	_, err := catalog.CollationNamed("utf8mb4_0900_as_cs")
	assert.ErrorIs(t, err, catalog.Unsupported)
}

func TestAKeyIsTheSameAfterACharacterThatIsIgnored(t *testing.T) {
	for _, collation := range []catalog.Collation{"utf8mb4_0900_ai_ci", "utf8mb4_0900_as_ci", "utf8mb4_unicode_ci", "utf8mb4_unicode_520_ci"} {
		for r := range rune(utf8.RuneSelf) {
			text := "a" + string(r) + "b "
			assert.Equal(t, collation.Key(text), collation.Key("\u200b"+text), "%s: %q", collation, text)
		}
	}
}
