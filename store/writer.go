package store

import (
	"cmp"
	"encoding/binary"
	"os"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

const (
	// keptArena is the largest buffer kept from one commit for the next.
	keptArena = 4 << 20
	// leastRoom is how far the file must be able to grow for the redo log to be used. Nothing can be read until its
	// commits are in the tree, so that must not be what meets a full disk.
	leastRoom = 64 << 20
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
	return w.inTransaction(func() error {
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
	return w.inTransaction(func() error {
		if !w.behind.Load() { // Another has done it meanwhile.
			return nil
		}
		return w.commitTree()
	})
}

// inTransaction does some work in the open transaction. After a fault, the next begins again from what is on disk.
func (w *writer) inTransaction(work func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := guard(func() error {
		if w.open == nil {
			w.begin()
		}
		return work()
	})
	if err != nil {
		w.driven = nil
	}
	if err != nil || !w.behind.Load() {
		return cmp.Or(err, guard(w.end))
	}
	return nil
}

// begin opens a transaction, and repeats in it what a crash or a fault has left in the log.
func (w *writer) begin() {
	open, err := w.bolt.Begin(true)
	if err != nil {
		fail(err)
	}
	w.open = open
	w.log = openRedoLog(open)
	w.log.replay(&tx{bolt: open})
}

// end drops what the open transaction has not committed.
func (w *writer) end() error {
	w.arena = w.arena[:0]
	if cap(w.arena) > keptArena {
		w.arena = nil
	}
	return w.rollback()
}

// rollback leaves the buffers alone, since a later session may have them by now.
func (w *writer) rollback() error {
	open := w.open
	w.open = nil
	if open == nil || open.DB() == nil { // A commit has closed it.
		return nil
	}
	return open.Rollback()
}

// save puts the latest changes on disk: in the log if they have a frame and there is room, and else in the tree.
func (w *writer) save(f frame) error {
	if f == nil || !w.behind.Load() && !w.mayLog() {
		return w.commitTree()
	}
	w.frame = f
	if len(f) <= len(w.log.room) {
		return w.append(f)
	}
	if w.log.room == nil {
		if err := createRedoLog(w.open); err != nil {
			return err
		}
	}
	return w.commitTree()
}

// mayLog reports whether to begin a log. If another process waits, its checkpoint would follow at once.
func (w *writer) mayLog() bool {
	var disk unix.Statfs_t
	var fileSize unix.Rlimit
	if unix.Fstatfs(int(w.data.Fd()), &disk) != nil || unix.Getrlimit(unix.RLIMIT_FSIZE, &fileSize) != nil {
		return false
	}
	canGrow := disk.Bavail*uint64(disk.Bsize) >= leastRoom && fileSize.Cur >= uint64(w.open.Size())+leastRoom
	return canGrow && !isLocked(w.gate)
}

func (w *writer) append(f frame) error {
	w.behind.Store(true)
	at := w.log.seal(f)
	if err := w.writeAt(f, at); err != nil {
		// The frame may be whole all the same, and a commit that failed must not be replayed.
		_ = w.writeAt(make([]byte, frameHeader), at)
		return err
	}
	w.lock.note(lastFrameAt, binary.BigEndian.Uint32(f))
	return nil
}

// writeAt returns once the data is on disk.
func (w *writer) writeAt(data []byte, at int64) error {
	if _, err := w.data.WriteAt(data, at); err != nil {
		return err
	}
	return w.bolt.Sync()
}

// commitTree has bbolt commit the open transaction, which empties the log.
func (w *writer) commitTree() error {
	if w.open.Bucket([]byte(redoName)) != nil {
		(&tx{bolt: w.open}).renewSalt()
	}
	// Growing the file costs a sync, so it grows in steps, in proportion to its size.
	w.bolt.AllocSize = min(max(int(w.open.Size())/4, 128<<10), 16<<20)
	if err := w.open.Commit(); err != nil {
		return err
	}
	w.behind.Store(false)
	return w.bolt.View(func(bolt *bbolt.Tx) error {
		w.lock.note(layoutSumAt, layoutSumOf(bolt))
		return nil
	})
}
