package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/wait"
	"github.com/ruflo-go/ruflo/store"
)

// fill creates runs from many callers, which is quick, and returns them by number.
func fill(s *store.Store, n int, nth func(i int) journal.Run) []journal.Run {
	list := make([]journal.Run, n)
	var callers sync.WaitGroup
	for caller := range 1024 {
		callers.Go(func() {
			for i := caller; i < n; i += 1024 {
				list[i] = start(s, nth(i))
			}
		})
	}
	callers.Wait()
	slices.SortFunc(list, func(a, b journal.Run) int { return int(a.ID - b.ID) })
	return list
}

func TestRunsAgreeWithAPlainSearch(t *testing.T) {
	s := open(t)
	flows := []string{"", "a", "ab", "下单"}
	statuses := []trace.Status{trace.Running, trace.Waiting, trace.Success, trace.Halted, trace.Failed, trace.Interrupted}
	all := fill(s, 2200, func(i int) journal.Run {
		return journal.Run{Flow: flows[1+i%3], Status: statuses[i%5], StartedAt: epoch.Add(time.Duration(i) * time.Second)}
	})
	start(s.DB().Namespace("another"), journal.Run{Flow: "a"})
	for i := range all[:60] {
		if all[i].Status == trace.Running {
			s.Disown(all[i].ID)
			all[i].Status = trace.Interrupted
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	maybe := func(n int) int { return random.IntN(2) * random.IntN(n) }
	for range 80 {
		filter := store.Filter{Flow: flows[maybe(4)], Before: int64(maybe(2300)), Limit: maybe(1500)}
		if since := maybe(2300); since > 0 {
			filter.Since = epoch.Add(time.Duration(since) * time.Second)
		}
		for range random.IntN(3) {
			filter.Status = append(filter.Status, statuses[random.IntN(6)])
		}
		var want []int64
		for _, run := range slices.Backward(all) {
			if (filter.Flow == "" || run.Flow == filter.Flow) && (filter.Status == nil || slices.Contains(filter.Status, run.Status)) &&
				(filter.Before == 0 || run.ID < filter.Before) && !run.StartedAt.Before(filter.Since) && (filter.Limit == 0 || len(want) < filter.Limit) {
				want = append(want, run.ID)
			}
		}
		if got := ids(s.Runs(filter)); !slices.Equal(got, want) {
			t.Fatalf("%+v gave %d runs, want %d", filter, len(got), len(want))
		}
	}
}

func TestInbox(t *testing.T) {
	s := open(t)
	park := func(waits ...*wait.Wait) { start(s, journal.Run{Status: trace.Waiting, Waits: waits}) }
	park(&wait.Wait{
		Kind: wait.Approval, Since: time.Minute, By: []string{"Finance", "legal"}, Need: 2, CC: []string{"audit"},
		Votes: []wait.Vote{{By: "legal", Outcome: wait.Approved}}, EscalateAt: time.Hour, EscalateTo: []string{"director"},
	})
	park(&wait.Wait{Kind: wait.Approval, Since: time.Hour, Except: []string{"legal"}}, &wait.Wait{Kind: wait.Signal})
	park(&wait.Wait{Kind: wait.Sleep})
	later := epoch.Add(time.Hour)
	for _, c := range []struct {
		filter store.InboxFilter
		want   string
	}{
		{store.InboxFilter{}, "2 approval,2 signal,1 approval,"},
		{store.InboxFilter{Limit: 1}, "2 approval,2 signal,"},
		{store.InboxFilter{Before: 2}, "1 approval,"},
		{store.InboxFilter{Kind: wait.Signal}, "2 signal,"},
		{store.InboxFilter{Person: "FINANCE", Kind: wait.Approval}, "2 approval,1 approval,"},
		{store.InboxFilter{Person: "legal"}, "2 signal,"},
		{store.InboxFilter{Person: "audit", Before: 2}, "1 approval copy,"},
		{store.InboxFilter{Person: "director", Before: 2, Now: epoch}, ""},
		{store.InboxFilter{Person: "director", Before: 2, Now: later}, "1 approval,"},
	} {
		got := ""
		for _, item := range must(s.Inbox(c.filter)) {
			got += fmt.Sprint(item.Run.ID, " ", item.Wait.Kind, map[bool]string{true: " copy"}[item.Copy], ",")
		}
		if got != c.want {
			t.Errorf("%+v gave %q, want %q", c.filter, got, c.want)
		}
	}
	counts := must(s.Counts())
	equal(t, []any{counts.Approvals, counts.OldestApproval}, []any{int64(2), epoch.Add(time.Minute)})
	finish(s, must(s.Claim(1)))
	counts = must(s.Counts())
	equal(t, []any{counts.Approvals, counts.OldestApproval}, []any{int64(1), later})
}

func TestDueLeavesOwnedRunsToTheirOwner(t *testing.T) {
	s := open(t)
	equal(t, must(s.NextDue()), time.Time{})
	for _, hours := range []time.Duration{3, 1, 2, 9} {
		start(s, journal.Run{Status: trace.Waiting, Due: epoch.Add(hours * time.Hour)})
	}
	must(s.Claim(2))
	equal(t, ids(s.Due(epoch.Add(3*time.Hour), 0)), []int64{3, 1})
	equal(t, must(s.NextDue()), epoch.Add(2*time.Hour))
	s.Disown(2)
	equal(t, ids(s.Due(epoch.Add(3*time.Hour), 1)), []int64{2})
}
