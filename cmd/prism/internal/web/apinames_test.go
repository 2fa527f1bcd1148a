package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAPIKnowsTablesAndFieldsByTheirAPINames(t *testing.T) {
	s := newSite(t)
	s.user("ann", "'Prism: Tables Manage'", uploads)
	s.sql("CREATE TABLE `Pay Slips` (`Worker ID` INT EXTERNAL ID AUTO_INCREMENT, `Net (€)` VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, note TEXT DEFAULT (UUID()))",
		"CREATE DATA CHANGE TASK sync UPSERT INTO `Pay Slips` SOURCE UPLOAD")
	c := s.script("ann")
	shown := func(path string) []string {
		return pick(c.get(path), "name", "displayName", "fields.0.name", "fields.0.externalId", "fields.1.name", "fields.2.name", "fields.2.displayName")
	}
	id := at(c.get("/tables?name=Pay_Slips"), "data.0.id")
	path := "/tables/" + id + "?format=full"
	assert.Equal(t, []string{"Pay_Slips", "Pay Slips", "Worker_ID", "true", "Net", "note", "note"}, shown(path))
	assert.Equal(t, []string{id, "[Worker_ID]", "Net"},
		pick(dig(c.get("/dataChanges?type=full"), "data.0"), "target.id", "operation.operationKeys", "mappings.1.targetFieldName"))

	s.sql("DROP DATA CHANGE TASK sync", "RENAME TABLE `Pay Slips` TO slips", "ALTER TABLE slips RENAME COLUMN note TO `re``mark`")
	assert.Equal(t, []string{"Pay_Slips", "slips", "Worker_ID", "true", "Net", "note", "re`mark"}, shown(path))
	done := c.load(c.bucketFor("Pay_Slips", "Upsert"), "a,b,c\n1,12.50,late\n")
	assert.Equal(t, []string{"Success", id}, pick(done, "state.descriptor", "targetDataset.id"))

	// A table that is sent back as it was shown stays as it is.
	before := s.rows("SHOW CREATE TABLE slips")
	require.Equal(t, http.StatusOK, c.try("PUT", "/tables/"+id, c.get(path)).status)
	assert.Equal(t, before, s.rows("SHOW CREATE TABLE slips"))
	assert.Equal(t, [][]string{{"1", "12.50", "late"}}, s.rows("SELECT * FROM slips"))
}

func TestTheAPIKeepsWhatDescribesATable(t *testing.T) {
	s := newSite(t)
	s.user("ann", "'Prism: Tables Create'")
	c := s.script("ann")
	const fields = `"fields": [{"name": "id", "type": {"id": "Schema_Field_Type=Text"}}]`
	made := c.post("/tables", `{"name": "staff", "tags": [{"name": "pay */"}], "categories": ["HR"], "documentation": "See the wiki", "enableForAnalysis": true, `+fields+`}`)
	path := "/tables/" + at(made, "id")
	described := func() []string {
		return pick(c.get(path), "tags.0.name", "categories", "documentation", "enableForAnalysis", "createdBy.id", "updatedBy.id")
	}
	assert.Equal(t, []string{"pay */", "[HR]", "See the wiki", "true", "ann", "ann"}, described())
	assert.NotEmpty(t, at(made, "createdMoment"))

	require.Equal(t, http.StatusOK, c.try("PATCH", path, `{"categories": [], "enableForAnalysis": false}`).status)
	s.sql("ALTER TABLE staff ADD more INT")
	assert.Equal(t, []string{"pay */", "[]", "See the wiki", "false", "ann", "root"}, described())
	c.refused(c.try("POST", "/tables", `{"name": "odd", "fields": [{"name": "a b", "type": {"id": "Schema_Field_Type=Text"}}]}`), http.StatusBadRequest, "only letters")
}
