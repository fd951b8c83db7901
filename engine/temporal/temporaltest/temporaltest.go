// Package temporaltest gives the tests of one binary a Temporal dev server, if the temporal command is installed.
package temporaltest

import (
	"context"
	"io"
	"log/slog"
	"os/exec"
	"sync"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
)

var (
	once    sync.Once
	server  *testsuite.DevServer
	failure error
)

// Server returns the server, which the first call starts on a free port of the loopback address. Without the
// command it skips the test.
func Server(t testing.TB) *testsuite.DevServer {
	t.Helper()
	path, err := exec.LookPath("temporal")
	if err != nil {
		t.Skip("this test needs a Temporal server, and the temporal command is not on PATH; conda-forge has it as temporalio-cli")
	}
	once.Do(func() {
		server, failure = testsuite.StartDevServer(context.Background(), testsuite.DevServerOptions{
			ExistingPath: path, Stdout: io.Discard, Stderr: io.Discard, LogLevel: "never",
			// A step then starts with the workflow task that schedules it, so on a busy machine no timeout comes first.
			ExtraArgs:     []string{"--dynamic-config-value", "system.enableActivityEagerExecution=true"},
			ClientOptions: &client.Options{Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))},
		})
	})
	if failure != nil {
		t.Fatalf("the Temporal server did not start: %v", failure)
	}
	return server
}

// Main wraps the tests of a binary, to stop the server after them.
type Main struct{ *testing.M }

// Run runs the tests.
func (m Main) Run() int {
	code := m.M.Run()
	if server != nil {
		_ = server.Stop() // The error is only the status that it was stopped with.
	}
	return code
}
