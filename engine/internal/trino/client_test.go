package trino

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPasswordGoesOnlyToACoordinatorThatIsVouchedFor(t *testing.T) {
	coordinator := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case user != "prism" || password != "p@ss/word":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodPost:
			fmt.Fprintf(w, `{"id": "q1", "nextUri": "https://%s/v1/statement/queued/q1/slug/1"}`, r.Host)
		default:
			fmt.Fprint(w, `{"id": "q1", "updateType": "INSERT", "updateCount": 3}`)
		}
	}))
	defer coordinator.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: coordinator.Certificate().Raw}), 0o600))
	write := func(password, authority string) (string, int64, error) {
		c, err := connect(Config{URL: coordinator.URL, Password: password, Authority: authority}.over(defaults))
		require.NoError(t, err)
		defer c.db.Close()
		return c.write(t.Context(), "INSERT")
	}

	id, rows, err := write("p@ss/word", authority)
	require.NoError(t, err)
	assert.Equal(t, "q1 3", fmt.Sprint(id, " ", rows))
	_, _, err = write("p@ss/word", "")
	require.ErrorContains(t, err, "certificate")
	assert.NotContains(t, err.Error(), "word")
	_, _, err = write("wrong-word", authority)
	require.ErrorContains(t, err, "401")
	assert.NotContains(t, err.Error(), "word")
}

func TestAWrongSettingIsNamed(t *testing.T) {
	good := Config{URL: "http://trino", Staging: "s3://bucket", AccessKeyID: "id", SecretAccessKey: "secret"}.over(defaults)
	require.NoError(t, good.check())
	for want, spoil := range map[string]func(*Config){
		"--trino-url":          func(c *Config) { c.URL = "trino:8080" },
		"PRISM_TRINO_PASSWORD": func(c *Config) { c.URL = "https://ann:pw@trino" },
		"only over https":      func(c *Config) { c.Password = "pw" },
		"--trino-staging":      func(c *Config) { c.Staging = "/tmp" },
		"SECRET_ACCESS_KEY":    func(c *Config) { c.SecretAccessKey = "" },
		"lower-case":           func(c *Config) { c.Schema = `a"."b` },
	} {
		c := good
		spoil(&c)
		assert.ErrorContains(t, c.check(), want)
	}
}
