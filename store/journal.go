package store

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

var _ journal.Journal = (*Store)(nil)

// readBatch is about how many bytes of records one transaction reads.
const readBatch = 1 << 20

// Commit implements [journal.Journal].
func (s *Store) Commit(batch *journal.Batch) (journal.Receipt, error) {
	c := commits.Get().(*commit)
	defer c.recycle()
	c.batch = batch
	run := &c.row.run
	*run = batch.Run
	if run.Status == trace.Interrupted {
		run.Status = trace.Running
	}
	if batch.Plan != nil {
		run.Plan = batch.Plan.ID
	}
	c.row.waitsApart = len(indexedWaits(run)) > rowWaits
	c.row.waitCount = len(run.Waits)
	if c.row.waitsApart {
		run.Waits = nil
	}
	run.Code(value.Coder{Encoder: &c.encoder})
	c.row.summary = c.encoder.Bytes
	run.Waits = batch.Run.Waits
	c.write = write{store: s, apply: c.apply, creates: run.ID == 0, quick: true}
	if err := s.db.submit(&c.write); err != nil {
		return journal.Receipt{}, err
	}
	return c.receipt, nil
}

// commit is everything that one call of Commit needs.
type commit struct {
	write   write
	batch   *journal.Batch
	row     row
	receipt journal.Receipt
	encoder value.Encoder
}

var commits = sync.Pool{New: func() any { return new(commit) }}

func (c *commit) recycle() {
	*c = commit{encoder: value.Encoder{Bytes: c.encoder.Bytes[:0]}}
	commits.Put(c)
}

func (c *commit) apply(sp space) error {
	batch, r := c.batch, &c.row
	var old drivenRow
	if batch.Run.ID == 0 {
		if err := sp.admit(&r.run, batch.Supersedes); err != nil {
			return err
		}
		sp.number(r)
	} else {
		var err error
		if old, err = sp.ownRow(batch.Run.ID); err != nil {
			return err
		}
		r.latestStart = old.latestStart
		r.posted = old.posted
		r.read = old.read
		r.records = old.records
	}

	ended := r.run.Status.Finished()
	if ended {
		sp.markRead(r, r.posted)
	} else {
		sp.markRead(r, batch.Read)
	}
	c.receipt = journal.Receipt{ID: r.run.ID}
	r.owner = 0
	if !ended && (!batch.Release || r.hasMail()) {
		r.owner = sp.register()
		if batch.Release {
			c.receipt.Mail = sp.unread(r)
		}
	}
	if batch.Plan != nil {
		sp.keepPlan(batch.Plan)
	}
	switch {
	case len(batch.Record) == 0:
	case len(r.records.tail)+len(batch.Record) > recordTail:
		r.records.pushAndFlush(sp.tx, sp.recordPacks(r.run.ID), batch.Record)
	default:
		r.records.push(batch.Record)
	}
	sp.saveRow(r)
	sp.saveEnvironment(r.run.ID, batch)
	waits := sp.saveWaits(r, old.waits)
	after := sp.runIndexing(r)
	sp.reindex(old.indexing, after)
	if len(batch.Record) > 0 {
		sp.addToFeed(r)
	}
	if r.owner != 0 {
		sp.driven[runRef{sp.store.name, r.run.ID}] = drivenRow{r.latestStart, r.posted, r.read, r.records, after, waits}
	}
	return nil
}

// number makes a row that of the namespace's next run.
func (sp space) number(r *row) {
	h := sp.head()
	h.lastRun++
	if r.run.StartedAt.After(h.latestStart) {
		h.latestStart = r.run.StartedAt
	}
	r.run.ID = h.lastRun
	r.latestStart = h.latestStart
	r.records = log{}
}

// drivenRow is what a commit needs of the row that the one before it left.
type drivenRow struct {
	latestStart  time.Time
	posted, read int64
	records      log
	// indexing leaves out the keys of the waits.
	indexing indexing
	waits    keptWaits
}

// ownRow returns the drivenRow of a run, or an error unless this process drives it.
func (sp space) ownRow(id int64) (drivenRow, error) {
	if known, ok := sp.driven[runRef{sp.store.name, id}]; ok {
		return known, nil
	}
	old, err := sp.row(id)
	switch {
	case err != nil:
		return drivenRow{}, err
	case old.run.Status.Finished() && !sp.mine(old):
		return drivenRow{}, journal.About(id, journal.ErrFinished)
	case !sp.mine(old):
		return drivenRow{}, fmt.Errorf("run %d: this process does not own it, and must claim it first", id)
	}
	return drivenRow{old.latestStart, old.posted, old.read, old.records, sp.runIndexing(old), sp.keptWaits(old)}, nil
}

