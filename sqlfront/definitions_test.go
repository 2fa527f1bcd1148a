package sqlfront_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/script"
)

// deploy applies a script, and returns the statements that it took.
func (c client) deploy(text, options string) string {
	var statements []string
	for _, row := range c.rows("APPLY DEFINITIONS " + script.Text(text) + " " + options) {
		statements = append(statements, row[0])
	}
	return strings.Join(statements, ";\n")
}

func (c client) definitions() string {
	var text strings.Builder
	for _, row := range c.rows("SHOW DEFINITIONS") {
		text.WriteString(row[0] + ";\n")
	}
	return text.String()
}

// releases are scripts as a person would write them, each a change to the one before.
var releases = []string{
	`CREATE ROLE hr;
	create table staff (id int external id, name varchar(9), pay numeric(8,2) default 0, note text display name 'Remark');
	create table teams (id int primary key, boss int references staff);
	create table sites (id int primary key, town varchar(9), code char(2), kind enum('shop'));
	create view pay_list as select * from staff;
	create dataset files source upload fields (a int, b text);
	create dataset mart display name 'Mart' as select id, pay from staff;
	publish dataset mart as snap with no data;
	create data change task first upsert into staff source upload map (name = who);
	create data change task second upsert into teams source (select id, id as boss from staff) after first;
	create row policy listed on teams to hr using (boss in (select id from pay_list));
	create mask no_pay on staff (pay) as (null);
	grant select on staff to hr; grant insert on staff to hr;`,

	// A field and a table are renamed, together with all that reads them.
	`CREATE ROLE hr; CREATE USER ann PASSWORD UNSET;
	create table people (id bigint external id, since date, full_name varchar(30) api name 'name', pay numeric(10,2) default 1, note text,
		unique (full_name), check (pay >= 0)) api name 'staff' retain 9 days;
	create table teams (id int primary key, boss int references people);
	create table sites (id int auto_increment primary key, team int references teams, town varchar(9), code char(2) collate utf8mb4_0900_bin,
		kind enum('shop', 'depot') default 'shop', token char(36) default (uuid()), seen timestamp on update current_timestamp) collate utf8mb4_0900_ai_ci;
	create view pay_list as select id, full_name from people;
	create dataset files source upload options (delimiter = ';') fields (a bigint, b text, c date) rename field b to bee;
	create dataset mart as select id, pay from people;
	publish dataset mart as snap with no data; alter table snap retain 8 days;
	create data change task second upsert into teams source (select id, id as boss from people);
	create data change task first upsert into people source (select id, full_name as who from pay_list) map (full_name = who) after second;
	alter data change task first suspend;
	create row policy listed on teams to hr using (boss in (select id from pay_list));
	create mask no_pay on people (pay) except ann as (null);
	grant table owner on people to ann; grant select on people to hr; grant hr to ann;
	set author of view pay_list to ann; set author of mask no_pay on people to ann;`,

	// Two fields swap their names, as do two tables, and a view becomes a table.
	`create table teams (note numeric(10,2) api name 'pay', id bigint external id, pay text api name 'note', full_name varchar(3) api name 'name') api name 'staff';
	create table people (id int primary key) api name 'teams';
	create table pay_list (id int);`,
}

