// The race detector makes compiling the WebAssembly many times slower, and the child has no goroutines of ours.
//go:build !race

package graphviz_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/cli/graphviz"
)

func draws(t *testing.T) {
	t.Helper()
	if svg, err := graphviz.Render(t.Context(), []byte("digraph { first -> second }")); !strings.Contains(string(svg), ">second</text>") {
		t.Fatalf("got %q, %v", svg, err)
	}
}

func TestChild(t *testing.T) {
	home, temp := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", temp)
	draws(t)
	if shared, _ := os.ReadDir(temp); len(shared) > 0 {
		t.Errorf("it wrote %v to the shared temporary directory", shared)
	}

	if _, err := graphviz.Render(t.Context(), []byte("digraph { a -> ")); err == nil || !strings.Contains(err.Error(), "syntax error") {
		t.Errorf("a broken graph gives %v", err)
	}

	truncated := 0
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		truncated++
		return os.Truncate(path, 100)
	})
	if err != nil || truncated == 0 {
		t.Fatalf("found %d cache files: %v", truncated, err)
	}
	draws(t)
}