// admit says why a run may not be created. If it may, the run that it supersedes, if any, makes way for it.
func (sp space) admit(run *journal.Run, last *journal.Batch) (err error) {
	var earlier *row
	var earlierID int64
	if last != nil {
		if earlier, err = sp.rowToSupersede(last); err != nil {
			return err
		}
		earlierID = last.Run.ID
	}
	if run.RequestID != "" {
		if id := sp.requested(run.RequestID); id != 0 && id != earlierID {
			return &journal.RepeatedError{Run: id}
		}
	}
	for holder := range sp.lockHolders(run.Lock, earlierID) {
		return holder
	}
	if earlier != nil {
		sp.supersede(earlier, last, sp.head().lastRun+1)
	}
	return nil
}

// requested returns the run that has a request id, or 0.
func (sp space) requested(requestID string) int64 {
	if k := sp.first(requests, sp.key().text(requestID), nil); k != nil {
		return k.last()
	}
	return 0
}

// lockHolders yields the unfinished runs with a lock, other than one. There can be several only in a store from a
// release in which an interrupted run let go of its lock.
func (sp space) lockHolders(lock string, except int64) iter.Seq[*journal.LockedError] {
	return func(yield func(*journal.LockedError) bool) {
		if lock == "" {
			return
		}
		for k := range sp.scan(active, sp.key().tag(byLock).text(lock), nil) {
			id := k.last()
			if id == except {
				continue
			}
			interrupted := sp.observed(sp.indexed(id)).Status == trace.Interrupted
			if !yield(&journal.LockedError{Lock: lock, Run: id, Interrupted: interrupted}) {
				return
			}
		}
	}
}

func (t *tx) register() uint64 {
	id, err := t.db.owner.register()
	if err != nil {
		fail(err)
	}
	return id
}

func (sp space) planKey(id journal.PlanID) key { return append(sp.key(), id[:]...) }

func (sp space) keepPlan(plan *journal.Plan) {
	if id, found := bytes.CutPrefix(sp.plan, sp.store.prefix); found && bytes.Equal(id, plan.ID[:]) {
		return
	}
	sp.plan = sp.planKey(plan.ID)
	if !sp.has(plans, sp.plan) {
		sp.put(plans, sp.plan, plan.Data)
	}
}

// Claim implements [journal.Journal].
func (s *Store) Claim(id int64) (run journal.Run, err error) {
	err = s.change(func(sp space) error {
		r, err := sp.row(id)
		switch {
		case err != nil:
			return err
		case r.run.Status.Finished() && (!r.run.UndoFailed || r.run.Successor != 0):
			return journal.About(id, journal.ErrFinished)
		case sp.owned(r):
			return journal.About(id, journal.ErrOwned)
		}
		for holder := range sp.lockHolders(r.run.Lock, id) {
			if !holder.Interrupted || r.run.Status.Finished() {
				return holder
			}
		}
		r.owner = sp.register()
		run = r.run
		sp.saveRow(r)
		return nil
	})
	return run, err
}

// viewRow reads a run's bareRow.
func (s *Store) viewRow(id int64, read func(space, *row)) error {
	return s.view(func(sp space) error {
		r, err := sp.bareRow(id)
		if err == nil {
			read(sp, r)
		}
		return err
	})
}

// Run implements [journal.Journal].
func (s *Store) Run(id int64) (run journal.Run, err error) {
	err = s.viewRow(id, func(sp space, r *row) {
		sp.loadWaits(r)
		run = sp.observed(r)
	})
	return run, err
}

// Plan implements [journal.Journal].
func (s *Store) Plan(id journal.PlanID) (data []byte, err error) {
	err = s.view(func(sp space) error {
		stored, found := sp.get(plans, sp.planKey(id))
		if !found {
			return s.db.fault(fmt.Errorf("it has no plan %x; its runs may have been pruned", id[:6]))
		}
		data = slices.Clone(stored)
		return nil
	})
	return data, err
}

// Records implements [journal.Journal]. It stops at the records that the run had when it was called, and each may
// keep what it is given.
func (s *Store) Records(id int64, from int, each func(record []byte) error) error {
	next := int64(max(from, 0))
	end := int64(-1)
	for end < 0 || next < end {
		var batch [][]byte
		err := s.viewRow(id, func(sp space, r *row) {
			if end < 0 {
				end = r.records.count
			}
			batch = sp.readRecords(r, next, end)
		})
		if err != nil {
			return err
		}
		for _, record := range batch {
			if err := each(record); err != nil {
				return err
			}
			next++
		}
	}
	return nil
}

// readRecords returns a batch of the records numbered from next up to end: at least one, if there is one.
func (sp space) readRecords(r *row, next, end int64) (batch [][]byte) {
	size := 0
	for p := range r.records.packs(sp.tx, sp.recordPacks(r.run.ID), next) {
		if p.first() > next || next >= end {
			break
		}
		for _, record := range p.entries[next-p.first() : min(end, p.end)-p.first()] {
			batch = append(batch, record)
			size = size + len(record)
			next = next + 1
		}
		if size >= readBatch {
			return batch
		}
	}
	if next < end {
		fail(damaged("record %d of run %d is missing", next, r.run.ID))
	}
	return batch
}
