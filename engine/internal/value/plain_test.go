package value

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
)

func TestPlainNumbersWeighAsAnyOthers(t *testing.T) {
	var texts []string
	for _, sign := range []string{"", "-"} {
		for _, whole := range []string{"0", "7", "007", "12", "123", "1234", "1,234", "1.234"} {
			for _, rest := range []string{"", ".", ",", ".5", ",05", ".00", ",500", ".500", ",1234", ".5e3", ",5-"} {
				texts = append(texts, sign+whole+rest)
			}
		}
	}
	for _, n := range []Notation{{}, {Decimal: ","}, {Decimal: "."}, {Thousands: new(".")}, {Thousands: new("")}} {
		for _, text := range texts {
			short, long := newNumberSurvey(catalog.Type{Kind: catalog.Double}, n), newNumberSurvey(catalog.Type{Kind: catalog.Double}, n)
			var got numeral
			ok := short.weigh(&got, []byte(text))
			long.cells++
			want, wantOK := long.weighBothWays([]byte(text))
			require.Equal(t, wantOK, ok, text)
			require.Equal(t, long, short, text)
			if ok {
				require.Equal(t, want, got, text)
			}
		}
	}
}
