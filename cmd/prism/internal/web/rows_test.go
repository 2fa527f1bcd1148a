package web_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filtered(path string, terms ...string) string {
	for term := range slices.Chunk(terms, 3) {
		path += "&" + url.Values{"field": term[:1], "test": term[1:2], "value": term[2:]}.Encode()
	}
	return path
}

// marks lists the words such as r1 by which these tests tell rows apart.
func marks(page reply) string {
	return strings.Join(regexp.MustCompile(`\br\d+\b`).FindAllString(page.text(), -1), " ")
}

func TestFilteringRows(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (mark TEXT, id BIGINT, `a 'note'` TEXT, seen DATETIME, paid BOOLEAN, pay CURRENCY)",
		`INSERT INTO t VALUES ('r1', 0, '50% Off', '2025-06-30 14:00:00', TRUE, '5 USD'), ('r2', 9007199254740993, 'a\\b''', '2025-07-01', FALSE, '7 EUR'),
			('r3', 9007199254740992, NULL, NULL, NULL, NULL), ('r4', -2, '500', '2025-06-29', TRUE, '5 USD')`,
		"CREATE VIEW w AS SELECT * FROM t")
	p := s.person("root")
	const note = "a 'note'"
	for _, test := range []struct {
		want  string
		terms []string
	}{
		{"r2", []string{"id", "is", "9007199254740993"}},
		{"r1 r4", []string{"id", "is at most", " 0"}},
		{"r2", []string{"id", "contains", "993"}},
		{"r1", []string{note, "contains", "0% o"}},
		{"", []string{note, "contains", "5_0"}},
		{"r2", []string{note, "contains", `\b'`}},
		{"r1 r2 r3", []string{note, "is not", "500"}},
		{"r3", []string{note, "is null", "ignored"}},
		{"r1 r4", []string{"seen", "is at most", "2025-06-30"}},
		{"r2", []string{"seen", "is at least", "2025-06-30 14:00:01"}},
		{"r4", []string{"pay", "is", "5.00 USD", "id", "is not", "0"}},
		{"r2", []string{"paid", "is", "false"}},
	} {
		for _, path := range []string{"/tables/t?tab=rows", "/views/w?tab=rows"} {
			page := p.get(filtered(path, test.terms...))
			assert.Equal(t, test.want, marks(page), "%s %q: %s", path, test.terms, page.text())
		}
	}
	for refusal, term := range map[string][]string{
		"holds numbers": {"id", "is", "none"}, "holds dates": {"seen", "is", "03/04/2025"}, "is true or false": {"paid", "is", "maybe"},
		"no field gone": {"gone", "is", "1"}, "not a way to compare": {"id", "= 0 OR", "1"},
	} {
		page := p.get(filtered("/tables/t?tab=rows", term...))
		assert.Contains(t, page.text(), refusal)
		assert.Empty(t, marks(page))
	}
	both := p.get(filtered("/tables/t?tab=rows", "paid", "is", "true", "id", "is", "0"))
	wider := p.follow(both, "Remove the filter id is “0”")
	assert.Equal(t, "r1 r4", marks(wider))
	assert.Equal(t, "r4 r1", marks(p.follow(wider, "id")))
	assert.Equal(t, "r4 r1", marks(p.submit(p.follow(p.follow(wider, "id"), "Open in Query"))))
}

func TestRowsOfTypesThatAreNotText(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (mark TEXT, flags BIT(8), raw BLOB, doc JSON, at TIME, year YEAR)", "CREATE VIEW w AS SELECT * FROM t",
		`INSERT INTO t VALUES ('r1', 65, 0xFF00, '{"a": 1}', '09:00', 2024), ('r2', 0, 'x', '[1]', '100:00', 2025)`)
	p := s.person("root")
	for _, path := range []string{"/tables/t?tab=rows", "/views/w?tab=rows"} {
		assert.Contains(t, p.get(path).text(), `r1 65 0xff00 {"a": 1} 09:00:00 2024`)
		for _, term := range [][]string{
			{"flags", "is", "65"}, {"flags", "contains", "6"}, {"raw", "is", "0xff00"}, {"raw", "contains", "f0"}, {"doc", "is", `{"a":1}`},
			{"at", "is at most", "9:30"}, {"year", "is not", "2025"},
		} {
			page := p.get(filtered(path, term...))
			assert.Equal(t, "r1", marks(page), "%s %q: %s", path, term, page.text())
		}
	}
	assert.Contains(t, p.query("SELECT flags, raw FROM t ORDER BY mark; SHOW COLUMNS FROM t").text(), "65 0xff00 0 0x78")
	assert.Contains(t, p.query("SHOW COLUMNS FROM t").text(), "flags bit(8)")
	assert.Contains(t, p.get(filtered("/tables/t?tab=history", "mark", "is", "r1")).text(), "raw 0xff00")
	assert.Contains(t, p.get("/activities/1/changes").text(), "0xff00")
}

