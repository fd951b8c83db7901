package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"custom": main}) }

func TestTheFlowRunsWithTheProgramsTasks(t *testing.T) {
	out, err := exec.Command("custom", "run", "quote.yaml", "--set", "qty=3", "--no-store").CombinedOutput()
	if err != nil || !strings.Contains(string(out), `"cents": 17640`) || !strings.Contains(string(out), "price │ attempt 1 took") {
		t.Errorf("%v: %s", err, out)
	}
}
