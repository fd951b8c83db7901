package store

import (
	"hash/fnv"
	"os"
	"slices"
	"sync"
	"time"
)

// pollInterval is how often a process that watches runs looks for mail from other processes.
const pollInterval = 50 * time.Millisecond

// fingerprint changes with every commit. It takes no lock, so polling keeps nobody waiting.
func (db *DB) fingerprint() uint64 {
	data, err := os.Open(db.file.path)
	if err != nil {
		return 0
	}
	defer data.Close()
	metas, _ := readMetas(data)
	sum := fnv.New64a()
	for _, meta := range metas {
		_, _ = sum.Write(meta[:])
	}
	if lock, _ := os.ReadFile(db.file.locker.path); len(lock) > lastFrameAt {
		_, _ = sum.Write(lock[lastFrameAt:])
	}
	return sum.Sum64()
}

// Generation returns a number that differs from the last one if any namespace has been written to since, or a
// process that owned runs has ended. It takes no lock. Call it before the reads that it is to stand for.
func (db *DB) Generation() uint64 {
	generation := db.fingerprint()
	for id, alive := range db.owner.liveness() {
		if alive {
			generation += id
		}
	}
	return generation
}

// Generation is [DB.Generation].
func (s *Store) Generation() uint64 { return s.db.Generation() }

// watches are the runs whose owners wait for mail.
type watches struct {
	mu   sync.Mutex
	runs map[runRef][]*watch
	// polling means that a poll is running or scheduled.
	polling bool
	// fresh means that a watch has begun since the last poll, whose fingerprint is seen.
	fresh bool
	seen  uint64
}

type watch struct {
	store *Store
	wake  func()
}

// Watch implements [journal.Journal]. It also wakes for mail that came before the call and is unread.
func (s *Store) Watch(id int64, wake func()) (stop func()) {
	ws := &s.db.watches
	ref := runRef{s.name, id}
	w := &watch{s, wake}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.runs == nil {
		ws.runs = map[runRef][]*watch{}
	}
	ws.runs[ref] = append(ws.runs[ref], w)
	ws.fresh = true
	if !ws.polling {
		ws.polling = true
		time.AfterFunc(pollInterval, s.db.poll)
	}
	return func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		ws.runs[ref] = slices.DeleteFunc(ws.runs[ref], func(other *watch) bool { return other == w })
		if len(ws.runs[ref]) == 0 {
			delete(ws.runs, ref)
		}
	}
}

func (ws *watches) wake(ref runRef) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.runs[ref] {
		w.wake()
	}
}

func (db *DB) poll() {
	ws := &db.watches
	fingerprint := db.fingerprint()
	ws.mu.Lock()
	ws.polling = len(ws.runs) > 0 && !db.file.isClosed()
	if !ws.polling {
		ws.mu.Unlock()
		return
	}
	watched := map[runRef]*Store{}
	if ws.fresh || fingerprint != ws.seen {
		for ref, list := range ws.runs {
			watched[ref] = list[0].store
		}
	}
	ws.fresh, ws.seen = false, fingerprint
	ws.mu.Unlock()
	if len(watched) > 0 {
		db.wakeForMail(watched)
	}
	time.AfterFunc(pollInterval, db.poll)
}

func (db *DB) wakeForMail(watched map[runRef]*Store) {
	var woken []runRef
	err := db.view(func(t *tx) error {
		for ref, store := range watched {
			if sp := (space{t, store}); t.has(active, sp.key().tag(byMail).number(ref.id)) {
				woken = append(woken, ref)
			}
		}
		return nil
	})
	if err != nil {
		db.watches.mu.Lock()
		db.watches.fresh = true
		db.watches.mu.Unlock()
	}
	for _, ref := range woken {
		db.watches.wake(ref)
	}
}