func TestNoRowFallsBetweenPages(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (mark TEXT, tie INT)", "CREATE VIEW w AS SELECT MAX(tie) AS tie, mark FROM t GROUP BY mark",
		"INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120) SELECT CONCAT('r', i), i % 2 FROM n")
	p := s.person("root")
	for _, path := range []string{"/tables/t?tab=rows&sort=tie&descending=1", "/views/w?sort=tie"} {
		first := p.get(path)
		second := p.follow(first, "Next")
		third := p.follow(second, "Next")
		seen := slices.Sorted(strings.FieldsSeq(marks(first) + " " + marks(second) + " " + marks(third)))
		assert.Len(t, slices.Compact(seen), 120)
		assert.Contains(t, third.text(), "101 to 120")
	}
	history := p.get(filtered("/tables/t?tab=history", "tie", "is", "0"))
	assert.Contains(t, p.follow(p.follow(history, "Next"), "Next").text(), "101 to 120 Previous")
}

func TestAViewsPagesHaveOneOrderWhateverTies(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (i INT, tie INT, word VARCHAR(9) COLLATE utf8mb4_0900_ai_ci)",
		"INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) SELECT 200 - i, 0, IF(i % 2, 'qq', 'QQ') FROM n",
		"CREATE VIEW unshown AS SELECT CONCAT('r', i) AS mark FROM t ORDER BY tie", "CREATE VIEW cased AS SELECT word FROM t")
	p := s.person("root")
	first := p.get("/views/unshown")
	assert.Regexp(t, "^r100 r101 .* r149$", marks(first))
	assert.Regexp(t, "^r150 r151 .* r199$", marks(p.follow(first, "Next")))
	first = p.get("/views/cased")
	assert.Equal(t, 50, strings.Count(first.text(), "QQ"))
	assert.Equal(t, 50, strings.Count(p.follow(first, "Next").text(), "qq"))
}

func TestAViewsRowsKeepItsOwnOrder(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (mark TEXT, n INT, tie INT)", "INSERT INTO t VALUES ('r3', 2, 0), ('r1', 1, 0), ('r4', 4, 1), ('r2', 3, 1)")
	s.user("ann")
	p := s.person("ann")
	for query, want := range map[string]string{
		"SELECT * FROM t":                                             "r1 r2 r3 r4",
		"SELECT * FROM t ORDER BY n DESC":                             "r4 r2 r3 r1",
		"SELECT mark, tie FROM t ORDER BY 2 DESC":                     "r2 r4 r1 r3",
		"SELECT mark, n AS other, -n AS n FROM t ORDER BY N":          "r4 r2 r3 r1",
		"SELECT mark, SUM(n) AS n FROM t GROUP BY 1 ORDER BY SUM(n)":  "r1 r3 r2 r4",
		"SELECT mark, tie FROM t ORDER BY tie DESC, n DESC":           "r4 r2 r3 r1",
		"SELECT mark FROM t UNION SELECT 'r5' ORDER BY mark DESC":     "r5 r4 r3 r2 r1",
		"WITH c AS (SELECT * FROM t) SELECT mark FROM c ORDER BY c.n": "r1 r3 r2 r4",
	} {
		s.sql("CREATE OR REPLACE VIEW w AS "+query, "GRANT SELECT ON w TO ann")
		assert.Equal(t, want, marks(p.get("/views/w")), query)
		assert.Regexp(t, "^r1 r2 r3 r4", marks(p.get("/views/w?sort=mark")), query)
	}
}

func TestTheRowsOfDatasetsAndSnapshots(t *testing.T) {
	s := newSite(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.imports, "a.csv"), []byte("mark,n\nr1,5\nr2,7\n"), 0o600))
	s.sql("CREATE DATASET base SOURCE FILE 'a.csv'", "CREATE DATASET derived AS SELECT * FROM base", "PUBLISH DATASET derived AS snap")
	p := s.person("root")
	for _, path := range []string{"/datasets/base", "/datasets/derived", "/tables/snap"} {
		page := p.get(filtered(path+"?tab=rows", "n", "is at least", "6"))
		assert.Equal(t, "r2", marks(page), page.text())
		if path != "/datasets/derived" {
			history := p.follow(page, "History of this row")
			assert.Equal(t, "r2", marks(history), history.text())
		}
		assert.Contains(t, p.get(path+"?tab=access").text(), "shared with nobody")
	}
}

func TestARowsHistory(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, dept TEXT)", "INSERT INTO t VALUES (1, 'Sales'), (2, 'Ops')", "UPDATE t SET dept = NULL WHERE id = 1", "DELETE FROM t WHERE id = 2")
	p := s.person("root")
	history := p.follow(p.get("/tables/t?tab=rows"), "History of this row").text()
	assert.Regexp(t, `dept Sales Insert 1 .* root #1 dept Sales null Update 1 .* root #2$`, history)
	assert.NotContains(t, history, "Ops")
	assert.Regexp(t, `dept Ops Delete 2 .* #3`, p.get(filtered("/tables/t?tab=history", "id", "is", "2")).text())
}
