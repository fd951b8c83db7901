package store_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/store"
)

// roles are what the test binary does when a test starts it as another process.
var roles = map[string]func(s *store.Store){
	"few": func(s *store.Store) {
		for range 5 {
			finish(s, start(s, journal.Run{}))
		}
	},
	"endless": func(s *store.Store) {
		for {
			fmt.Println(start(s, journal.Run{Status: trace.Success}).ID)
		}
	},
	// It exits without closing the store, so its last commits are only in the redo log.
	"abrupt": func(s *store.Store) {
		run := start(s, journal.Run{})
		for i := range must(strconv.Atoi(os.Getenv("COMMITS"))) {
			must(s.Commit(&journal.Batch{Run: run, Record: numbered(i)}))
		}
	},
	"owner": func(s *store.Store) {
		start(s, journal.Run{})
		survivor := exec.Command("cat")
		survivor.Stdin = os.Stdin
		check(survivor.Start())
		fmt.Println("owned")
		_ = survivor.Wait()
	},
	"gate": func(s *store.Store) {
		gate := must(syscall.Open(s.DB().Path()+".gate", syscall.O_RDONLY, 0))
		check(syscall.Flock(gate, syscall.LOCK_EX))
		fmt.Println("held")
		check(syscall.Kill(os.Getpid(), syscall.SIGSTOP))
		_, _ = io.ReadAll(os.Stdin)
	},
	"full": func(s *store.Store) {
		limitFileSize()
		fmt.Println(second(s.Commit(&journal.Batch{Record: make([]byte, 1<<20)})))
	},
	"filler": func(s *store.Store) {
		limitFileSize()
		var refusal error
		committed := -1
		for ; refusal == nil; committed++ {
			_, refusal = s.Commit(&journal.Batch{Run: journal.Run{Status: trace.Success}, Record: make([]byte, 8000)})
		}
		fmt.Println(len(must(s.Runs(store.Filter{})))-committed, "before;", refusal)
	},
	"reader": func(s *store.Store) {
		dropPrivileges()
		fmt.Println(ids(s.Runs(store.Filter{})), second(s.Commit(&journal.Batch{})))
	},
	"lister": func(s *store.Store) {
		dropPrivileges()
		fmt.Println(second(s.Runs(store.Filter{})))
	},
}

func limitFileSize() {
	signal.Ignore(syscall.SIGXFSZ)
	size := must(strconv.ParseUint(os.Getenv("ROOM"), 10, 64))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}))
}

func dropPrivileges() {
	if os.Getuid() == 0 {
		check(syscall.Setuid(65534))
	}
}

func TestMain(m *testing.M) {
	role := roles[os.Getenv("STORE_TEST_ROLE")]
	if role == nil {
		os.Exit(m.Run())
	}
	role(must(store.Open(store.DefaultPath())).Namespace(""))
	syscall.Exit(0)
}

type process struct {
	*exec.Cmd
	output *bufio.Reader
}

func spawn(t *testing.T, role, path string, env ...string) process {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(append(os.Environ(), env...), "STORE_TEST_ROLE="+role, "RUFLO_STORE="+path)
	input, feeder, err := os.Pipe()
	check(err)
	defer input.Close()
	cmd.Stdin, cmd.Stderr = input, os.Stderr
	p := process{cmd, bufio.NewReader(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	t.Cleanup(func() {
		p.kill()
		feeder.Close()
	})
	return p
}

func (p process) line() string { return strings.TrimSpace(must(p.output.ReadString('\n'))) }

func (p process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func TestSixteenProcessesShareANewStore(t *testing.T) {
	s := open(t)
	var writers []process
	for range 16 {
		writers = append(writers, spawn(t, "few", s.DB().Path()))
	}
	for _, writer := range writers {
		check(writer.Wait())
	}
	equal(t, must(s.Counts()).Runs, map[trace.Status]int64{trace.Success: 80})
	equal(t, must(s.Last()).ID, 80)
}

func TestKilledOwnerFreesItsRunThoughItsChildLives(t *testing.T) {
	s := open(t)
	owner := spawn(t, "owner", s.DB().Path())
	owner.line()
	equal(t, must(s.Run(1)).Status, trace.Running)
	fails(t, second(s.Claim(1)), journal.ErrOwned)
	generation := s.Generation()
	owner.kill()
	equal(t, s.Generation() == generation, false)
	equal(t, must(s.Run(1)).Status, trace.Interrupted)
	must(s.Claim(1))
	equal(t, len(must(os.ReadDir(s.DB().Path()+".owners"))), 1)
}

func TestBusyWriterYieldsAndLosesNothingWhenKilled(t *testing.T) {
	s := open(t)
	for range 5 {
		writer := spawn(t, "endless", s.DB().Path())
		acknowledged := writer.line()
		for range 5 {
			finish(s, start(s, journal.Run{}))
		}
		check(writer.Process.Kill())
		if rest := strings.Fields(string(must(io.ReadAll(writer.output)))); len(rest) > 0 {
			acknowledged = rest[len(rest)-1]
		}
		equal(t, must(s.Run(must(strconv.ParseInt(acknowledged, 10, 64)))).Status, trace.Success)
	}
}

func TestStoppedProcessAtTheGateBlocksNobody(t *testing.T) {
	s := open(t)
	start(s, journal.Run{})
	spawn(t, "gate", s.DB().Path()).line()
	for id := range int64(20) {
		equal(t, start(s, journal.Run{}).ID, id+2)
	}
}

func TestHeldLockHasADeadline(t *testing.T) {
	s := open(t)
	start(s, journal.Run{})
	hasty := attach(t, s.DB().Path(), store.WithLockTimeout(20*time.Millisecond))
	check(s.Post(1, "", func(journal.Run, []journal.Mail) ([]byte, error) {
		for range 3 {
			fails(t, second(hasty.Last()), store.ErrBusy, "ruflo.db")
			fails(t, second(hasty.Commit(&journal.Batch{})), store.ErrBusy)
		}
		return nil, nil
	}))
	equal(t, start(attach(t, s.DB().Path()), journal.Run{}).ID, 2)
}
