//go:build integration

package sqlfront_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/sqlfront"
)

// runClient runs a program of testdata/clients against a new server, and returns what it prints.
func runClient(t *testing.T, interpreter, program, scheme string) string {
	t.Helper()
	s := startEmptyServer(t)
	t.Setenv("PYTHONUTF8", "1")
	url := fmt.Sprintf("%s://%s:%s@%s:%s/prism", scheme, sqlfront.Root, password, s.host, s.port)
	return execute(t, "", interpreter, "../testdata/clients/"+program, url)
}

func TestRealPandasGetsItsFrameBack(t *testing.T) {
	assert.Equal(t, "select,n,pay\na,2,0.1\nb,2,\nc,2,-1.7e+308\n", runClient(t, "/usr/bin/python3", "frames.py", "mysql+pymysql"))
}

func TestRealSQLAlchemyModelsAndMigrations(t *testing.T) {
	assert.Equal(t, `1 1 member True 10.50 0.5 {'a': [1, None]} b"\x00\xff'" 08:15:00 True
[(1, 'Zoë', '11.50'), (2, 'Kim', 'None')]
differences: []
[(1, 'Zoë', 3), (2, 'Kim', 3), (4, 'New', 3)]
`, runClient(t, "/usr/bin/python3", "models.py", "mysql+pymysql"))
}

func TestRealKnexMigrations(t *testing.T) {
	assert.Equal(t, `[1]
[2,["2_alter"]]
[{"id":1,"admin":0,"plan":"paid","settings":{"dark":true},"token":36},{"id":2,"admin":1,"plan":"free","settings":null,"token":36},{"id":3,"admin":0,"plan":"free","settings":null,"token":36}]
[{"email":"c@x.org","headline":"Hi","rating":4.5,"price":"9.99","at":"08:15:00","views":0}]
[false,"none"]
`, runClient(t, "node", "knex.js", "mysql"))
}

func TestRealSequelizeModels(t *testing.T) {
	assert.Equal(t, `[1,[2,3],2,true]
[["One","9.50",4.5,"essay",{"pages":90},"2024-02-29","Zoë",true,[]],["Two",null,null,null,null,null,"Zoë",true,["new"]]]
[]
`, runClient(t, "node", "sequelize.js", "mysql"))
}
