package store_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/store"
)

func TestRecordsOfEverySizeComeBackInOrder(t *testing.T) {
	s := open(t)
	run, want := start(s, journal.Run{}), []string{"first"}
	for i, size := range []int{1, 700, 100, 32 << 10, 5, 2 << 20, 9, 9, 100_000, 3} {
		want = append(want, strings.Repeat(strconv.Itoa(i), size))
		must(s.Commit(&journal.Batch{Run: run, Record: []byte(want[i+1])}))
		must(s.Commit(&journal.Batch{Run: run}))
	}
	for from := range len(want) + 2 {
		equal(t, slices.Equal(must(records(s, 1, from)), want[min(from, len(want)):]), true)
	}
	equal(t, must(s.Plan(plan.ID)), plan.Data)

	other := attach(t, s.DB().Path())
	check(s.Records(1, 10, func([]byte) error { return post(other, 1, "", "nobody waits for a reader's callback") }))
}

func TestRequestIDsAndLocks(t *testing.T) {
	s := open(t)
	long := strings.Repeat("k", 40_000)
	holder := start(s, journal.Run{Start: journal.Start{RequestID: long, Lock: long}})
	create := func(run journal.Run) error { return second(s.Commit(&journal.Batch{Run: run})) }
	equal[error](t, create(journal.Run{Start: journal.Start{RequestID: long, Lock: long}}), &journal.RepeatedError{Run: 1})
	equal[error](t, create(journal.Run{Start: journal.Start{Lock: long}}), &journal.LockedError{Lock: long, Run: 1})
	finish(s, holder)
	equal(t, start(s, journal.Run{Start: journal.Start{Lock: long}}).ID, 2)
	equal[error](t, create(journal.Run{Start: journal.Start{RequestID: long}}), &journal.RepeatedError{Run: 1})
}

func TestOwnership(t *testing.T) {
	s := open(t)
	other := attach(t, s.DB().Path())
	run := start(s, journal.Run{})
	fails(t, second(s.Claim(1)), journal.ErrOwned)
	fails(t, second(other.Claim(1)), journal.ErrOwned)
	fails(t, second(other.Commit(&journal.Batch{Run: run})), nil, "does not own")

	s.Disown(1)
	equal(t, ids(s.Interrupted()), []int64{1})
	equal(t, must(s.Claim(1)).Status, trace.Running)
	equal(t, must(other.Run(1)).Status, trace.Running)
	finish(s, run)
	fails(t, second(other.Claim(1)), journal.ErrFinished)
}

func TestMail(t *testing.T) {
	s := open(t)
	other := attach(t, s.DB().Path())
	run := start(s, journal.Run{})
	check(post(other, 1, "r", "a"))
	woken := make(chan struct{}, 1)
	stop := s.Watch(1, func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	<-woken
	stop()
	fails(t, post(other, 1, "r", "again"), journal.ErrRepeated)
	refusal := errors.New("refused")
	fails(t, s.Post(1, "s", func(_ journal.Run, unread []journal.Mail) ([]byte, error) {
		equal(t, len(unread), 1)
		equal(t, must(records(s, 1, 0)), []string{"first"})
		return nil, refusal
	}), refusal)
	check(post(s, 1, "s", "b"))

	run.Status = trace.Waiting
	receipt := must(s.Commit(&journal.Batch{Run: run, Read: 1, Release: true}))
	equal(t, receipt.Mail, []journal.Mail{{Number: 2, Data: []byte("b")}})
	equal(t, ids(other.Answered(0)), nil)
	equal(t, must(s.Commit(&journal.Batch{Run: run, Read: 2, Release: true})).Mail, nil)

	check(post(other, 1, "", "c"))
	equal(t, ids(other.Answered(0)), []int64{1})
	finish(other, must(other.Claim(1)))
	equal(t, must(s.Mail(1)), nil)
	fails(t, post(s, 1, "r", ""), journal.ErrRepeated)
	fails(t, post(s, 1, "t", ""), journal.ErrFinished)
}

func TestPanicInComposeReachesItsCaller(t *testing.T) {
	s := open(t)
	start(s, journal.Run{})
	defer func() {
		equal(t, recover(), "mistake")
		check(post(s, 1, "", "the store still works"))
	}()
	_ = s.Post(1, "", func(journal.Run, []journal.Mail) ([]byte, error) { panic("mistake") })
}

func TestRacersHaveOneWinnerAndFailNobodyElse(t *testing.T) {
	s := open(t)
	handles := []*store.Store{s, attach(t, s.DB().Path())}
	parked := start(s, journal.Run{Status: trace.Waiting})
	var callers sync.WaitGroup
	var locks, claims atomic.Int32
	for i := range 200 {
		callers.Go(func() {
			s := handles[i%2]
			if second(s.Commit(&journal.Batch{Run: journal.Run{Start: journal.Start{Lock: "one"}}})) == nil {
				locks.Add(1)
			}
			if second(s.Claim(parked.ID)) == nil {
				claims.Add(1)
			}
			run := start(s, journal.Run{})
			must(s.Run(run.ID))
			finish(s, run)
		})
	}
	callers.Wait()
	equal(t, []int32{locks.Load(), claims.Load()}, []int32{1, 1})
	equal(t, must(s.Counts()).Runs, map[trace.Status]int64{trace.Success: 200, trace.Running: 1, trace.Waiting: 1})
}

func TestFeedHasNoGap(t *testing.T) {
	s := open(t)
	var want []store.Change
	for id := int64(1); id <= 100; id++ {
		generation := s.Generation()
		run := start(s, journal.Run{})
		must(s.Commit(&journal.Batch{Run: run})) // With no record, there is nothing to tell.
		run.Status = trace.Success
		must(s.Commit(&journal.Batch{Run: run, Record: []byte("last")}))
		equal(t, s.Generation() == generation, false)
		want = append(want, store.Change{Cursor: 2*id - 1, Run: id, Records: 1}, store.Change{Cursor: 2 * id, Run: id, Status: trace.Success, Records: 2})
	}
	equal(t, must(s.Changes(must(s.Cursor()), 0)), nil)
	generation := s.Generation()
	for after := range len(want) {
		equal(t, must(s.Changes(int64(after), 7)), want[after:min(after+7, len(want))])
	}
	equal(t, s.Generation(), generation)
}

func TestAnInterruptedRunKeepsItsLock(t *testing.T) {
	s := open(t)
	s.Disown(start(s, journal.Run{Start: journal.Start{Lock: "deploy"}}).ID)
	refusal := second(s.Commit(&journal.Batch{Run: journal.Run{Start: journal.Start{Lock: "deploy"}}}))
	equal[error](t, refusal, &journal.LockedError{Lock: "deploy", Run: 1, Interrupted: true})
	finish(s, must(s.Claim(1)))
	equal(t, start(s, journal.Run{Start: journal.Start{Lock: "deploy"}}).ID, 2)
}

func TestAWalkKeepsTheFileOpenButLetsWritersIn(t *testing.T) {
	s := open(t)
	start(s, journal.Run{})
	reader := attach(t, s.DB().Path())
	read := func() { must(reader.Run(1)) }
	alone := testing.AllocsPerRun(50, read)
	for _, err := range reader.EachRun(store.Filter{}) {
		check(err)
		if walking := testing.AllocsPerRun(50, read); walking >= alone {
			t.Errorf("a read takes %v allocations during a walk, and %v alone", walking, alone)
		}
		start(s, journal.Run{})
		must(reader.Run(2))
		start(reader, journal.Run{})
	}
}
