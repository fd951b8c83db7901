package store_test

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/store"
)

var (
	epoch = time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)
	plan  = &journal.Plan{ID: sha256.Sum256([]byte("plan")), Data: []byte("plan")}
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func fails(t testing.TB, err, want error, words ...string) {
	t.Helper()
	if err == nil || want != nil && !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("%q does not say %q", err, word)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "data", "ruflo.db") }

func fileWith(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "ruflo.db")
	check(os.WriteFile(path, data, 0o600))
	return path
}

// attach opens a store as one more process would.
func attach(t testing.TB, path string, options ...store.Option) *store.Store {
	db := must(store.Open(path, append([]store.Option{store.WithKey("key")}, options...)...))
	t.Cleanup(func() { db.Close() })
	return db.Namespace("")
}

// open returns a new store, which is checked when the test ends.
func open(t testing.TB) *store.Store {
	path := tempPath(t)
	checker := attach(t, path)
	t.Cleanup(func() {
		if _, err := checker.DB().Check(); err != nil {
			t.Error(err)
		}
	})
	return attach(t, path)
}

// start creates a run. A waiting one is parked.
func start(s *store.Store, run journal.Run) journal.Run {
	if run.StartedAt.IsZero() {
		run.StartedAt = epoch
	}
	run.Plan, run.Records = plan.ID, 1
	run.ID = must(s.Commit(&journal.Batch{Run: run, Plan: plan, Record: []byte("first"), Release: run.Status == trace.Waiting})).ID
	return run
}

func finish(s *store.Store, run journal.Run) {
	run.Status = trace.Success
	must(s.Commit(&journal.Batch{Run: run}))
}

func ids(runs []journal.Run, err error) (list []int64) {
	for _, run := range must(runs, err) {
		list = append(list, run.ID)
	}
	return list
}

func records(s *store.Store, id int64, from int) (list []string, err error) {
	err = s.Records(id, from, func(record []byte) error {
		list = append(list, string(record))
		return nil
	})
	return list, err
}

func post(s *store.Store, id int64, request, data string) error {
	return s.Post(id, request, func(journal.Run, []journal.Mail) ([]byte, error) { return []byte(data), nil })
}

func TestMissingStoreReadsAsEmptyAndStaysMissing(t *testing.T) {
	s := open(t)
	equal(t, ids(s.Runs(store.Filter{Flow: "a"})), nil)
	equal(t, must(s.Flows()), nil)
	equal(t, must(s.Inbox(store.InboxFilter{Person: "legal"})), nil)
	equal(t, must(s.Changes(0, 0)), nil)
	equal(t, must(s.Prune(store.PruneFilter{})), 0)
	fails(t, second(s.Last()), journal.ErrNoRun)
	fails(t, second(s.Claim(1)), journal.ErrNoRun)
	fails(t, post(s, 1, "", ""), journal.ErrNoRun)
	fails(t, s.Delete("a"), store.ErrNoFlow)
	fails(t, second(os.Stat(filepath.Dir(s.DB().Path()))), os.ErrNotExist)

	run := start(s, journal.Run{Flow: "a"})
	equal(t, must(s.Last()), run)
	equal(t, must(os.Stat(s.DB().Path())).Mode().Perm(), 0o600)
}

func TestNamespacesAreApart(t *testing.T) {
	s := open(t)
	other := s.DB().Namespace("租户-2")
	for _, ns := range []*store.Store{s, other} {
		equal(t, start(ns, journal.Run{Flow: ns.Name(), Start: journal.Start{Lock: "l", RequestID: "r"}}).ID, 1)
	}
	save(other, "a", "steps: [{log: a}]")
	equal(t, must(s.Flows()), nil)
	equal(t, must(other.Last()).Flow, "租户-2")
	equal(t, ids(s.Runs(store.Filter{})), []int64{1})
	equal(t, must(s.DB().Namespaces()), []string{"default", "租户-2"})
	fails(t, second(s.DB().Namespace("a/b").Last()), nil, "cannot name a namespace")
}

func TestDefaultPath(t *testing.T) {
	t.Setenv("RUFLO_STORE", "")
	t.Setenv("XDG_DATA_HOME", "/data")
	equal(t, store.DefaultPath(), "/data/ruflo/ruflo.db")
	t.Setenv("RUFLO_STORE", "here.db")
	equal(t, store.DefaultPath(), "here.db")
}

func TestLinkToAStoreIsTheSameStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ruflo.db")
	link := filepath.Join(t.TempDir(), "link.db")
	check(os.Symlink(path, link))
	start(attach(t, link), journal.Run{})
	fails(t, second(attach(t, path).Claim(1)), journal.ErrOwned)
}

func TestClosedStoreRefuses(t *testing.T) {
	s := open(t)
	start(s, journal.Run{})
	check(s.DB().Close())
	fails(t, second(s.Last()), store.ErrClosed)
	equal(t, must(attach(t, s.DB().Path()).Last()).Status, trace.Interrupted)
}
