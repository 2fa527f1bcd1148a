package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAPIShowsTheNearestTypeAndKeepsTheExactOne(t *testing.T) {
	s := newSite(t)
	s.user("ann", "'Prism: Tables Manage'", uploads)
	s.sql(`CREATE TABLE kinds (size ENUM('S', 'M') DEFAULT 'M', doc JSON, opens TIME(1), photo VARBINARY(4) DEFAULT 0xFF00,
		born YEAR, active BIT DEFAULT b'1', mask BIT(9) DEFAULT 5, price DECIMAL(5,2) UNSIGNED, zip INT(5) ZEROFILL)`)
	c := s.script("ann")
	id := at(c.get("/tables?name=kinds"), "data.0.id")
	shown := c.get("/tables/" + id + "?format=full")
	for i, want := range []string{"Text", "Text", "Text", "Text", "Integer", "Boolean", "Long", "Numeric", "Long"} {
		assert.Equal(t, "Schema_Field_Type="+want, at(shown, fmt.Sprintf("fields.%d.type.id", i)))
	}
	before := s.rows("SHOW CREATE TABLE kinds")
	require.Equal(t, http.StatusOK, c.try("PUT", "/tables/"+id, shown).status)
	assert.Equal(t, before, s.rows("SHOW CREATE TABLE kinds"))

	done := c.load(c.bucketFor("kinds", "Insert"), "a,b,c,d,e,f,g,h,i\nS,[1],8:15,cafe,2024,true,258,1.5,501\n")
	assert.Equal(t, "Success", at(done, "state.descriptor"))
	assert.Equal(t, [][]string{{"S", "[1]", "08:15:00.0", "CAFE", "2024", "1", "258", "1.50", "00501"}},
		s.rows("SELECT size, doc, opens, HEX(photo), born, active + 0, mask + 0, price, CONCAT(zip) FROM kinds"))
}
