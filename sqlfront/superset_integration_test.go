//go:build integration

package sqlfront_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/sqlfront"
)

// A superset is the REST API of the Superset that .ci/superset installs, by which its pages do their work.
type superset struct {
	t          *testing.T
	url, token string
}

// startSuperset serves a new Superset on a loopback port until the test ends, and logs in.
func startSuperset(t *testing.T) *superset {
	t.Helper()
	home := t.TempDir()
	t.Setenv("SCARF_ANALYTICS", "false")
	t.Setenv("SUPERSET_HOME", home)
	t.Setenv("FLASK_APP", "superset.app:create_app()")
	t.Setenv("SUPERSET_CONFIG_PATH", writeProgram(t, "superset_config.py", fmt.Sprintf(
		"SECRET_KEY = 'only for this test'\nSQLALCHEMY_DATABASE_URI = %q\nWTF_CSRF_ENABLED = False\n", "sqlite:///"+filepath.Join(home, "superset.db"))))
	execute(t, "", "superset", "db", "upgrade")
	execute(t, "", "superset", "fab", "create-admin", "--username=admin", "--password="+password, "--firstname=A", "--lastname=B", "--email=admin@example.com")
	execute(t, "", "superset", "init")

	probe, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := probe.Addr().String()
	require.NoError(t, probe.Close())
	host, port, _ := strings.Cut(address, ":")
	var log strings.Builder
	server := exec.CommandContext(t.Context(), "superset", "run", "--host="+host, "--port="+port)
	server.Stdout, server.Stderr = &log, &log
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() { // Wait reports that the end of the test killed it
			t.Log(log.String())
		}
	})
	require.Eventually(t, func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	}, 2*time.Minute, 100*time.Millisecond)

	s := &superset{t: t, url: "http://" + address + "/api/v1/"}
	s.token = ask[struct {
		Token string `json:"access_token"`
	}](s, "security/login", fmt.Sprintf(`{"username": "admin", "password": %q, "provider": "db"}`, password)).Token
	return s
}

// ask posts a body, or gets the path if that is empty, and must succeed.
func ask[Answer any](s *superset, path, body string) (answer Answer) {
	s.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Less(s.t, response.StatusCode, 300, "%s: %s", path, text)
	require.NoError(s.t, json.Unmarshal(text, &answer), "%s: %s", path, text)
	return answer
}

func TestSuperset(t *testing.T) {
	prism := startEmptyServer(t)
	prism.run("CREATE TABLE orders (id INT EXTERNAL ID, placed DATETIME, region TEXT, amount NUMERIC(12,2))",
		`INSERT INTO orders VALUES (1, '2023-12-31 23:59:59', 'east', 1.25), (2, '2024-01-01', 'east', 10), (3, '2024-01-31 12:30:00', 'east', 20.50),
			(4, '2024-02-29', 'east', 100), (5, '2024-04-01', 'east', 1000), (6, '2024-04-02', 'west', 7)`,
		"CREATE VIEW regions AS SELECT DISTINCT region FROM orders")
	s := startSuperset(t)

	type created struct{ ID int }
	connection := fmt.Sprintf(`{"database_name": "Prism", "sqlalchemy_uri": "mysql://%s:%s@%s:%s/prism"}`, sqlfront.Root, password, prism.host, prism.port)
	assert.Equal(t, "OK", ask[struct{ Message string }](s, "database/test_connection/", connection).Message)
	database := ask[created](s, "database/", connection).ID

	type listed struct{ Value, Type string }
	assert.Contains(t, ask[struct{ Result []string }](s, fmt.Sprintf("database/%d/schemas/", database), "").Result, "prism")
	assert.Equal(t, []listed{{"orders", "table"}, {"regions", "view"}},
		ask[struct{ Result []listed }](s, fmt.Sprintf("database/%d/tables/?q=(schema_name:prism)", database), "").Result)

	dataset := ask[created](s, "dataset/", fmt.Sprintf(`{"database": %d, "schema": "prism", "table_name": "orders"}`, database)).ID
	type chart struct {
		Query string
		Data  []struct{ Placed, Total float64 }
	}
	for grain, want := range map[string]map[string]float64{
		"PT1H": {"2023-12-31 23": 1.25, "2024-01-01 00": 10, "2024-01-31 12": 20.5, "2024-02-29 00": 100, "2024-04-01 00": 1000},
		"P1W":  {"2023-12-31 00": 11.25, "2024-01-28 00": 20.5, "2024-02-25 00": 100, "2024-03-31 00": 1000},
		"P1M":  {"2023-12-01 00": 1.25, "2024-01-01 00": 30.5, "2024-02-01 00": 100, "2024-04-01 00": 1000},
		"P3M":  {"2023-10-01 00": 1.25, "2024-01-01 00": 130.5, "2024-04-01 00": 1000},
		"P1Y":  {"2023-01-01 00": 1.25, "2024-01-01 00": 1130.5},
	} {
		charts := ask[struct{ Result []chart }](s, "chart/data", fmt.Sprintf(`{"datasource": {"id": %d, "type": "table"}, "queries": [{
			"columns": [{"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": "placed", "label": "placed", "timeGrain": %q}],
			"metrics": [{"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "amount"}, "label": "total"}],
			"filters": [{"col": "region", "op": "IN", "val": ["east"]}, {"col": "placed", "op": "TEMPORAL_RANGE", "val": "2023-01-01 : 2025-01-01"}]
		}]}`, dataset, grain)).Result
		require.Len(t, charts, 1, grain)
		got := map[string]float64{}
		for _, point := range charts[0].Data {
			got[time.UnixMilli(int64(point.Placed)).UTC().Format("2006-01-02 15")] = point.Total
		}
		assert.Equal(t, want, got, charts[0].Query)
		assert.True(t, isPushedWhole(prism.client, charts[0].Query), charts[0].Query)
	}
}
