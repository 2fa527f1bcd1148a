package query

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
)

func TestAFenceStaysWhereSomethingCouldFailAheadOfIt(t *testing.T) {
	pay := Ref{Name: "pay", Type: catalog.Type{Kind: catalog.BigInt}}
	fenced := Alias{Name: "t", Relation: Fence(Pick(pay), Rows{Table: 7}, Test(Less, pay, Int(5)))}
	doubled := Apply(Multiply, pay, Int(2))
	fine := Literal{Text: "0.5", Type: catalog.Type{Kind: catalog.Decimal, Size: 31, Scale: 30}}
	computed := &Select{Columns: []Column{{"pay", doubled}}, From: fenced}
	total := &Select{Columns: []Column{{"pay", Apply(Sum, doubled)}}, From: fenced}
	positive := Test(Greater, pay, Int(0))
	for name, c := range map[string]struct {
		query *Select
		stays bool
	}{
		"a comparison":                     {&Select{From: fenced, Where: positive}, false},
		"arithmetic in a result":           {computed, false},
		"a condition on an aggregate":      {&Select{From: total, Where: positive}, false},
		"a join by equality":               {&Select{From: Join{Left: fenced, Right: Rows{}, On: Test(Equal, pay, pay)}}, false},
		"arithmetic in a condition":        {&Select{From: fenced, Where: Test(Greater, doubled, Int(0))}, true},
		"a comparison that needs a cast":   {&Select{From: fenced, Where: Test(Equal, pay, fine)}, true},
		"a condition on a computed column": {&Select{From: Union{computed}, Where: positive}, true},
		"a join with a computed column":    {&Select{From: Join{Left: computed, Right: Rows{}}}, true},
		"arithmetic in a join":             {&Select{From: Join{Left: fenced, Right: Rows{}, On: Test(Equal, doubled, pay)}}, true},
		"a subquery":                       {&Select{From: fenced, Columns: []Column{{"x", Subquery{&Select{Columns: Pick(pay)}}}}}, true},
	} {
		hasFence := func(s *Select) bool { return s.Limit != nil }
		assert.Equal(t, c.stays, c.query.WithoutIdleFences().reads(hasFence), name)
		assert.True(t, c.query.reads(hasFence), "%s: the query itself is left as it was", name)
		assert.False(t, c.query.MayQuoteHidden(), name)
	}
	lookup := Subquery{&Select{Columns: []Column{{"pay", doubled}}, From: Rows{}}}
	assert.True(t, (&Select{From: Fence(Pick(pay), Rows{}, Test(In, pay, lookup))}).MayQuoteHidden())
}
