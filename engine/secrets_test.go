package engine_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/wait"
)

func TestASecretStaysOutOfErrorsAndTheStore(t *testing.T) {
	const mark = "swordfish"
	secret := strings.Repeat(mark+"-", 20)
	t.Setenv("HIDDEN", secret)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, secret, http.StatusConflict) }))
	defer server.Close()
	for name, steps := range map[string]string{
		"stderr of a secret step":     `{name: a, run: "echo $HIDDEN >&2; exit 1", secret: true, retry: {times: 1, delay: 1ms}}`,
		"refusal of a secret request": fmt.Sprintf(`{name: a, http: {url: %q}, secret: true}`, server.URL),
		"printed before it is read":   `[{name: a, run: echo $HIDDEN}, {name: b, run: "true"}, {fail: "${{ secret('HIDDEN') }}"}]`,
		"printed before it is copied": `[{name: a, run: echo $HIDDEN}, {name: b, run: "true"}, {set: {password: "${{ env('HIDDEN') }}"}}, {fail: x}]`,
		"taken for a duration":        `{sleep: "${{ secret('HIDDEN') }}"}`,
		"taken for a count":           `{foreach: 1..2, concurrency: "${{ secret('HIDDEN') }}", do: {log: x}}`,
		"quoted in a comment":         `{name: a, approval: {message: "${{ secret('HIDDEN') }}"}}`,
	} {
		path := filepath.Join(t.TempDir(), "ruflo.db")
		recorded := engine.New(engine.WithJournal(openStore(t, path, "key")))
		result, err := mustCompile(recorded, "steps: "+steps).Run(t.Context(), nil)
		if len(result.Waits) > 0 {
			if err := recorded.Answer(1, wait.Answer{Verb: wait.Decide, As: "manager", Outcome: wait.Rejected, Comment: "not " + secret}); err != nil {
				t.Fatal(err)
			}
			_, err = must(recorded.Resume(t.Context(), 1)).Wait()
			if !strings.HasSuffix(err.Error(), "not ***") {
				t.Errorf("%s: the comment is lost in %v", name, err)
			}
		} else if _, unrecorded := mustCompile(engine.New(), "steps: "+steps).Run(t.Context(), nil); strings.Contains(unrecorded.Error(), mark) {
			t.Errorf("%s: it is in %v", name, unrecorded)
		}
		if strings.Contains(err.Error(), mark) || bytes.Contains(must(os.ReadFile(path)), []byte(mark)) {
			t.Errorf("%s: it is in the store, or in %v", name, err)
		}
	}
}
