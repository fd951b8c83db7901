package store

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// write is one caller's change.
type write struct {
	store *Store
	// apply refuses, by returning an error, only before it has changed anything. It is called again, in a new
	// transaction, if a write that it shared one with meets damage.
	apply   func(space) error
	creates bool
	// quick means that it may go to the redo log. See [writer.update] for what apply must then do without.
	quick bool

	err  error
	done sync.WaitGroup
}

// committer puts all the writes that queued during one commit into the next.
type committer struct {
	mu    sync.Mutex
	queue []*write
	// busy means that a goroutine is committing.
	busy bool

	commits, writes, nanoseconds atomic.Int64
}

// Activity is what this process has written since [Open].
type Activity struct {
	// Commits counts transactions, Writes the changes that they held, and Time is what they took, waiting included.
	Commits, Writes int64
	Time            time.Duration
	// Queued is the number of changes that wait for the next commit.
	Queued int
}

// Activity returns figures for metrics.
func (db *DB) Activity() Activity {
	c := &db.writes
	c.mu.Lock()
	defer c.mu.Unlock()
	return Activity{c.commits.Load(), c.writes.Load(), time.Duration(c.nanoseconds.Load()), len(c.queue)}
}

// submit returns once the write is on disk. A caller who finds no commit in progress makes its own, which spares
// a lone caller two changes of goroutine.
func (db *DB) submit(w *write) error {
	if w.store.err != nil {
		return w.store.err
	}
	c := &db.writes
	c.mu.Lock()
	if c.busy {
		w.done.Add(1)
		c.queue = append(c.queue, w)
		c.mu.Unlock()
		w.done.Wait()
		return w.err
	}
	c.busy = true
	c.mu.Unlock()
	db.commit([]*write{w})
	group := c.take()
	if group != nil {
		go db.drain(group)
	}
	return w.err
}

// take returns the queue, or gives up being the committer if it is empty.
func (c *committer) take() []*write {
	c.mu.Lock()
	defer c.mu.Unlock()
	group := c.queue
	c.busy = len(group) > 0
	if !c.busy {
		return nil
	}
	c.queue = make([]*write, 0, len(group))
	return group
}

func (db *DB) drain(group []*write) {
	for ; group != nil; group = db.writes.take() {
		db.commit(group)
		for _, w := range group {
			w.done.Done()
		}
	}
}

// commit sets the outcome of each write.
func (db *DB) commit(group []*write) {
	start := time.Now()
	db.writes.commits.Add(1)
	db.writes.writes.Add(int64(len(group)))
	for len(group) > 0 {
		failed, err := db.transact(group)
		if err == nil {
			break
		}
		err = db.fault(err)
		if failed == nil {
			for _, w := range group {
				w.err = err
			}
			break
		}
		failed.err = err
		group = slices.DeleteFunc(slices.Clone(group), func(w *write) bool { return w == failed })
	}
	db.writes.nanoseconds.Add(int64(time.Since(start)))
}

// transact applies a group in one transaction. If that fails while applying a write, it names the write.
func (db *DB) transact(group []*write) (failed *write, err error) {
	need := changing
	if slices.ContainsFunc(group, func(w *write) bool { return w.creates }) {
		need = creating
	}
	s, err := db.file.acquire(need)
	if err != nil {
		return nil, err
	}
	t := &tx{db: db}
	abandoned := db.owner.abandonedRuns()
	apply := func() {
		t.disown(abandoned)
		for _, w := range group {
			failed = w // Damage leaves this loop by a panic.
			sp := space{t, w.store}
			w.err = w.apply(sp)
			if w.err == nil && w.creates {
				sp.head() // From now on the namespace is listed.
			}
		}
		failed = nil
		if t.dirty {
			t.saveHeads()
		}
	}
	if s == nil {
		apply()
	} else {
		quick := !slices.ContainsFunc(group, func(w *write) bool { return !w.quick })
		err = s.writer.update(t, quick, apply)
		db.file.release(s, need, err)
	}
	if err == nil {
		db.owner.forget(abandoned)
	}
	return failed, err
}
