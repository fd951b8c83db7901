package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// linger is how long the file stays open after a commit in case another follows, unless someone is waiting.
const linger = 2 * time.Millisecond

// access is what a transaction needs of the file.
type access int

const (
	reading access = iota
	changing
	creating
)

// file opens the database when this process needs it, and closes it as soon as it does not.
type file struct {
	path    string
	timeout time.Duration
	closed  chan struct{}

	mu           sync.Mutex
	ended        sync.Cond
	session      *session
	gate, locker locker
	idle         *time.Timer
	buffers      buffers
	// walks counts the walks over runs under way. Their callers read run after run, so reading lingers too.
	walks atomic.Int32
}

func (f *file) init(path string) {
	f.path = path
	f.timeout = LockTimeout
	f.closed = make(chan struct{})
	f.gate.path, f.locker.path = path+".gate", path+".lock"
	f.ended.L = &f.mu
}

func (f *file) isClosed() bool {
	select {
	case <-f.closed:
		return true
	default:
		return false
	}
}

// acquire returns the session to use, or nil if there is no store and none is to be created.
func (f *file) acquire(need access) (*session, error) {
	deadline := time.Now().Add(f.timeout)
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.isClosed() {
		s := f.session
		switch {
		case s == nil:
			opened, err := f.openCurrent(need, deadline)
			if opened == nil {
				return nil, err
			}
			f.session = opened
		// A reader may always join a writer, which could be waiting for it: Post's compose may read.
		case need == reading && (!s.ending || s.writers > 0):
			s.users++
			return s, nil
		case s.writable && !s.ending:
			s.users++
			s.writers++
			return s, nil
		case s.users == 0:
			f.end()
		default:
			s.ending = true
			f.ended.Wait()
		}
	}
	return nil, ErrClosed
}

// release ends one use of a session. After a fault, the next user starts from what is on disk.
func (f *file) release(s *session, need access, fault error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s.users--
	if need != reading {
		s.writers--
	}
	s.notePanic(fault)
	last := s.users == 0
	lingers := s.writable || f.walks.Load() > 0 && s.lock >= 0 // Without the lock file, nobody is seen to wait.
	unneeded := last && !lingers
	s.ending = s.ending || fault != nil || unneeded || isLocked(f.gate.path)
	switch {
	case !last:
	case s.ending:
		f.end()
	case f.idle == nil:
		f.idle = time.AfterFunc(linger, f.endIfIdle)
	default:
		f.idle.Reset(linger)
	}
}

func (f *file) endIfIdle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.session != nil && f.session.users == 0 {
		f.end()
	}
}

func (f *file) end() {
	f.session.close()
	f.session = nil
	f.ended.Broadcast()
}

func (f *file) shut() {
	close(f.closed)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.idle != nil {
		f.idle.Stop()
	}
	f.endSession()
}

// endSession returns once there is no session.
func (f *file) endSession() {
	for f.session != nil {
		f.session.ending = true
		if f.session.users == 0 {
			f.end()
		} else {
			f.ended.Wait()
		}
	}
}

// exclusively gives a long job a session that nothing in this process shares or uses afterwards, so it may replace the file.
func (f *file) exclusively(need access, work func(*session) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.endSession()
	if f.isClosed() {
		return ErrClosed
	}
	s, err := f.openCurrent(need, time.Now().Add(f.timeout))
	if s == nil {
		return cmp.Or(err, errNoStore)
	}
	defer s.close()
	defer f.showProgress()()
	err = guard(func() error { return work(s) })
	s.notePanic(err)
	return err
}

// openCurrent is open for a session whose tree has every commit. After a crash, that makes a writer of a reader.
func (f *file) openCurrent(need access, deadline time.Time) (*session, error) {
	s, err := f.open(need, deadline)
	if s == nil || !s.writer.behind.Load() {
		return s, err
	}
	s, err = f.finishLog(s, deadline)
	if err != nil {
		return nil, fmt.Errorf("its last commits must be moved from its log to its tables, which failed: %w", err)
	}
	return s, nil
}

// finishLog makes a checkpoint in a session, or in one that replaces it if it cannot write.
func (f *file) finishLog(s *session, deadline time.Time) (_ *session, err error) {
	if !s.writable {
		s.close()
		s, err = f.open(changing, deadline)
	}
	if s == nil {
		return nil, err
	}
	if err := s.writer.checkpoint(); err != nil {
		s.notePanic(err)
		s.close()
		return nil, err
	}
	return s, nil
}

func (f *file) open(need access, deadline time.Time) (*session, error) {
	info, err := os.Stat(f.path)
	missing := errors.Is(err, os.ErrNotExist)
	switch {
	case missing && need != creating:
		return nil, nil
	case missing:
		err = makeDir(filepath.Dir(f.path))
	case err == nil && !info.Mode().IsRegular():
		err = errors.New("it is not a file: give the path of one, such as ruflo.db in a directory")
	case err == nil && need != reading:
		err = f.checkIsStore(deadline)
	}
	if err != nil {
		return nil, err
	}

	s := &session{writable: need != reading}
	s.lock, err = f.lock(s.writable, deadline)
	if err != nil && (s.writable || !errors.As(err, new(*os.PathError))) {
		return nil, f.explain(err)
	}
	if err = guard(func() error { return s.open(f, missing) }); err != nil {
		s.notePanic(err)
		s.close()
		return nil, f.explain(err)
	}
	return s, nil
}

// checkIsStore reads a file that has no lock files yet, so that none are left beside one that is not a store.
func (f *file) checkIsStore(deadline time.Time) error {
	if !errors.Is(unix.Access(f.locker.path, unix.F_OK), unix.ENOENT) {
		return nil
	}
	s, err := f.open(reading, deadline)
	if s != nil {
		s.close()
	}
	return err
}
