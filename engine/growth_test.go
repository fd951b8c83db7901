package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// weighing is a journal that adds up the bytes of its records.
type weighing struct {
	journal.Journal
	bytes uint64
}

func (w *weighing) Commit(batch *journal.Batch) (journal.Receipt, error) {
	w.bytes += uint64(len(batch.Record))
	return w.Journal.Commit(batch)
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// In the loops with a task, every iteration has a record of its own.
func TestALongerLoopCostsNoMorePerIteration(t *testing.T) {
	const line = `repeat("line ", 200)`
	for _, c := range []struct {
		name, start, body string
		size              int
	}{
		{"list", `[]`, `{set: {x: "${{ concat(x, [item]) }}"}}`, 1000},
		{"text", `""`, `{set: {x: "${{ x + string(item) + ', ' }}"}}`, 1000},
		{"template", `""`, `{set: {x: "${{ x }}${{ item }}, "}}`, 1000},
		{"text with secrets", `""`, `{set: {x: "${{ x + (token ?? 'no token') + ', ' }}"}}`, 1000},
		{"object", `{}`, `{set: {x: "${{ merge(x, fromPairs([[string(999999 - item), 1]])) }}"}}`, 500},
		{"queue", `"${{ 1..n*20 }}"`, `{set: {x: "${{ concat(x[10:], []) }}"}}`, 100},
		{"text over records", `""`, `[{task: rest}, {set: {x: '${{ x + ` + line + ` }}'}}]`, 20},
		{"argument over records", `'${{ map(1..n, ({text: ` + line + `, password: "hidden" + string(#)})) }}'`, `{task: rest, with: "${{ x }}"}`, 20},
	} {
		for _, input := range []map[string]any{{}, {"token": "a-long-secret"}} {
			t.Run(fmt.Sprint(c.name, " ", len(input)), func(t *testing.T) {
				cost := func(n int) (memory, stored uint64) {
					j := &weighing{Journal: newStore(t)}
					e := engine.New(engine.WithJournal(j))
					e.Register("rest", func(context.Context, *engine.Call) error { return nil })
					program := mustCompile(e, fmt.Sprintf(
						"steps: [{set: {n: %d, x: %s}}, {foreach: 1..n, do: %s}, {name: gate, wait: go}]", n, c.start, c.body))
					memory = allocated(func() {
						if _, err := program.Run(t.Context(), input); !errors.Is(err, engine.ErrWaiting) {
							t.Fatal(err)
						}
						if err := e.Answer(1, wait.Answer{Verb: wait.Send, Signal: "go"}); err != nil {
							t.Fatal(err)
						}
						result := must(must(e.Resume(t.Context(), 1)).Wait())
						revealed, secrets, err := e.Reveal(1)
						if err != nil || !value.Equal(revealed.Context(), result.Value) {
							t.Errorf("the record gives another context than the run had (%v)", err)
						}
						shown := must(e.Load(1)).Context()
						if !value.Equal(shown, secrets.Value(result.Value)) || strings.Contains(value.JSON(shown), "hidden") {
							t.Error("the masked record gives another context than the run had")
						}
					})
					return memory, j.bytes
				}
				memory, stored := cost(c.size)
				moreMemory, moreStored := cost(10 * c.size)
				if moreMemory > 20*memory || moreStored > 20*stored {
					t.Errorf("ten times the iterations allocate %d bytes after %d, and store %d after %d", moreMemory, memory, moreStored, stored)
				}
			})
		}
	}
}

func TestAResultOfValuesOnlyIsNotCopied(t *testing.T) {
	program := mustCompile(engine.New(engine.WithValuesOnly()), `steps: [{set: {a: 1}}, {foreach: 1..20, do: {set: {a: "${{ [a, a] }}"}}}]`)
	var result *engine.Result
	if bytes := allocated(func() { result = must(program.Run(t.Context(), nil)) }); bytes > 1<<20 || value.Size(result.Value) < 1<<20 {
		t.Errorf("a result of size %d took %d bytes", value.Size(result.Value), bytes)
	}
}

func TestOpenWaitsAreNotWrittenAgainWithEachStep(t *testing.T) {
	cost := func(waits int) uint64 {
		j := newStore(t)
		e, _ := withTasks(engine.WithJournal(j))
		var during uint64
		var before runtime.MemStats
		e.Register("measure", func(context.Context, *engine.Call) error {
			last := before.TotalAlloc
			runtime.ReadMemStats(&before)
			during = min(cmp.Or(during, math.MaxUint64), before.TotalAlloc-last)
			return nil
		})
		result, _ := mustCompile(e, fmt.Sprintf(`steps: {parallel: [
			{foreach: 1..%d, concurrency: 10000, do: {name: sign, approval: {by: ["signer-${{ item }}"], message: "${{ token }}"}}},
			[{sleep: 1ms}, {foreach: 1..30, do: {task: measure}}]]}`, waits)).Run(t.Context(), map[string]any{"token": "a-long-secret"})
		if stored := must(j.Run(1)).Waits; len(result.Waits) != waits || len(stored) != waits || stored[waits-1].Message != value.Masked {
			t.Fatalf("of %d waits the result has %d and the store %d", waits, len(result.Waits), len(stored))
		}
		return during
	}
	if few, many := cost(50), cost(1000); many > 4*few {
		t.Errorf("a step allocates %d bytes beside 50 waits, and %d beside 1,000", few, many)
	}
}
