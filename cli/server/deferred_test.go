//go:build go1.26 && !go1.27 && gc

package server_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/cli/server/deferred"
)

// TestMain has every test run on libraries that were initialised late, as they are in the binary.
func TestMain(m *testing.M) {
	deferred.Initialise()
	m.Run()
}

func TestPrometheusIsNotInitialisedAtStart(t *testing.T) {
	self := exec.Command(os.Args[0], "-test.run=^$")
	self.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace := string(must(self.CombinedOutput()))
	contains(t, trace, "server/deferred @")
	for _, name := range []string{"detrand", "internal/encoding/json", "procfs", "client_golang/prometheus", "collectors", "promhttp", "server/api"} {
		if strings.Contains(trace, name+" @") {
			t.Errorf("%s is initialised at start", name)
		}
	}
}
