package machine

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// Ledger is what earlier runs of a job have done, as a retry or a fork needs to know it. It is immutable. What the
// machine makes of it is in reuse.go.
type Ledger struct {
	// Entries are in the order that their steps ended. Each has another path.
	Entries []*Entry
	// Writes change the context wherever work starts again. Unless they are Lasting, they are taken back before
	// steps that do not depend on that work, so that those can be reused.
	Writes  []value.Write
	Lasting bool
	// Signals are those that had come early, and that no step had taken.
	Signals []Signal
	// Draws are given to the flow's env, so that it keeps the ids and times that standing steps have used.
	Draws []trace.Draw
}

// clone returns a copy whose entries may be changed.
func (l *Ledger) clone() *Ledger {
	copied := *l
	copied.Entries = make([]*Entry, len(l.Entries))
	for i, entry := range l.Entries {
		copied.Entries[i] = new(*entry)
	}
	return &copied
}

// Signal is a signal's name and payload.
type Signal struct {
	Name    string
	Payload value.Value
}

// Fate is what became of a step. The numbers are stored.
type Fate uint8

// The fates.
const (
	// Computed is that of a block, or of a step with no effect. It is worked out again, with the same draws.
	Computed Fate = iota
	// Stands means that the step has a result, which is used again.
	Stands
	// Failed means that the step failed or was cancelled, or had not been started.
	Failed
	// TookEffect means that it failed although its work was done.
	TookEffect
	// Undone means that its undo has run, or that of a block around it.
	Undone
	// Open is that of a wait or a block in a run that has been replaced before it ended.
	Open
	// Skipped means that a debugger passed over it.
	Skipped
)

// Entry is the latest that happened to the step at a path.
type Entry struct {
	Path string
	Fate Fate
	// Work and Args tell whether the step is still the same. Work is its kind, and a task's name.
	Work string
	Args value.Value
	// Items are those of a foreach, by the indexes in the paths of the entries inside it.
	Items []value.Value
	// Result is that of a step that Stands or TookEffect.
	Result Result
	Draws  []trace.Draw
	// Edits are the changes that were made to the context by hand, just before the step.
	Edits []value.Write
	// Key is the stepKey() of a step that Failed, if that is known.
	Key Key

	// FollowsWork means that the step is made again if work before it was: an answer, a sleep, a `finally`.
	FollowsWork bool
	// Handled means that the step is part of a failure that the flow has dealt with. It ends as it did, with no retry,
	// and WasUndone says whether its effect has been taken back.
	Handled, WasUndone bool
	// Settled means that nobody owes the step's undo any more. Undo is set if the new run does.
	Settled bool
	Undo    *UndoScope

	// Began is when the attempt of an Open step did, and Wait is the latest state of its wait. Their times are on
	// the new run's clock. Escalated means that the notice of that has gone out.
	Began     time.Duration
	Wait      *wait.Wait
	Escalated bool
}

// UndoScope is what a step's undo sees: the context, the item of each loop around it, and its flow's env and dir.
type UndoScope struct {
	Context      *value.Object
	Items        []value.Value
	Surroundings Surroundings
}

// WorkOf returns the Work of an [Entry].
func WorkOf(def *flow.Def) string {
	if def.Kind != flow.Task {
		return string(def.Kind)
	}
	name, _, _ := strings.Cut(def.Summary, " ")
	return "task " + name
}

// Same reports whether a step does what the entry's did.
func (e *Entry) Same(def *flow.Def, args value.Value) bool {
	return value.Equal(e.Args, args) && e.Work == WorkOf(def)
}

// SettledBySuccess reports whether nobody owes the step's undo because a run that had it has succeeded.
func (e *Entry) SettledBySuccess() bool { return e.Settled && !e.Handled }

// OutlastsBlock reports whether the step stands even if a block around it is undone. It does if it has an undo of its
// own that has not run.
func (e *Entry) OutlastsBlock() bool { return e.Undo != nil || e.SettledBySuccess() }

// Code writes or reads the ledger.
func (l *Ledger) Code(c value.Coder) {
	for entry := range value.Each(c, &l.Entries) {
		required(c, entry).code(c)
	}
	for write := range value.Each(c, &l.Writes) {
		write.Code(c)
	}
	c.Flags(&l.Lasting)
	for draw := range value.Each(c, &l.Draws) {
		draw.Code(c)
	}
	for signal := range value.Each(c, &l.Signals) {
		c.Texts(&signal.Name)
		c.Value(&signal.Payload)
	}
}

