package engine_test

import (
	"testing"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/wait"
)

func TestARecordedDecisionIsForTheApprovalThatWasOpen(t *testing.T) {
	for name, steps := range map[string]string{
		"another has opened beside it": `[{parallel: [{name: first, approval: {}}, [{name: go, wait: go}, {name: second, approval: {}}]]}]`,
		"another has taken its place":  `[{join: any, parallel: [{name: first, approval: {}}, {name: go, wait: go}]}, {name: second, approval: {}}]`,
	} {
		j := newStore(t)
		e := engine.New(engine.WithJournal(j))
		_, _ = mustCompile(e, "steps: "+steps).Run(t.Context(), nil)
		for _, answer := range []wait.Answer{{Verb: wait.Send, Signal: "go"}, {Verb: wait.Decide, As: "manager", Outcome: wait.Approved}} {
			if err := e.Answer(1, answer); err != nil {
				t.Fatal(err)
			}
		}
		_, _ = must(e.Resume(t.Context(), 1)).Wait()
		var open []string
		for _, w := range must(j.Run(1)).Waits {
			open = append(open, w.Path)
		}
		equal(t, "what is open when "+name, open, "[second]")
	}
}
