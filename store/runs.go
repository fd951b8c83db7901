package store

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
)

// pageRuns is the most runs that a long job visits in one transaction.
const pageRuns = 1000

// Filter selects runs. A zero field selects all.
type Filter struct {
	Flow   string
	Status []trace.Status
	// Since keeps the runs that started at or after it.
	Since time.Time
	// Before keeps the runs with a lower number: for the next page, give the last number of this one.
	Before int64
	Limit  int
	// Keep is asked about each run that the other fields select, in a transaction, so it must not use the store.
	Keep func(*journal.Run) bool
}

// Runs returns runs, newest first. Its cost follows what it returns and what Keep refuses, not the size of the store.
func (s *Store) Runs(filter Filter) ([]journal.Run, error) {
	var list []journal.Run
	for run, err := range s.EachRun(filter) {
		if err != nil {
			return nil, err
		}
		list = append(list, run)
	}
	return list, nil
}

// EachRun is [Store.Runs] a page at a time, with the store free while the caller works. An error comes last.
func (s *Store) EachRun(filter Filter) iter.Seq2[journal.Run, error] {
	return func(yield func(journal.Run, error) bool) {
		for rest, more := filter, true; more; {
			var page []journal.Run
			err := s.view(func(sp space) error {
				page, more = sp.page(&rest)
				return nil
			})
			if err != nil {
				yield(journal.Run{}, err)
				return
			}
			if !s.walk(page, yield) {
				return
			}
		}
	}
}

// walk yields a page of runs, and reports whether the caller wants more.
func (s *Store) walk(page []journal.Run, yield func(journal.Run, error) bool) bool {
	s.db.file.walks.Add(1)
	defer s.db.file.walks.Add(-1)
	for _, run := range page {
		if !yield(run, nil) {
			return false
		}
	}
	return true
}

// page returns the first runs that a filter selects, and changes the filter to select the rest.
func (sp space) page(filter *Filter) (page []journal.Run, more bool) {
	visited := 0
	for id := range merge(sp.candidates(filter)) {
		r := sp.indexed(id)
		if r.latestStart.Before(filter.Since) {
			break
		}
		run := sp.observed(r)
		if filter.Selects(&run) {
			page = append(page, run)
			filter.Limit--
			if filter.Limit == 0 {
				break
			}
		}
		visited++
		if visited == pageRuns {
			filter.Before = id
			return page, true
		}
	}
	return page, false
}

// Selects reports whether a run passes Status, Since and Keep.
func (f *Filter) Selects(run *journal.Run) bool {
	return !run.StartedAt.Before(f.Since) && f.allows(run.Status) && (f.Keep == nil || f.Keep(run))
}

func (f *Filter) allows(status trace.Status) bool {
	return len(f.Status) == 0 || slices.Contains(f.Status, status)
}

// candidates returns a descent for each pair of status and flow that the filter allows.
func (sp space) candidates(filter *Filter) (descents []descent) {
	if filter.Flow == "" && len(filter.Status) == 0 {
		return []descent{sp.descend(runs, sp.key(), filter.Before)}
	}
	for status := range trace.Interrupted {
		// An interrupted run is stored as running.
		wanted := filter.allows(status) || status == trace.Running && filter.allows(trace.Interrupted)
		index := sp.statusIndex(status)
		switch {
		case !wanted:
		case filter.Flow != "":
			descents = append(descents, sp.descend(index.in, index.key.text(filter.Flow), filter.Before))
		default:
			for _, prefix := range sp.distinctKeys(index) {
				descents = append(descents, sp.descend(index.in, prefix, filter.Before))
			}
		}
	}
	return descents
}

// distinctKeys returns the keys of an index without their run numbers. It seeks past the runs of each.
func (t *tx) distinctKeys(index entry) (keys []key) {
	k := t.first(index.in, index.key, nil)
	for k != nil {
		prefix := k.withoutLast()
		keys = append(keys, prefix)
		k = t.first(index.in, index.key, prefix[len(index.key):].number(-1)) // As a key, -1 is above every run.
	}
	return keys
}

