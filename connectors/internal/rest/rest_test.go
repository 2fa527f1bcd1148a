package rest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/connectors/internal/link"
	"github.com/prism/prism/connectors/internal/remote"
)

// answers serves one status after another, and counts the calls.
func answers(t *testing.T, statuses ...int) (*Client, Call, *atomic.Int64) {
	t.Helper()
	calls := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		status := statuses[calls.Add(1)-1]
		w.Header().Set("Location", "/elsewhere")
		switch status {
		case http.StatusServiceUnavailable:
			w.Header().Set("Retry-After", "3600")
		case 0:
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	client, err := New(remote.Settings{"timeout": "1h", "retries": strconv.Itoa(len(statuses) - 1)}, nil)
	require.NoError(t, err)
	return client, Form(server.URL+"?signature=secret", nil), calls
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		statuses  []int
		calls     int64
		message   string
		transient bool
	}{
		{[]int{429, 0, 200}, 3, "", false},
		{[]int{500, 502}, 2, "502 Bad Gateway", true},
		{[]int{0, 200}, 1, "closed the connection", true},
		{[]int{400, 200}, 1, "400 Bad Request", false},
		{[]int{307, 200}, 1, "redirects are not followed", false},
	} {
		client, call, calls := answers(t, c.statuses...)
		_, err := client.Fetch(t.Context(), call)
		assert.Equal(t, c.calls, calls.Load(), c.statuses)
		if c.message == "" {
			assert.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, c.message)
		assert.NotContains(t, err.Error(), "secret")
		if c.transient {
			assert.ErrorIs(t, err, remote.ErrTransient)
		} else {
			assert.NotErrorIs(t, err, remote.ErrTransient)
		}
	}
}

func TestCancelEndsAPause(t *testing.T) {
	client, call, calls := answers(t, 503, 200)
	ctx, cancel := context.WithCancel(t.Context())
	client.explain = func(*Refusal, []byte) { cancel() }
	_, err := client.Fetch(ctx, call)
	assert.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, 1, calls.Load())
}

func TestAddresses(t *testing.T) {
	for _, address := range []string{"", "example.com", "ftp://example.com", "https://a:secret@example.com", "https://example.com/?secret"} {
		_, err := link.Endpoint("endpoint", address)
		require.ErrorContains(t, err, "must be an address", address)
		assert.False(t, strings.Contains(err.Error(), "secret"))
	}
	assert.Error(t, Onward("https://example.com", "http://example.com"))
	assert.NoError(t, Onward("http://example.com", "http://example.com"))
}
