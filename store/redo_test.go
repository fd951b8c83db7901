package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/store"
)

// numbered returns a record that can be found in the file. Their sizes vary, from part of a page to several.
func numbered(i int) []byte {
	return append(fmt.Appendf(nil, "<record %d>", i), bytes.Repeat([]byte{'.'}, i*i*37%9000)...)
}

// abandoned returns the file that a process leaves if it ends right after so many commits to run 1.
func abandoned(t *testing.T, commits int) []byte {
	path := tempPath(t)
	check(spawn(t, "abrupt", path, fmt.Sprint("COMMITS=", commits)).Wait())
	return must(os.ReadFile(path))
}

// abandonedInLog is abandoned for a file whose last commit is nowhere but in the log. It also says where.
func abandonedInLog(t *testing.T, commits int) (file []byte, last int) {
	record := numbered(commits - 1)
	for range 50 { // A process that is held up makes a checkpoint.
		if file = abandoned(t, commits); bytes.Count(file, record) == 1 {
			return file, bytes.Index(file, record)
		}
	}
	t.Fatal("no commit went to the log")
	return nil, 0
}

func hasCommits(t *testing.T, s *store.Store, commits int) {
	t.Helper()
	want := []string{"first"}
	for i := range commits {
		want = append(want, string(numbered(i)))
	}
	equal(t, must(records(s, 1, 0)), want)
	equal(t, must(s.Run(1)).Status, trace.Interrupted)
	equal(t, must(s.DB().Check()).Runs, 1)
}

func TestTheFileAloneHasEveryCommitOfAProcessThatEndedAbruptly(t *testing.T) {
	for _, commits := range []int{1, 2, 7, 40, 150} {
		file := abandoned(t, commits)
		hasCommits(t, attach(t, fileWith(t, file)), commits)

		backup := filepath.Join(t.TempDir(), "backup.db")
		must(attach(t, fileWith(t, file)).DB().Backup(backup))
		hasCommits(t, attach(t, backup), commits)

		compacted := attach(t, fileWith(t, file))
		check(third(compacted.DB().Compact()))
		hasCommits(t, compacted, commits)

		written := attach(t, fileWith(t, file))
		equal(t, start(written, journal.Run{}).ID, 2)
		equal(t, len(must(records(written, 1, 0))), commits+1)
	}
}

func TestATornCommitIsLeftOutWhole(t *testing.T) {
	file, last := abandonedInLog(t, 7)
	file[last]++
	hasCommits(t, attach(t, fileWith(t, file)), 6)
}

func TestADamagedCommitIsNotTakenForTheEndOfTheLog(t *testing.T) {
	for range 50 { // A process that is held up makes a checkpoint.
		file, _ := abandonedInLog(t, 7)
		if earlier := numbered(5); bytes.Count(file, earlier) == 1 {
			file[bytes.Index(file, earlier)]++
			fails(t, second(attach(t, fileWith(t, file)).Run(1)), store.ErrDamaged, "redo log")
			return
		}
	}
	t.Fatal("no two commits went to the log")
}

func TestACrashDoesNotSpreadTheDamageOfAPage(t *testing.T) {
	path := tempPath(t)
	s := attach(t, path)
	for i := range 40 {
		must(s.Commit(&journal.Batch{Run: journal.Run{Status: trace.Success}, Record: numbered(i + 1000)}))
	}
	check(third(s.DB().Compact()))
	start(s, journal.Run{Status: trace.Success})
	check(s.DB().Close())
	file := must(os.ReadFile(path))
	file[bytes.Index(file, numbered(1010))/4096*4096]++
	check(os.WriteFile(path, file, 0o600))

	check(spawn(t, "abrupt", path, "COMMITS=100").Wait())
	s = attach(t, path)
	equal(t, len(must(records(s, 42, 0))), 101)
	fails(t, second(s.DB().Check()), store.ErrDamaged)
}

func TestAStoreThatCannotGrowCanStillBeRead(t *testing.T) {
	s := open(t)
	start(s, journal.Run{Status: trace.Success})
	check(s.DB().Close())
	room := fmt.Sprint("ROOM=", must(os.Stat(s.DB().Path())).Size())
	fails(t, errors.New(spawn(t, "filler", s.DB().Path(), room).line()), nil, "1 before;", "too large")
}

func TestTheBackupOfABusyStoreGetsNoneOfItsLaterCommits(t *testing.T) {
	s := open(t)
	must(s.Commit(&journal.Batch{Run: journal.Run{Status: trace.Success}, Record: make([]byte, 4<<20)}))
	parked := start(s, journal.Run{Status: trace.Waiting})
	busy, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for busy.Err() == nil {
			start(s, journal.Run{Status: trace.Success})
		}
	})
	for range 5 {
		path := filepath.Join(t.TempDir(), "backup.db")
		must(s.DB().Backup(path))
		equal(t, len(must(os.ReadDir(filepath.Dir(path)))), 1)
		backup := attach(t, path)
		runs := must(backup.DB().Check()).Runs
		check(post(backup, parked.ID, "", "only in the backup"))
		equal(t, must(backup.DB().Check()).Runs, runs)
	}
}

func TestAPanicInAReadLosesNoCommitBeforeOrAfterIt(t *testing.T) {
	s := open(t)
	commit := func() { start(s, journal.Run{Status: trace.Success}) }
	const rounds = 20
	for range rounds {
		commit()
		_, err := s.Runs(store.Filter{Keep: func(*journal.Run) bool {
			var writer sync.WaitGroup
			writer.Go(commit)
			writer.Wait()
			panic("a fault of the reader's")
		}})
		fails(t, err, nil, "a fault of the reader's")
	}
	equal(t, must(s.DB().Check()).Runs, 2*rounds)
}

func TestCommitsAreNotRepeatedFromTheLog(t *testing.T) {
	file, _ := abandonedInLog(t, 7)
	path := fileWith(t, file)
	s := attach(t, path)
	check(post(s, 1, "", "later than the log"))
	equal(t, len(must(attach(t, path).Mail(1))), 1)
	hasCommits(t, s, 7)
}

func TestAReaderWhoCannotFinishTheLogIsToldSo(t *testing.T) {
	dir := must(os.MkdirTemp("/tmp", "ruflo"))
	path := filepath.Join(dir, "ruflo.db")
	t.Cleanup(func() { check(errors.Join(os.Chmod(dir, 0o700), os.RemoveAll(dir))) })
	file, _ := abandonedInLog(t, 7)
	check(errors.Join(os.WriteFile(path, file, 0o444), os.Chmod(dir, 0o555)))
	fails(t, errors.New(spawn(t, "lister", path).line()), nil, path, "last commits", "permission denied")
}

func TestCompactingLeavesNothingOfAPrunedRun(t *testing.T) {
	s := open(t)
	run := start(s, journal.Run{})
	run.Status = trace.Success
	must(s.Commit(&journal.Batch{Run: run, Record: numbered(1)}))
	equal(t, must(s.Prune(store.PruneFilter{})), 1)
	check(third(s.DB().Compact()))
	equal(t, bytes.Contains(must(os.ReadFile(s.DB().Path())), numbered(1)), false)
}
