package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ruflo-go/ruflo/exports/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func hasEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, _ := os.ReadDir(dir); len(entries) != want {
		t.Errorf("the directory holds %v, want %d entries", entries, want)
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "out"), errors.New("broken")
	must(t, atomicfile.WriteBytes(path, []byte("old")))
	err := atomicfile.Write(path, func(w io.Writer) error {
		fmt.Fprint(w, "half")
		holds(t, path, "old")
		return broken
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	holds(t, path, "old")
	hasEntries(t, filepath.Dir(path), 1)
}

func TestKeepsModeAndLinks(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "real", strings.Repeat("n", 255)), filepath.Join(dir, "alias", "link")
	must(t, os.MkdirAll(filepath.Join(dir, "real", "inner"), 0o755))
	must(t, os.Symlink("real/inner", filepath.Join(dir, "alias")))
	must(t, os.Symlink("../"+filepath.Base(target), link))
	must(t, atomicfile.WriteBytes(link, []byte("through a dangling link")))
	must(t, os.Chmod(target, 0o750))
	must(t, atomicfile.WriteBytes(link, []byte("new")))
	holds(t, target, "new")
	if info, _ := os.Stat(target); info.Mode() != 0o750 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if _, err := os.Readlink(link); err != nil {
		t.Error(err)
	}
}

func TestPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	must(t, atomicfile.Check(path))
	written := make(chan error)
	go func() { written <- atomicfile.WriteBytes(path, []byte("piped")) }()
	holds(t, path, "piped")
	must(t, <-written)
	if dir := atomicfile.Dir(path); dir != "" {
		t.Errorf("a pipe is in %q", dir)
	}
}

func TestDescriptorRedirectedToAFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	must(t, err)
	defer file.Close()
	fmt.Fprint(file, "before ")
	must(t, atomicfile.WriteBytes(fmt.Sprintf("/dev/fd/%d", file.Fd()), []byte("export")))
	fmt.Fprint(file, " after")
	holds(t, file.Name(), "before export after")
	must(t, atomicfile.Check("/dev/stdout"))
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink("loop", dir+"/loop"))
	must(t, os.WriteFile(dir+"/locked", nil, 0o444))
	cases := map[string]string{
		"": "no name", dir: "is a directory", dir + "/absent/out": "create its directory", dir + "/absent/": "create its directory",
		dir + "/loop": "symbolic links", dir + "/locked/out": "not a directory", "/dev/fd/987": "bad file descriptor",
	}
	if os.Geteuid() != 0 {
		cases[dir+"/locked"] = "permission denied"
	}
	for path, want := range cases {
		for _, err := range []error{atomicfile.Check(path), atomicfile.WriteBytes(path, nil)} {
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
				t.Errorf("%q: got %v, want %q", path, err, want)
			}
		}
	}
	must(t, atomicfile.Check(dir+"/new"))
	hasEntries(t, dir, 2)
}
