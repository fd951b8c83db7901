package graphviz_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/ruflo-go/ruflo/cli/graphviz"
)

func TestMain(m *testing.M) {
	graphviz.Serve()
	os.Exit(m.Run())
}

func TestCancelled(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := graphviz.Render(ctx, []byte("digraph { a }")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
