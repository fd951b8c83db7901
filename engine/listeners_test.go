package engine_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/wait"
	"github.com/ruflo-go/ruflo/store"
)

func TestListenersHearOfParksVotesAndResumesOnce(t *testing.T) {
	db := must(store.Open(filepath.Join(t.TempDir(), "ruflo.db")))
	defer db.Close()
	var heard []string
	e := engine.New(engine.WithJournal(db.Namespace("")), engine.WithListener(func(event engine.Event) {
		line := event.Type.String()
		if event.Vote != nil {
			line += fmt.Sprint(" ", event.Vote.By, " ", event.Vote.Form.Map())
		}
		if event.Delegation != nil {
			line += " " + event.Delegation.To
		}
		heard = append(heard, line)
	}, engine.FlowParked, engine.FlowResumed, engine.StepVoted, engine.StepDelegated, engine.FlowEnded))
	_, _ = mustCompile(e, `steps: [{name: sign, approval: {by: [a, b], need: all, form: {limit: integer}}}]`).Run(t.Context(), nil)
	for _, answer := range []wait.Answer{
		{Verb: wait.Decide, As: "a", Outcome: wait.Approved, Payload: map[string]any{"limit": 5}},
		{Verb: wait.Delegate, As: "b", To: "c"},
		{Verb: wait.Decide, As: "c", Outcome: wait.Approved},
	} {
		if err := e.Answer(1, answer); err != nil {
			t.Fatal(err)
		}
		<-must(e.Resume(t.Context(), 1)).Done()
	}
	want := []string{
		"flow parked", "flow resumed", "step voted a map[limit:5]", "flow parked", "flow resumed", "step delegated c", "flow parked",
		"flow resumed", "step voted c map[]", "flow ended",
	}
	if !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestWhatIsKeptOfARunThatHasEndedReachesNoLaterOne(t *testing.T) {
	e := engine.New()
	proceed := make(chan struct{})
	e.Register("wait", func(ctx context.Context, _ *engine.Call) error {
		select {
		case <-proceed:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	var kept engine.Event
	remove := e.Listen(func(event engine.Event) { kept = event }, engine.FlowEnded)
	ended := must(mustCompile(e, "steps: [{set: {a: 1}}]").Start(t.Context(), nil))
	must(ended.Wait())
	remove()
	span := fmt.Sprint(kept.Span())

	waiting := mustCompile(e, "steps: [{task: wait}]")
	for range 20 {
		later := must(waiting.Start(t.Context(), nil))
		ended.Cancel()
		proceed <- struct{}{}
		if _, err := later.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	if now := fmt.Sprint(kept.Span()); now != span {
		t.Errorf("the span of the kept event was %s, and is now %s", span, now)
	}
}
