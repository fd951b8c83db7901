package store_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/wait"
	"github.com/ruflo-go/ruflo/store"
)

var update = flag.Bool("update", false, "write the kept store of the current format; never do that to a released format")

const keptFlow = `
inputs: {ask: {type: boolean}, password: {type: string}}
steps:
  - {task: work}
  - {name: sign, when: ask, approval: {by: finance}}
result: ${{ len(password) }}
`

func keptEngine(s *store.Store, work func()) *engine.Engine {
	e := engine.New(engine.WithJournal(s), engine.WithLoader(s.Loader()))
	e.Register("work", func(context.Context, *engine.Call) error {
		work()
		return nil
	})
	return e
}

// keep writes a store with a finished run, a parked one, and one that is copied in the middle of its task.
func keep(t *testing.T, path string) {
	s := open(t)
	check(third(s.Save(store.Version{Name: "order", Path: "/flows/order.yaml", Text: []byte(keptFlow)}, 0)))
	e := keptEngine(s, func() {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		must(packer.Write(must(os.ReadFile(s.DB().Path()))))
		check(packer.Close())
		check(os.WriteFile(path, packed.Bytes(), 0o600))
	})
	program := must(e.Compile(must(s.Resolve("order"))))
	for _, ask := range []bool{false, true, false} {
		_, _ = program.Run(t.Context(), map[string]any{"ask": ask, "password": "example-value"}, engine.InDir("/"), engine.StartedBy("manager"))
	}
}

// unpacked opens a copy of a kept store.
func unpacked(t *testing.T, kept string) *store.Store {
	data := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(kept)))))))
	return attach(t, fileWith(t, data))
}

func TestStoresOfEveryFormatStillWork(t *testing.T) {
	kept := func(format int) string { return fmt.Sprintf("testdata/format-%d.db.gz", format) }
	if *update {
		keep(t, kept(store.Format))
	}
	for format := 1; format <= store.Format; format++ {
		s := unpacked(t, kept(format))
		e := keptEngine(s, func() {})
		equal(t, string(must(s.Resolve("order")).Text), keptFlow)
		for i, status := range []trace.Status{trace.Success, trace.Waiting, trace.Interrupted} {
			equal(t, must(e.Load(int64(i+1))).Status, status)
		}
		equal(t, len(must(s.Inbox(store.InboxFilter{Person: "finance"}))), 1)
		check(e.Answer(2, wait.Answer{Verb: wait.Decide, As: "finance", Outcome: wait.Approved}))
		for _, id := range []int64{2, 3} {
			result := must(must(e.Resume(t.Context(), id, engine.Again())).Wait())
			equal(t, fmt.Sprint(result.Status, result.Output), "success 13")
		}
		equal(t, must(s.DB().Check()).Runs, 3)
	}
}