// Last returns the newest run, or [journal.ErrNoRun].
func (s *Store) Last() (journal.Run, error) {
	list, err := s.Runs(Filter{Limit: 1})
	if err != nil {
		return journal.Run{}, err
	}
	if len(list) == 0 {
		return journal.Run{}, fmt.Errorf("%w: none has been recorded yet", journal.ErrNoRun)
	}
	return list[0], nil
}

// RequestPrefix begins a reference to a run by its request id.
const RequestPrefix = "request:"

// Find returns the run that a reference names: its number, or request:ID. If there is none, the error wraps
// [journal.ErrNoRun].
func (s *Store) Find(ref string) (run journal.Run, err error) {
	requestID, byRequest := strings.CutPrefix(ref, RequestPrefix)
	if !byRequest {
		id, err := strconv.ParseInt(ref, 10, 64)
		if err != nil {
			return run, fmt.Errorf("%w: %.40q is neither a number nor request:ID", journal.ErrNoRun, ref)
		}
		return s.Run(id)
	}
	err = s.view(func(sp space) error {
		id := sp.requested(requestID)
		if id == 0 {
			return fmt.Errorf("%w: none has the request id %.80q", journal.ErrNoRun, requestID)
		}
		run = sp.observed(sp.indexed(id))
		return nil
	})
	return run, err
}

// Interrupted returns the runs whose process died, newest first.
func (s *Store) Interrupted() ([]journal.Run, error) {
	return s.Runs(Filter{Status: []trace.Status{trace.Interrupted}})
}

// Due returns the waiting runs that nobody owns and whose timer is due, earliest first: up to limit, or all if that is 0.
func (s *Store) Due(now time.Time, limit int) ([]journal.Run, error) {
	return s.unowned(byDue, limit, func(run *journal.Run) bool { return !run.Due.After(now) })
}

// NextDue returns the earliest timer of the waiting runs that nobody owns, which may be past, or zero if there is none.
func (s *Store) NextDue() (time.Time, error) {
	list, err := s.unowned(byDue, 1, nil)
	if len(list) == 0 {
		return time.Time{}, err
	}
	return list[0].Due, err
}

// Answered returns the runs that nobody owns and that have unread mail, oldest first: up to limit, or all if that is 0.
func (s *Store) Answered(limit int) ([]journal.Run, error) { return s.unowned(byMail, limit, nil) }

// unowned walks an index for as long as while, if given, holds.
func (s *Store) unowned(index byte, limit int, while func(*journal.Run) bool) ([]journal.Run, error) {
	return query(s, func(sp space) (list []journal.Run) {
		for k := range sp.scan(active, sp.key().tag(index), nil) {
			r := sp.indexed(k.last())
			if while != nil && !while(&r.run) {
				break
			}
			if sp.owned(r) {
				continue
			}
			list = append(list, sp.observed(r))
			if len(list) == limit {
				break
			}
		}
		return list
	})
}

// Counts sums a namespace up.
type Counts struct {
	// Runs is the number of runs with each status.
	Runs map[trace.Status]int64
	// Approvals is the number of open approvals, and OldestApproval is when the oldest began, or zero.
	Approvals      int64
	OldestApproval time.Time
}

// Counts visits no run but those that are running or interrupted.
func (s *Store) Counts() (Counts, error) {
	return query(s, func(sp space) Counts {
		tally := sp.head().tally
		counts := Counts{Runs: map[trace.Status]int64{}, Approvals: tally.approvals}
		for status, n := range tally.runs {
			if n > 0 && trace.Status(status) != trace.Running {
				counts.Runs[trace.Status(status)] = n
			}
		}
		for k := range sp.scan(active, sp.statusIndex(trace.Running).key, nil) {
			counts.Runs[sp.observed(sp.indexed(k.last())).Status]++
		}
		if k := sp.first(active, sp.key().tag(byAge), nil); k != nil {
			counts.OldestApproval = time.Unix(0, k.withoutLast().last()).UTC()
		}
		return counts
	})
}
