package store

import (
	"errors"
	"os"
	"time"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// headroom is mapped beyond the end of the file, because remapping makes bbolt copy all that it has changed.
const headroom = 256 << 20

// session is one stretch of having the database locked and open, shared by the process's transactions.
type session struct {
	bolt *bbolt.DB
	data *os.File
	// lock is -1 for a reader that cannot open the lock file; bbolt's own lock protects it.
	lock     lockFile
	writable bool

	// writer has no work in a session that is not writable.
	writer writer

	users, writers int
	// ending means that it takes no more users. panicked means that bbolt panicked, perhaps with a mutex held.
	ending, panicked bool
}

func (s *session) open(f *file, create bool) (err error) {
	path, flag := f.path, os.O_RDONLY
	if s.writable {
		flag = os.O_RDWR
	}
	// Without O_NONBLOCK, package os sets and clears that flag itself, in four more system calls.
	flag |= unix.O_NONBLOCK
	s.data, err = os.OpenFile(path, flag, 0)
	if create && errors.Is(err, os.ErrNotExist) {
		if err = rebuild(path, initialize); err == nil {
			s.data, err = os.OpenFile(path, flag, 0)
		}
	}
	if err != nil {
		return err
	}
	size, err := inspect(s.data, s.writable)
	if err != nil {
		return err
	}
	options := &bbolt.Options{
		ReadOnly:     !s.writable,
		Timeout:      max(f.timeout, time.Millisecond),
		NoStatistics: true,
		OpenFile:     func(string, int, os.FileMode) (*os.File, error) { return s.data, nil },
	}
	if s.writable {
		options.InitialMmapSize = int(size) + headroom
	}
	if s.bolt, err = bbolt.Open(path, 0, options); err != nil {
		return err
	}
	s.writer = writer{bolt: s.bolt, data: s.data, lock: s.lock, gate: f.gate.path, buffers: &f.buffers}
	return s.bolt.View(func(bolt *bbolt.Tx) error {
		if err := checkFormat(bolt); err != nil {
			return err
		}
		if s.writable {
			if err := s.verifyLayout(f, bolt); err != nil {
				return err
			}
		}
		log := openRedoLog(bolt)
		s.writer.behind.Store(log.atFrame())
		return nil
	})
}

func (s *session) notePanic(fault error) {
	s.panicked = s.panicked || errors.As(fault, new(*panicError))
}

func (s *session) close() {
	if s.writable && !s.panicked {
		s.notePanic(s.writer.checkpoint()) // If this fails, the log keeps its commits for the next session.
	}
	// bbolt leaves its lock to the closing of the descriptor, which a leaked mapping or a forking child outlives.
	if s.data != nil {
		_ = flock(int(s.data.Fd()), unix.LOCK_UN)
	}
	switch {
	case s.bolt != nil && s.panicked:
		go func() {
			_ = guard(s.writer.rollback) // Close waits for the open transaction.
			_ = s.bolt.Close()
		}()
	case s.bolt != nil:
		_ = s.bolt.Close()
	case s.data != nil:
		_ = s.data.Close()
	}
	if s.lock >= 0 {
		s.lock.close()
	}
}