func (e *Entry) code(c value.Coder) {
	c.Texts(&e.Path)
	value.Enum(c, &e.Fate, Skipped)
	value.Name(c, &e.Work)
	c.Value(&e.Args)
	for item := range value.Each(c, &e.Items) {
		c.Value(item)
	}
	e.Result.Code(c)
	for draw := range value.Each(c, &e.Draws) {
		draw.Code(c)
	}
	for write := range value.Each(c, &e.Edits) {
		write.Code(c)
	}
	e.Key.Code(c)
	c.Flags(&e.FollowsWork, &e.Handled, &e.WasUndone, &e.Escalated, &e.Settled)
	if value.Optional(c, &e.Undo) {
		c.Object(&e.Undo.Context)
		c.Object(&e.Undo.Surroundings.fields)
		for item := range value.Each(c, &e.Undo.Items) {
			c.Value(item)
		}
	}
	value.Signed(c, &e.Began)
	if value.Optional(c, &e.Wait) {
		e.Wait.Code(c)
	}
}

// EarlySignals returns the signals that no step has taken.
func (p *pending) EarlySignals() (early []Signal) {
	for _, name := range slices.Sorted(maps.Keys(p.signals)) {
		for _, payload := range p.signals[name] {
			early = append(early, Signal{name, payload})
		}
	}
	return early
}

// KeyOf returns the stepKey() that a step of a run had. It follows how frames get their keys.
func KeyOf(seed Seed, step *trace.Step) Key {
	outer := step.Parent
	if outer == nil {
		return Key{seed: seed}
	}
	key := KeyOf(seed, outer).step
	if step.Role == trace.Undo {
		return Key{seed, undoKey(key)}
	}
	var attempt int32
	for _, earlier := range outer.Detail().Retries {
		if earlier.Next > 0 && earlier.Next <= step.Start {
			attempt++
		}
	}
	if step.Role == trace.Plain && outer.Role == trace.Plain && step.Def.Arm.Calls() {
		// The body of a subflow that shares its caller's context has a frame, but no node in the trace.
		key = innerKey(key, attempt, trace.Body, outer.Def.ID)
		attempt = 0
	}
	key = innerKey(key, attempt, step.Role, step.Def.ID)
	if step.Role != trace.Plain && step.Role != trace.Body {
		key = mix(key, uint64(step.Index))
	}
	return Key{seed, key}
}

func innerKey(outer uint64, attempt int32, role trace.Role, def int32) uint64 {
	return mix(outer, uint64(attempt)<<40|uint64(role)<<32|uint64(def))
}

func undoKey(step uint64) uint64 { return mix(step, uint64(trace.Undo)) }

func (h *inheritance) codeInheritance(c value.Coder) {
	// Only the entries that still count are kept.
	var rest Ledger
	var keys []uint64
	if !c.Reading() {
		rest = Ledger{Writes: h.ledger.Writes, Lasting: h.ledger.Lasting}
		keys = slices.Sorted(maps.Keys(h.taken))
		for _, key := range keys {
			rest.Entries = append(rest.Entries, h.ledger.Entries[h.taken[key]])
		}
		for _, at := range slices.Sorted(maps.Values(h.ahead)) {
			rest.Entries = append(rest.Entries, h.ledger.Entries[at])
		}
	}
	rest.Code(c)
	for key := range value.Each(c, &keys) {
		value.Unsigned(c, key)
	}
	if c.Reading() {
		*h = inheritance{ledger: &rest, ahead: map[string]int{}, taken: map[uint64]int{}, worked: map[uint64]uint64{}}
		for at := range rest.Entries {
			if at < len(keys) {
				h.taken[keys[at]] = at
			} else {
				h.ahead[rest.Entries[at].Path] = at
			}
		}
	}
	frames := slices.Sorted(maps.Keys(h.worked))
	for key := range value.Each(c, &frames) {
		value.Unsigned(c, key)
		first := h.worked[*key]
		value.Unsigned(c, &first)
		h.worked[*key] = first
	}
	for ledger := range value.Each(c, &h.undoLedgers) {
		ledger.Code(c)
	}
}
