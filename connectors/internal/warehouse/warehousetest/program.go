package warehousetest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// FreePort returns a port of 127.0.0.1 that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	return port
}

// Finish runs a program to its end.
func Finish(t testing.TB, program *exec.Cmd) {
	t.Helper()
	output, err := program.CombinedOutput()
	require.NoError(t, err, "%s(.ci/warehouses installs the servers)", output)
}

// Start runs a real server until the test ends and it is sent stop, and waits until it is ready.
func Start(t testing.TB, server *exec.Cmd, stop os.Signal, ready func() error) {
	t.Helper()
	var output bytes.Buffer
	server.Stderr = &output
	require.NoError(t, server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(stop)
		<-ended
	})
	for late := time.After(2 * time.Minute); ready() != nil; {
		select {
		case <-ended:
			t.Fatalf("the server ended: %s", &output)
		case <-late:
			require.NoError(t, ready())
		case <-time.After(100 * time.Millisecond):
		}
	}
}
