//go:build trino

package web_test

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/prism/prism/engine"
)

func onTrino(s *site) {
	s.store, s.trino = engine.InTrino, engine.Trino{
		URL: os.Getenv("PRISM_TRINO_URL"), Schema: "test_" + strings.ToLower(rand.Text()),
		Staging: os.Getenv("PRISM_TRINO_STAGING"), Endpoint: os.Getenv("PRISM_TRINO_S3_ENDPOINT"),
		AccessKeyID: os.Getenv("PRISM_TRINO_S3_ACCESS_KEY_ID"), SecretAccessKey: os.Getenv("PRISM_TRINO_S3_SECRET_ACCESS_KEY"),
	}
}

func TestTrinoRunsAreCanceledAndUndoneInTheConsole(t *testing.T) {
	newSite(t, onTrino).cancelAndUndo()
}
