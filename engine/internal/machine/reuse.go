package machine

import (
	"slices"
	"time"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// This file has the one rule by which retries and forks treat what has been done: an effect that stands is never
// executed again, or left without its undo, unless a person has been shown it and has agreed.

// inheritance is how far a run has come through its ledger. Its methods do nothing if it is nil.
type inheritance struct {
	ledger *Ledger
	// copied means that the ledger is the run's own, and may be changed.
	copied bool
	// ahead has, by path, the index of each entry that no step has come to. taken has the others by the keys of
	// their frames, for as long as they count.
	ahead map[string]int
	taken map[uint64]int
	// all has the index of every entry by its path. It is made when it is first needed.
	all map[string]int
	// worked has the keys of the frames in which something has been executed, each with the key of the first frame
	// directly inside for which that holds.
	worked map[uint64]uint64
	// undoLedgers are those of the undos that a reopened run has yet to start, in order.
	undoLedgers []Ledger
}

func inherit(m *Machine, ledger *Ledger) {
	h := &inheritance{ledger: ledger, ahead: make(map[string]int, len(ledger.Entries)), taken: map[uint64]int{}, worked: map[uint64]uint64{}}
	for i := range ledger.Entries {
		h.ahead[ledger.Entries[i].Path] = i
	}
	if at, open := h.ahead[""]; open { // The run's own timeout goes on.
		h.taken[m.main.top.key] = at
		delete(h.ahead, "")
	}
	if m.rootDoc().Env != nil {
		m.extend(m.main.top).given = ledger.Draws
	}
	for _, early := range ledger.Signals {
		signal(m, early.Name, early.Payload)
	}
	m.inheritance = h
}

// Reusing reports whether the run may yet come to a step that an earlier run has had.
func (h *inheritance) Reusing() bool { return h != nil && len(h.ahead) > 0 }

// WillReuse reports whether a step outside any loop has a result that stands.
func (h *inheritance) WillReuse(def *flow.Def) bool {
	if h == nil {
		return false
	}
	path := def.Path()
	stands := func(e *Entry) bool { return e.Path == path && e.Fate == Stands }
	if at, found := h.ahead[path]; found {
		return stands(h.ledger.Entries[at])
	}
	return slices.ContainsFunc(h.undoLedgers, func(l Ledger) bool { return slices.ContainsFunc(l.Entries, stands) })
}

func (h *inheritance) entryOf(f *frame) *Entry {
	if h == nil {
		return nil
	}
	if at, found := h.taken[f.key]; found {
		return h.ledger.Entries[at]
	}
	return nil
}

// takeEntry prepares a step that is about to be entered, and reports whether that may go ahead.
func takeEntry(m *Machine, f *frame) bool {
	path := f.path()
	h := m.inheritance
	at, found := h.ahead[path]
	if !found {
		return startAgain(m, f)
	}
	delete(h.ahead, path)
	afterWork := h.afterWork(f)
	e := h.ledger.Entries[at]
	if !afterWork && !h.ledger.Lasting && e.Fate != Failed && e.Fate != Undone {
		takeBackWrites(m, f)
	}
	_ = writeUntracked(m, f, e.Edits) // In a changed flow they may not fit, and then the arguments tell.
	if e.Fate == Undone || afterWork && e.repeatsAfterWork(f.node) {
		if e.Undo != nil { // The earlier effect is owed its undo until the step owes a new one.
			h.ahead[path] = at
		}
		return startAgain(m, f)
	}
	h.taken[f.key] = at
	if draws := usableDraws(e, afterWork); len(draws) > 0 {
		m.extend(f).given = draws
	}
	f.inherited = e.Settled
	switch e.Fate {
	case Skipped:
		f.marks |= trace.Overridden
		m.skipFrame(f, trace.SkippedByHand)
		return false
	case Failed:
		return startAgain(m, f)
	}
	return true
}

// repeatsAfterWork reports whether a step is made anew, as a step of this run's own, once work before it has been.
func (e *Entry) repeatsAfterWork(n *node) bool {
	if e.Handled {
		return false
	}
	return e.FollowsWork || n.effect && n.step.Idempotent && e.Fate != Failed
}

// effectStands reports whether executing the step again would repeat work that was done and never taken back.
func (e *Entry) effectStands() bool {
	done := e.Fate == TookEffect || e.Fate == Stands && e.Result.Error == nil
	return done && !e.WasUndone
}

// usableDraws returns what a step is given in place of fresh draws. A file or a Go function may read differently once
// work before it has been done again, while the time and the ids that standing effects have used must stay.
func usableDraws(e *Entry, afterWork bool) []trace.Draw {
	if !afterWork || e.Fate != Computed {
		return e.Draws
	}
	return slices.DeleteFunc(slices.Clone(e.Draws), func(draw trace.Draw) bool {
		return draw.Function == "go" || draw.Function == "readFile" || draw.Function == "glob"
	})
}

// reuseEntry ends or takes over an attempt whose arguments have been worked out, and reports whether it has.
func reuseEntry(m *Machine, f *frame) bool {
	h := m.inheritance
	e := h.entryOf(f)
	if e == nil || e.Fate == Computed || f.attempt > 0 || f.unanswered {
		return false
	}
	same := e.Same(f.node.def, (*Call)(f).Args())
	switch {
	case same && e.Fate == Stands:
		supplyEntry(m, f, e)
	case same && e.Fate == Open && e.Wait != nil && e.Wait.Kind == wait.Approval:
		takeOverApproval(m, f, e)
	case same && e.Fate == Failed:
		f.unanswered = true
		f.marks |= trace.KeptKey
		return false
	case same && e.Fate == Open, !f.node.effect && e.Fate == Failed:
		return false
	case f.node.effect && !e.FollowsWork && e.effectStands():
		f.conflicted = true
		m.stopTimer(&f.deadline)
		startCall(m, f)
	default: // It is another step now, with its own draws, key and time.
		h.forget(f)
		m.stopTimer(&f.deadline)
		m.attempt(f)
	}
	return true
}

func supplyEntry(m *Machine, f *frame, e *Entry) {
	f.marks |= trace.Reused
	if f.node.effect && e.Result.Error == nil && m.afterWork(f) {
		f.marks |= trace.AfterWork
	}
	m.skipLists(f, len(f.node.lists), trace.InsideMocked)
	if e.Wait != nil {
		m.note(f, trace.Awaiting, &trace.Data{Wait: e.Wait})
	}
	if failure := e.Result.Error; failure != nil {
		f.tookEffect = failure.TookEffect
		m.settle(f, outcome{ending: failed, err: failure, output: e.Result.Output})
	} else {
		useResult(m, f, &e.Result)
	}
}

// keepEntry ends a call that has a [Conflict] with the earlier result.
func keepEntry(m *Machine, f *frame) {
	e := *m.entryOf(f)
	e.Result.Error = nil
	endCall(m, f)
	supplyEntry(m, f, &e)
}

func takeOverApproval(m *Machine, f *frame, e *Entry) {
	w := *e.Wait
	w.Deadline, w.Form = 0, f.node.step.Form
	f.escalated = e.Escalated
	await(m, f, approving, &w)
	if verdict := w.Outcome(); verdict != "" { // The deciding vote had been left for the earlier run.
		queueNotice(m, f, verdict, w.By)
		decide(m, f, f.verdict(verdict))
	} else {
		setApprovalAlarm(m, f)
	}
}

// elapsed returns for how long an earlier run has been in the attempt that a frame has taken over.
func (h *inheritance) elapsed(m *Machine, f *frame) time.Duration {
	if e := h.entryOf(f.plain()); e != nil && e.Fate == Open && f.attempt == 0 {
		return m.readClock() - e.Began
	}
	return 0
}

// handled reports whether a frame only repeats a failure that an earlier run has dealt with.
func (h *inheritance) handled(f *frame) bool {
	e := h.entryOf(f)
	return e != nil && e.Handled
}

// keyOf returns the key that a step had when it failed, as long as its arguments are the same.
func (h *inheritance) keyOf(f *frame) (key Key, kept bool) {
	if e := h.entryOf(f); e != nil && e.Fate == Failed {
		return e.Key, e.Key != Key{}
	}
	return Key{}, false
}

// forget makes a step this run's own.
func (h *inheritance) forget(f *frame) {
	if h != nil {
		delete(h.taken, f.key)
	}
	f.conflicted = false
	f.disinherit()
}

// leave drops what is known of a frame that has ended, unless it did not get as far as what stands of it. An iteration
// that did no work gives its turn at the loop's rate to the next.
func (h *inheritance) leave(m *Machine, f *frame, completed bool) {
	reached := completed || f.marks&trace.Reused != 0
	if e := h.entryOf(f); e != nil && !reached && (e.Undo != nil || e.Fate == Stands) {
		h.ahead[e.Path] = h.taken[f.key]
	}
	if completed && f.inherited && !h.handled(f) && inRetriedBlock(f) {
		h.offerAgain(f)
	}
	_, worked := h.worked[f.key]
	if loop := f.outer(); f.role == trace.Iteration && !worked && int(f.index) == loop.started-1 {
		loop.loop.nextStart = 0
		m.stopTimer(&loop.alarm)
	}
	delete(h.taken, f.key)
	if f.role != trace.Branch {
		delete(h.worked, f.key)
	}
}

// Conflict is a step whose earlier effect stands, and that cannot be reused as it is.
type Conflict struct {
	Step string
	// Old are the arguments that it ran with, and New those that it has now.
	Old, New value.Value
	// Failure is set if it failed although its work was done.
	Failure *trace.Error
}

// Reason says why the step is not reused.
func (c Conflict) Reason() string {
	if c.Failure != nil {
		return "it took effect before, and then failed: " + c.Failure.Message
	}
	return "it has already run, with other arguments"
}

// Masked returns the conflict with its secrets hidden.
func (c Conflict) Masked(m *value.Masker) Conflict {
	return Conflict{c.Step, m.Value(c.Old), m.Value(c.New), c.Failure.Masked(m)}
}

// Conflicted reports whether the call must not be made until a [Restart] or a [Keep] has decided its [Conflict].
func (c *Call) Conflicted() bool { return c.conflicted }

// Conflict returns that of a call which is Conflicted.
func (h *inheritance) Conflict(c *Call) Conflict {
	e := h.entryOf((*frame)(c))
	return Conflict{Step: e.Path, Old: e.Args, New: c.Args(), Failure: e.Result.Error}
}

// supply ends a call or a wait with a result. Only the records of forks that an earlier release made have that input.
func supply(m *Machine, f *frame, result *Result) {
	f.marks |= trace.Reused
	if f.phase == calling {
		endCall(m, f)
		useResult(m, f, result)
		return
	}
	out := outcome{output: result.Output}
	if result.Error != nil {
		out = f.failure(result.Error)
	}
	f.notices = nil
	decide(m, f, out)
}

// disinherit drops a step's given draws, and makes this run owe its undo and those of the blocks around it.
func (f *frame) disinherit() {
	if f.extra != nil {
		f.given = nil
	}
	for ; f != nil; f = f.outer() {
		f.inherited = false
	}
}
