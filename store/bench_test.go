package store_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/wait"
	"github.com/ruflo-go/ruflo/store"
)

// BenchmarkRun records whole runs: in one commit, or in four as three durable tasks need.
func BenchmarkRun(b *testing.B) {
	for _, c := range []struct{ commits, callers int }{{1, 1}, {4, 1}, {4, 256}, {1, 1024}} {
		b.Run(fmt.Sprintf("commits=%d/callers=%d", c.commits, c.callers), func(b *testing.B) {
			s, record := attach(b, tempPath(b)), make([]byte, 200)
			start(s, journal.Run{})
			var next atomic.Int64
			var callers sync.WaitGroup
			b.ResetTimer()
			for range c.callers {
				callers.Go(func() {
					for next.Add(1) <= int64(b.N) {
						batch := &journal.Batch{Run: journal.Run{Flow: "order", Plan: plan.ID, StartedAt: epoch}, Plan: plan, Record: record}
						for left := c.commits; left > 0; left-- {
							if left == 1 {
								batch.Run.Status = trace.Success
							}
							batch.Run.ID, batch.Plan = must(s.Commit(batch)).ID, nil
						}
					}
				})
			}
			callers.Wait()
		})
	}
}

// BenchmarkHeldOpen is bare bbolt, to set beside a lone caller's commit.
func BenchmarkHeldOpen(b *testing.B) {
	db, record := must(bbolt.Open(filepath.Join(b.TempDir(), "bare.db"), 0o600, nil)), make([]byte, 200)
	defer db.Close()
	for b.Loop() {
		check(db.Update(func(tx *bbolt.Tx) error {
			bucket := must(tx.CreateBucketIfNotExists([]byte("runs")))
			bucket.FillPercent = 1
			return bucket.Put(binary.BigEndian.AppendUint64(nil, must(bucket.NextSequence())), record)
		}))
	}
}

func BenchmarkQuery(b *testing.B) {
	for _, parked := range []int{100, 100_000} {
		s := attach(b, tempPath(b))
		start(s, journal.Run{Flow: "rare", Status: trace.Failed})
		fill(s, parked, func(i int) journal.Run {
			approval := &wait.Wait{Kind: wait.Approval, By: []string{"finance"}, EscalateAt: time.Hour, EscalateTo: []string{"director"}}
			return journal.Run{Flow: "pay", Status: trace.Waiting, Due: epoch.Add(time.Duration(i) * time.Second), Waits: []*wait.Wait{approval}}
		})
		time.Sleep(50 * time.Millisecond) // The file closes, so that every query opens it, as a command does.
		run := func(name string, query func()) {
			b.Run(fmt.Sprintf("%s/parked=%d", name, parked), func(b *testing.B) {
				for b.Loop() {
					query()
				}
			})
		}
		run("inbox", func() { must(s.Inbox(store.InboxFilter{Person: "finance", Limit: 50})) })
		run("empty-inbox", func() { must(s.Inbox(store.InboxFilter{Person: "director", Now: epoch})) })
		run("due", func() { must(s.Due(epoch.Add(10*time.Second), 0)) })
		run("page", func() { must(s.Runs(store.Filter{Limit: 50})) })
		run("rare-status", func() { must(s.Runs(store.Filter{Status: []trace.Status{trace.Failed}})) })
		run("counts", func() { must(s.Counts()) })
	}
}