func TestAServerIsMadeToMatchEachRelease(t *testing.T) {
	c := startServer(t, engine.Config{}).connect(t)
	c.deploy(releases[0], "")
	c.run("INSERT INTO staff VALUES (1, 'Ana', 10, 'n')", "INSERT INTO teams VALUES (5, 1)")
	assert.Empty(t, c.deploy(releases[0], ""))

	before := c.definitions()
	planned := c.deploy(releases[1], "DRY RUN")
	assert.Equal(t, before, c.definitions())
	assert.Equal(t, planned, c.deploy(releases[1], ""))
	assert.Contains(t, planned, "RENAME TABLE `staff` TO `people`")
	assert.Empty(t, c.deploy(releases[1], ""))
	assert.Equal(t, [][]string{{"1", "Ana"}}, c.rows("SELECT * FROM pay_list"))

	// The changed server has what a new one gets from the same script.
	fresh := startServer(t, engine.Config{}).connect(t)
	fresh.deploy(releases[1], "")
	assert.Equal(t, fresh.definitions(), c.definitions())

	refusal := c.fails("APPLY DEFINITIONS " + script.Text(releases[2]))
	for _, loss := range []string{"drop table prism.sites", "drop field since", "VARCHAR(30) to VARCHAR(3)", "drop dataset prism.files", "fewer days"} {
		assert.Contains(t, refusal, loss)
	}
	c.deploy(releases[2], "ALLOW LOSS")
	assert.Equal(t, [][]string{{"10.00", "1", "n", "Ana"}}, c.rows("SELECT * FROM teams"))
	assert.Equal(t, [][]string{{"5"}}, c.rows("SELECT * FROM people"))
	assert.Empty(t, c.deploy(releases[2], ""))
	fresh.deploy(c.definitions(), "ALLOW LOSS")
	assert.Equal(t, c.definitions(), fresh.definitions())
}

func TestAReloadedParentKeepsItsNumbersAndItsChildren(t *testing.T) {
	c := startServer(t, engine.Config{}).connect(t)
	const wide = `CREATE TABLE parents (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9), boss INT REFERENCES parents (id));
		CREATE TABLE children (parent INT REFERENCES parents (id))`
	c.deploy(wide, "")
	c.run("INSERT INTO parents VALUES (1, 'a', NULL), (2, 'b', NULL), (3, 'c', NULL)", "UPDATE parents SET id = 0 WHERE id = 1",
		"UPDATE parents SET boss = 0 WHERE id = 2", "DELETE FROM parents WHERE id = 3", "INSERT INTO children VALUES (0), (2)")
	before := c.definitions()

	c.deploy(strings.Replace(wide, "VARCHAR(9)", "VARCHAR(3)", 1), "ALLOW LOSS")
	assert.Equal(t, strings.Replace(before, "varchar(9)", "varchar(3)", 1), c.definitions())
	c.run("INSERT INTO parents (name) VALUES ('d')")
	assert.Equal(t, [][]string{{"0", "a"}, {"2", "b"}, {"4", "d"}}, c.rows("SELECT id, name FROM parents ORDER BY id"))
}

func TestAScriptThatFailsChangesNothing(t *testing.T) {
	c := startServer(t, engine.Config{}).connect(t)
	const view = "CREATE VIEW v AS SELECT name FROM t;"
	c.deploy("CREATE TABLE t (id INT, name VARCHAR(9));"+view, "")
	c.run("INSERT INTO t VALUES (1, 'Zebulon')")
	before := c.definitions()
	for text, cause := range map[string]string{
		"CREATE TABLE t (id INT);" + view:                                                     "breaks view prism.v",
		"CREATE TABLE t (id INT, name VARCHAR(3));" + view:                                    "1406",
		"CREATE TABLE t (id INT CHECK (id > 1), name VARCHAR(9)); CREATE ROLE r":              "3819",
		"CREATE TABLE u (id INT); CREATE VIEW v AS SELECT missing FROM u":                     "missing",
		"CREATE TABLE t (id INT);\nINSERT INTO t VALUES (2)":                                  "line 2",
		"CREATE TABLE t (id INT); CREATE TABLE T (id INT)":                                    "twice",
		"CREATE TABLE t (id INT, name VARCHAR(9) DEFAULT '${NAME}')":                          "NAME is not set",
		"CREATE TABLE t (id INT, name VARCHAR(9), more INT); GRANT SELECT ON t TO nobody_yet": "nobody_yet",
	} {
		assert.Contains(t, c.fails("APPLY DEFINITIONS "+script.Text(text)+" ALLOW LOSS"), cause)
		assert.Equal(t, before, c.definitions(), text)
	}
	assert.Equal(t, [][]string{{"1", "Zebulon"}}, c.rows("SELECT * FROM t"))
}
