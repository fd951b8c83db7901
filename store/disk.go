package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"go.etcd.io/bbolt"
)

// syncPath puts a file's content, or a directory's entries, on disk.
func syncPath(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// makeDir is os.MkdirAll for private directories that must survive a loss of power.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return syncPath(parent)
}

// publish gives a finished file its name, with os.Rename to replace or os.Link not to.
func publish(draft, path string, name func(from, to string) error) error {
	if err := syncPath(draft); err != nil {
		return err
	}
	if err := name(draft, path); err != nil {
		return err
	}
	return syncPath(filepath.Dir(path))
}

// writeFile makes a private file that appears whole or not at all.
func writeFile(path string, name func(from, to string) error, fill func(*os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(fill(draft), draft.Close()); err != nil {
		return err
	}
	return publish(draft.Name(), path, name)
}

// rebuild fills a new database and moves it to path. The caller holds the lock, so the draft can have a fixed name,
// and one left by a crash is cleared away by the next.
func rebuild(path string, fill func(*bbolt.DB) error) error {
	draft := path + ".new"
	_ = os.Remove(draft)
	defer os.Remove(draft)
	db, err := bbolt.Open(draft, 0o600, &bbolt.Options{PageSize: pageSize, NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	if err := errors.Join(guard(func() error { return fill(db) }), db.Close()); err != nil {
		return err
	}
	return publish(draft, path, os.Rename)
}

// copyAccess keeps a store usable by its owner when root replaces the file.
func copyAccess(from os.FileInfo, path string) error {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok {
		if err := os.Chown(path, int(stat.Uid), int(stat.Gid)); err != nil {
			return err
		}
	}
	return os.Chmod(path, from.Mode().Perm())
}
