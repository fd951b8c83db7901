package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"

	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"
)

const (
	// gatePatience is how long to queue at the gate before going round it: a stopped process may be holding it.
	gatePatience = 250 * time.Millisecond
	// progressInterval is how often a long job shows that it is getting on.
	progressInterval = 100 * time.Millisecond
)

func flock(fd, how int) error {
	for {
		if err := unix.Flock(fd, how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// lockFile is a descriptor that is open to be locked. It is closed on exec, so no child keeps the lock.
type lockFile int

func openLock(path string, flags int) (lockFile, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0o600)
		if err == nil {
			return lockFile(fd), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return -1, &os.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// holdLock opens a file and waits for its lock.
func holdLock(path string, flags, how int) (lockFile, error) {
	l, err := openLock(path, flags)
	if err != nil {
		return -1, err
	}
	if err := flock(int(l), how); err != nil {
		l.close()
		return -1, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return l, nil
}

func (l lockFile) try(how int) error { return flock(int(l), how|unix.LOCK_NB) }

// close unlocks first, because a child between fork and exec shares the descriptor.
func (l lockFile) close() {
	_ = flock(int(l), unix.LOCK_UN)
	_ = unix.Close(int(l))
}

// Where the store's lock file has the checksums that a writer leaves for other processes.
const (
	layoutSumAt = 0
	lastFrameAt = sumSize // that of the redo log's latest frame, for those who poll
)

// note writes a checksum. If that fails, others only take longer: to check every page, or to learn of a commit.
func (l lockFile) note(at int64, sum uint32) {
	_, _ = unix.Pwrite(int(l), binary.BigEndian.AppendUint32(nil, sum), at)
}

// noted returns a checksum, or 0 if it cannot be read.
func (l lockFile) noted(at int64) uint32 {
	var sum [sumSize]byte
	_, _ = unix.Pread(int(l), sum[:], at)
	return binary.BigEndian.Uint32(sum[:])
}

// isLocked reports whether someone has the file locked exclusively. In doubt, someone has.
func isLocked(path string) bool {
	l, err := openLock(path, 0)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	defer l.close()
	return l.try(unix.LOCK_SH) != nil
}

// locker waits for the lock on one file, up to a deadline. It is used by one goroutine at a time.
type locker struct {
	path string
	// overdue is open while a wait that was given up is still in the kernel, which has no way to cancel it.
	overdue chan struct{}
}

// stuck reports whether a wait that was given up is still in the kernel.
func (l *locker) stuck() bool {
	select {
	case <-l.overdue:
		return false
	default:
		return l.overdue != nil
	}
}

// take opens the file and locks it, unless the deadline passes or closed is closed first.
func (l *locker) take(how, flags int, deadline time.Time, closed <-chan struct{}) (lockFile, error) {
	fd, err := openLock(l.path, flags)
	if err != nil {
		return -1, err
	}
	if err = fd.try(how); err == nil {
		return fd, nil
	}
	if !errors.Is(err, unix.EWOULDBLOCK) {
		fd.close()
		return -1, &os.PathError{Op: "lock", Path: l.path, Err: err}
	}

	if !l.stuck() {
		l.overdue = nil
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	earlier := l.overdue
	granted := make(chan error)
	abandoned := make(chan struct{})
	ended := make(chan struct{})
	go func() {
		// Queueing behind the earlier wait keeps a stopped process from costing one thread for each attempt.
		if earlier != nil {
			select {
			case <-earlier:
			case <-abandoned:
				fd.close()
				return
			}
		}
		defer close(ended)
		select {
		case granted <- flock(int(fd), how):
		case <-abandoned:
			fd.close()
		}
	}()
	select {
	case err = <-granted:
		if err != nil {
			fd.close()
			return -1, &os.PathError{Op: "lock", Path: l.path, Err: err}
		}
		return fd, nil
	case <-timer.C:
		err = ErrBusy
	case <-closed:
		err = ErrClosed
	}
	close(abandoned)
	if earlier == nil {
		l.overdue = ended
	}
	return -1, err
}

// lock takes the store's lock fairly: whoever waits for it holds the gate meanwhile, so the process that has just
// let go cannot jump the queue, and the one that has it can tell that it is wanted.
func (f *file) lock(writable bool, deadline time.Time) (lockFile, error) {
	how, flags := unix.LOCK_SH, 0
	if writable {
		how = unix.LOCK_EX
		flags = unix.O_CREAT | unix.O_RDWR
	}
	if !f.gate.stuck() {
		gate, err := f.gate.take(unix.LOCK_EX, flags, time.Now().Add(min(gatePatience, f.timeout)), f.closed)
		if err == nil {
			defer gate.close()
		}
	}
	for {
		lock, err := f.locker.take(how, flags, deadline, f.closed)
		if !errors.Is(err, ErrBusy) {
			return lock, err
		}
		// The timeout is for a holder that has stopped, so it counts from the last sign of progress.
		info, statErr := os.Stat(f.locker.path)
		if statErr != nil || time.Since(info.ModTime()).Abs() >= f.timeout {
			return -1, err
		}
		deadline = info.ModTime().Add(f.timeout)
	}
}

// showProgress keeps those who wait for the lock from giving up, until done is called.
func (f *file) showProgress() (done func()) {
	stop := make(chan struct{})
	ticker := time.NewTicker(progressInterval)
	go func() {
		for {
			select {
			case <-ticker.C:
				_ = unix.Utimes(f.locker.path, nil) // One who may not do this is waited for as long as any other.
			case <-stop:
				return
			}
		}
	}()
	return func() { close(stop) }
}

// explain says what to do about a lock that was not had in time, be it the store's or bbolt's own.
func (f *file) explain(err error) error {
	if !errors.Is(err, ErrBusy) && !errors.Is(err, bolterrors.ErrTimeout) {
		return err
	}
	return fmt.Errorf("%w for %s; continue or end the process that has %s open", ErrBusy, f.timeout, f.path)
}
