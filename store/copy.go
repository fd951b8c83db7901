package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// compactBatch is how many bytes Compact holds in memory.
const compactBatch = 16 << 20

var errNoStore = errors.New("it does not exist; the first run or import creates it")

// Backup writes a copy of the whole store, as of one moment, and returns its size. The copy is a store itself. It
// replaces an earlier backup only once it is complete and has passed [DB.Check]. Writers wait only while it is copied.
func (db *DB) Backup(path string) (size int64, err error) {
	if target, err := os.Stat(path); err == nil {
		if source, err := os.Stat(db.file.path); err == nil && os.SameFile(source, target) {
			return 0, fmt.Errorf("%s is the store itself; name another file for the backup", path)
		}
		if !target.Mode().IsRegular() {
			return 0, fmt.Errorf("%s is not a file; name one for the backup, such as %s", path, filepath.Join(path, "backup.db"))
		}
		if target.Size() > 0 && !beginsAsStore(path) {
			return 0, fmt.Errorf("%s is not an earlier backup, and would be lost; remove it, or name another file", path)
		}
	}
	err = writeFile(path, os.Rename, func(f *os.File) error {
		err := db.view(func(t *tx) (err error) {
			if t.bolt == nil {
				return db.fault(errNoStore)
			}
			defer db.file.showProgress()()
			if size, err = t.bolt.WriteTo(f); err != nil {
				return err
			}
			// The log may have been given later commits meanwhile.
			log := openRedoLog(t.bolt)
			_, err = f.WriteAt(make([]byte, len(log.room)), log.at)
			return err
		})
		if err != nil {
			return err
		}
		return db.checkCopy(f.Name())
	})
	if err != nil {
		return 0, fmt.Errorf("backing up to %s: %w", path, err)
	}
	return size, nil
}

// checkCopy reports a fault in a copy as the store's own, which it is.
func (db *DB) checkCopy(path string) error {
	copied, err := Open(path)
	if err != nil {
		return err
	}
	defer copied.Close()
	copied.name = db.name
	_, err = copied.Check()
	return err
}

// Compact rewrites the store without its free space, and returns the file's size before and after. Other calls, in
// any process, wait meanwhile.
func (db *DB) Compact() (before, after int64, err error) {
	err = db.file.exclusively(changing, func(s *session) error {
		old, err := s.data.Stat()
		if err != nil {
			return err
		}
		// A damaged page could drop rows from the copy and leave no sign of it.
		if _, err := db.check(s); err != nil {
			return err
		}
		// The log may still hold what has been pruned. The next commit makes a new one.
		err = s.bolt.Update(func(bolt *bbolt.Tx) error { return bolt.DeleteBucket([]byte(redoName)) })
		if err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
		return rebuild(db.file.path, func(fresh *bbolt.DB) error {
			if err := bbolt.Compact(fresh, s.bolt, compactBatch); err != nil {
				return err
			}
			info, err := os.Stat(fresh.Path())
			if err != nil {
				return err
			}
			before, after = old.Size(), info.Size()
			return copyAccess(old, fresh.Path())
		})
	})
	if err != nil {
		return 0, 0, db.fault(err)
	}
	return before, after, nil
}
