package secrets

import (
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/internal/actions"
	"github.com/ruflo-go/ruflo/engine/internal/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Tracker learns the secrets of one run. A run that nobody looks at never asks, so the rules and the masker are
// made when they are first needed.
type Tracker struct {
	rules  func() *Rules
	masker *value.Masker
}

// NewTracker returns a tracker that knows only what is written in the flow.
func NewTracker(rules func() *Rules) Tracker { return Tracker{rules: rules} }

// Known returns a tracker for a run that has nothing more to learn.
func Known(masker *value.Masker) Tracker { return Tracker{masker: masker} }

// Masker returns what hides the secrets learned so far.
func (t *Tracker) Masker() *value.Masker {
	if t.masker == nil {
		t.masker = t.rules().written.Clone()
		if t.rules().scripts { // The program may have set variables since the flow was compiled.
			t.masker.Inherited = inherited()
		}
	}
	return t.masker
}

// Sensitive reports whether the run has secrets, or may get some that no key gives away.
func (t *Tracker) Sensitive() bool { return t.Masker().Active() || t.rules().expected }

// LearnEnv learns the secret variables. It comes before any step, since a script may print one before an expression
// reads it.
func (t *Tracker) LearnEnv(lookup func(name string) (string, bool)) {
	for _, name := range t.rules().env {
		if text, set := lookup(name); set {
			t.Masker().Add(text)
		}
	}
}

// LearnEvents learns from the next events of the run.
func (t *Tracker) LearnEvents(events []trace.Event) {
	if len(events) > 0 {
		t.rules().learn(t.Masker(), events)
	}
}

// LearnChanges learns from writes that are in no event yet.
func (t *Tracker) LearnChanges(changes []value.Change) {
	for _, change := range changes {
		t.Masker().LearnAt(change.Path, change.New)
		t.rules().learnAt(t.masker, change.Path, change.New)
	}
}

// LearnContext learns from a whole context, for a run that has no events.
func (t *Tracker) LearnContext(context *value.Object) {
	masker := t.Masker()
	masker.Learn(context)
	t.rules().learnAt(masker, "", context)
	for _, path := range masker.Paths {
		found, _ := path.Lookup(context)
		masker.Add(found)
	}
}

// LearnDraw learns from what an expression took from the environment, for a run that has no events.
func (t *Tracker) LearnDraw(draw *trace.Draw) {
	if draw.Function == "env" || draw.Function == "secret" {
		learnDraw(t.Masker(), draw)
	}
}

// LearnInput learns from an input, whose values may reach no event until much later, or never.
func (t *Tracker) LearnInput(input *machine.Input) {
	t.learnResult(&input.Result)
	switch {
	case input.Answer != nil:
		t.Masker().Learn(input.Answer.Payload)
	case input.Ledger != nil:
		t.learnResult(&machine.Result{Writes: input.Ledger.Writes})
	case input.Mock != nil:
		for i := range input.Mock.Results {
			t.learnResult(&input.Mock.Results[i])
		}
	}
}

func (t *Tracker) learnResult(result *machine.Result) {
	t.Masker().Learn(result.Output)
	for _, write := range result.Writes {
		t.masker.LearnAt(write.Path, write.Value)
	}
}

// LearnFailure makes secret what the failure of a secret step repeats of its output.
func (t *Tracker) LearnFailure(plan *machine.Plan, def *flow.Def, failure *trace.Error) {
	if def.Kind != flow.Task && plan.Secret(def) {
		t.Masker().Add(actions.Quoted(failure))
	}
}
