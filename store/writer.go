package store

import (
	"os"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

const (
	// keptArena is the largest buffer kept from one commit for the next.
	keptArena = 4 << 20
	// leastFreeDisk is the room below which the redo log is not used. Nothing can be read until its commits are in the
	// tree, so that must not be what meets a full disk.
	leastFreeDisk = 64 << 20
)

// writer makes the commits of a session. Those that go to the redo log pile up in one bbolt transaction, which a
// checkpoint commits: when the log is full, before a read, and at the session's end.
type writer struct {
	bolt *bbolt.DB
	data *os.File
	lock lockFile
	gate string

	// behind means that the log may have commits which the tree lacks.
	behind atomic.Bool

	mu sync.Mutex
	// open is the transaction with the log's commits, or nil. It refers to the values in arena.
	open *bbolt.Tx
	log  redoLog
	*buffers
	// driven has the rows that the session's commits left, which no other process can have changed since.
	driven map[runRef]drivenRow
}

// buffers outlast a session, since a busy process begins many.
type buffers struct {
	arena []byte
	frame frame
}

// update puts what apply changes on disk. Unless it is quick, apply sees a tree without empty pages, and may read the
// store in other transactions too.
func (w *writer) update(t *tx, quick bool, apply func()) error {
	if !quick {
		if err := w.checkpoint(); err != nil {
			return err
		}
	}
	return w.change(func() error {
		if w.driven == nil {
			w.driven = map[runRef]drivenRow{}
		}
		t.bolt, t.arena, t.driven = w.open, w.arena, w.driven
		if quick {
			t.frame = append(w.frame[:0], make([]byte, frameHeader)...)
		}
		apply()
		w.arena = t.arena
		if !t.dirty {
			return nil
		}
		return w.save(t.frame)
	})
}

// checkpoint brings the tree up to date with the log.
func (w *writer) checkpoint() error {
	if !w.behind.Load() {
		return nil
	}
	return w.change(func() error {
		if !w.behind.Load() { // Another has done it meanwhile.
			return nil
		}
		return w.commit()
	})
}

// change does some work in the open transaction. After a fault, the next begins again from what is on disk.
func (w *writer) change(work func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return guard(func() error {
		succeeded := false
		defer func() {
			if !succeeded {
				w.driven = nil
			}
			if !succeeded || !w.behind.Load() {
				w.end()
			}
		}()
		if w.open == nil {
			if err := w.begin(); err != nil {
				return err
			}
		}
		err := work()
		succeeded = err == nil
		return err
	})
}

// begin opens a transaction, and repeats in it what a crash or a fault has left in the log.
func (w *writer) begin() (err error) {
	if w.open, err = w.bolt.Begin(true); err != nil {
		return err
	}
	w.log = openRedoLog(w.open)
	t := &tx{bolt: w.open}
	for f := w.log.next(); f != nil; f = w.log.next() {
		for c := range f.changes() {
			t.make(c)
		}
	}
	return nil
}

func (w *writer) end() {
	if w.open != nil {
		_ = w.open.Rollback() // It does nothing after a commit.
		w.open = nil
	}
	w.arena = w.arena[:0]
	if cap(w.arena) > keptArena {
		w.arena = nil
	}
}

// save puts the latest changes on disk: in the log if they have a frame and there is room, and else in the tree.
func (w *writer) save(f frame) error {
	if f == nil {
		return w.commit()
	}
	w.frame = f
	switch {
	case !w.behind.Load() && !w.mayLog():
	case w.log.room == nil:
		if err := createRedoLog(w.open); err != nil {
			return err
		}
	case len(f) <= len(w.log.room):
		return w.append(f)
	}
	return w.commit()
}

// mayLog reports whether to begin a log. If another process waits, its checkpoint would follow at once.
func (w *writer) mayLog() bool {
	var disk unix.Statfs_t
	err := unix.Fstatfs(int(w.data.Fd()), &disk)
	return err == nil && disk.Bavail*uint64(disk.Bsize) >= leastFreeDisk && !isLocked(w.gate)
}

func (w *writer) append(f frame) error {
	w.behind.Store(true)
	if _, err := w.data.WriteAt(f, w.log.seal(f)); err != nil {
		return err
	}
	if err := w.bolt.Sync(); err != nil {
		return err
	}
	// If this fails, those who poll learn of the commit at the checkpoint.
	_, _ = unix.Pwrite(int(w.lock), f[:sumSize], lastFrameAt)
	return nil
}

func (w *writer) commit() error {
	// Growing the file costs a sync, so it grows in steps, in proportion to its size.
	w.bolt.AllocSize = min(max(int(w.open.Size())/4, 128<<10), 16<<20)
	if err := w.open.Commit(); err != nil {
		return err
	}
	w.behind.Store(false)
	return nil
}
