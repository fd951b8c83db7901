package core

import (
	"slices"
	"sync"
	"time"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/internal/machine"
	"github.com/ruflo-go/ruflo/engine/internal/secrets"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// Outcome is how a run stands when a process lets go of it, or stops following it.
type Outcome struct {
	Standing
	Run     int64
	Context *value.Object
	Value   value.Value
	// Repeated means that the run is the one that a request id had started before.
	Repeated bool
	// ChangedEnv names, for a run that has failed, the variables that are not here as it has kept them.
	ChangedEnv []string
	// ValuesOnly is as in [Services].
	ValuesOnly bool
	// History is nil for a run that has no events.
	History *History
}

// Standing is what lists say of a run. Its secrets are masked.
type Standing struct {
	Status     trace.Status
	Error      *trace.Error
	UndoErrors []*trace.Error
	Waits      []*wait.Wait
	Conflicts  []machine.Conflict
	// Tolerated counts the failures that the flow went on from.
	Tolerated int
	// Due is the time of the next timer, and Zero that at which the run's clock read 0.
	Due, Zero time.Time
}

// History is what an outcome keeps for masking and tracing, neither of which most callers ask for.
type History struct {
	Header  trace.Header
	Outline *flow.Outline
	// Events are the real ones of a traced run, and else nil.
	Events []trace.Event

	secrets secrets.Tracker
	// unsearched are the last events, which are searched for secrets only if someone asks.
	unsearched []trace.Event
	search     sync.Once
}

// Secrets returns what hides those of the run. It is safe for concurrent use.
func (h *History) Secrets() *value.Masker {
	h.search.Do(func() {
		h.secrets.LearnEvents(h.unsearched)
		h.secrets.Masker()
	})
	return h.secrets.Masker()
}

// Status says how the run stands. One that is Running is interrupted if its process lets go of it.
func (r *Run) Status() trace.Status {
	ending, finished := r.Machine.Ending()
	switch {
	case finished:
		return ending.Status
	case r.Resting() || r.Stuck() || r.Machine.Awaited() && r.Settings.Script != nil:
		return trace.Waiting
	}
	return trace.Running
}

// Resting reports whether the run only waits for people, and for sleeps so long that it may park.
func (r *Run) Resting() bool {
	return r.Attempts.idle() && !r.Machine.Stepwise() && r.Machine.Resting(r.Clock.Last()+r.Settings.ParkAfter)
}

// Stuck reports whether the run has done all that it can without a decision about an Undecided attempt. Only
// resuming it can bring that, so even a process that was asked to stay with it must leave. A debugger decides in place.
func (r *Run) Stuck() bool {
	return r.Attempts.Count(Undecided) > 0 && r.Settings.Debugger == nil && r.Attempts.idle() &&
		r.Machine.Resting(r.Clock.Last()+r.Settings.ParkAfter) && len(r.Machine.Holds()) == 0
}

func (t *Attempts) idle() bool {
	return t.counts[Queued]+t.counts[Running]+t.counts[Lost] == 0 && !t.unresolved
}

// Standing returns how the run stands now.
func (r *Run) Standing() Standing {
	ending, finished := r.Machine.Ending()
	standing := Standing{Status: r.Status(), Tolerated: r.Machine.Tolerated()}
	if finished && ending.Error == nil && len(ending.UndoErrors) == 0 {
		return standing
	}
	masker := r.Secrets().Masker()
	if !r.recording && ending.Error != nil {
		masker.LearnText(ending.Error.Message) // No event has taught it the secrets that a script printed.
	}
	standing.Error = ending.Error.Masked(masker)
	standing.UndoErrors = maskedErrors(ending.UndoErrors, masker)
	if finished {
		return standing
	}
	standing.Waits = r.audience.maskedWaits(r.Machine.Waits(), masker)
	standing.Zero = r.Clock.Time(0)
	if at, timed := r.Machine.Due(); timed {
		standing.Due = r.Clock.Time(at)
	}
	for a := range r.Attempts.In(Undecided) {
		standing.Conflicts = append(standing.Conflicts, r.Machine.Conflict(a.Call).Masked(masker))
	}
	return standing
}

func maskedErrors(failures []*trace.Error, masker *value.Masker) (masked []*trace.Error) {
	for _, failure := range failures {
		masked = append(masked, failure.Masked(masker))
	}
	return masked
}

// maskedWaits are waits that were masked when so many secrets were known.
type maskedWaits struct {
	real, masked []*wait.Wait
	secrets      int
}

// maskedWaits returns the same ones until something changes, which spares the journal writing them again.
func (a *audience) maskedWaits(waits []*wait.Wait, masker *value.Masker) []*wait.Wait {
	if len(waits) == 0 || !masker.Active() {
		return waits
	}
	if known := len(masker.Secrets()); a.waits.secrets != known || !slices.Equal(a.waits.real, waits) {
		a.waits = maskedWaits{waits, slices.Clone(waits), known}
		for i, w := range waits {
			a.waits.masked[i] = trace.MaskedWait(w, masker)
		}
	}
	return a.waits.masked
}

// Outcome returns how the run stands as this process lets go of it. The run must not go on after that.
func (r *Run) Outcome() Outcome {
	ending, _ := r.Machine.Ending()
	outcome := Outcome{Standing: r.Standing(), Run: r.Header.Run, Context: r.Machine.Context(), Value: ending.Result}
	outcome.ValuesOnly = r.Program.Services.ValuesOnly && !r.Program.Services.Volatile
	if outcome.Status == trace.Running {
		outcome.Status = trace.Interrupted
	}
	if outcome.Status == trace.Failed || len(outcome.UndoErrors) > 0 {
		outcome.ChangedEnv = r.World.ChangedVariables()
	}
	if !r.recording {
		return outcome
	}
	history := &History{Header: r.header(), Outline: r.Program.Outline, secrets: r.secrets, unsearched: r.unsearched.Unread()}
	history.Header.Status = outcome.Status
	if r.Settings.Traced {
		history.Events = r.audience.traced.Unread()
		if past := r.audience.past; past != nil {
			history.Events = append(past, history.Events...)
		}
	}
	if len(history.unsearched) > 0 || r.Settings.Traced {
		r.Machine.Events = nil // They are the outcome's now, and the next run must not write over them.
	}
	outcome.History = history
	return outcome
}

// RecordedOutcome returns the outcome of a run that is driven elsewhere, from its summary and its trace. Events are
// those of the trace, if the caller wants it traced.
func RecordedOutcome(run *journal.Run, t *trace.Trace, events []trace.Event, masker *value.Masker) Outcome {
	return Outcome{
		Standing: Standing{
			Status: run.Status, Error: run.Error.Masked(masker), UndoErrors: maskedErrors(t.UndoErrors(), masker),
			Waits: new(audience).maskedWaits(run.Waits, masker), Due: run.Due, Zero: run.Time(0), Tolerated: run.Tolerated,
		},
		Run: run.ID, Context: t.Context(), Value: t.Result(),
		History: &History{Header: run.Header(), Outline: t.Outline, Events: events, secrets: secrets.Known(masker)},
	}
}
