package reuse

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/internal/core"
	"github.com/ruflo-go/ruflo/engine/internal/machine"
	"github.com/ruflo-go/ruflo/engine/internal/record"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Request says how a new run goes on from its source. Without From or At it is a retry.
type Request struct {
	From   string
	At     *trace.Step
	Writes []value.Write
}

// Error means that a new run would have to repeat an effect, to assume one, or to drop an undo.
type Error struct{ Steps []Refusal }

// Refusal is one step of an [Error].
type Refusal struct{ Step, Reason string }

func (e *Error) Error() string {
	if len(e.Steps) == 1 {
		return "cannot reuse " + e.Steps[0].Step + ": " + e.Steps[0].Reason
	}
	lines := []string{fmt.Sprintf("cannot reuse %d steps:", len(e.Steps))}
	for _, refusal := range e.Steps {
		lines = append(lines, "  "+refusal.Step+": "+refusal.Reason)
	}
	return strings.Join(lines, "\n")
}

// UndoError means that a run cannot be retried or forked until its undos have been settled.
type UndoError struct {
	Run int64
	// Steps are those in the undos that failed.
	Steps []string
}

func (e *UndoError) Error() string {
	return fmt.Sprintf("run %d has an undo that has not succeeded: %s", e.Run, strings.Join(e.Steps, ", "))
}

// ErrNothingLeft means that a retry would have nothing to do.
var ErrNothingLeft = errors.New("it has succeeded with no failures, so nothing is left to do")

// Preparation is a new run that is ready to start.
type Preparation struct {
	// Settings are those given, with what the run takes over from its source.
	Settings core.Settings
	Input    *value.Object

	source  *Source
	program *core.Program
	point   *point
	items   []item
	// repeated are left out of the items because they depend on the point of a fork.
	repeated []item
	// refusals are those known without a simulation.
	refusals []Refusal
}

// Prepare makes the ledger for a new run of a program. [Preparation.Check] comes next.
func (s *Source) Prepare(program *core.Program, request Request, settings core.Settings) (p *Preparation, err error) {
	if s.Trace.Root == nil {
		return nil, errors.New("the run has no record to go on from")
	}
	p = &Preparation{Settings: settings, Input: s.Trace.Input(), source: s, program: program}
	parent := &core.Parent{Run: s.Trace.Run, Secrets: s.Secrets}
	if request.From != "" || request.At != nil {
		if p.point, err = newPoint(s.Trace, program.Outline, request.From, request.At); err != nil {
			return nil, err
		}
		parent.At = p.point.path
	}
	if s.Summary != nil {
		if parent.Supersedes, err = s.supersede(program.Services.Journal, p.point, settings.Again); err != nil {
			return nil, err
		}
		if err := p.takeOverSettings(parent.Supersedes); err != nil {
			return nil, err
		}
	}
	if err := s.checkUndos(); err != nil {
		return nil, err
	}
	omissions, err := s.omissions(program.Outline)
	if err != nil {
		return nil, err
	}
	p.Settings.Mocks = append(omissions, settings.Mocks...)
	p.fold()
	if p.point == nil && s.Trace.Status.Good() && program == s.Program && !slices.ContainsFunc(p.items, isLeft) {
		return nil, fmt.Errorf("run %d: %w", s.Trace.Run, ErrNothingLeft)
	}
	parent.Ledger = &machine.Ledger{Entries: entriesOf(p.items), Writes: request.Writes, Lasting: p.point != nil, Signals: s.signals}
	parent.Ledger.Draws = drawsOf(s.Trace.Root, machine.Computed)
	if s.inherited != nil && p.point == nil {
		parent.Ledger.Writes = slices.Concat(s.inherited.Writes, request.Writes)
		parent.Ledger.Lasting = s.inherited.Lasting
	}
	p.Settings.Parent = parent
	return p, nil
}

func isLeft(it item) bool {
	return it.Fate == machine.Failed || it.Fate == machine.TookEffect || it.Fate == machine.Undone
}

func entriesOf(items []item) []*machine.Entry {
	entries := make([]*machine.Entry, len(items))
	for i := range items {
		entries[i] = items[i].Entry
	}
	return entries
}

// takeOverSettings keeps the job's directory, starter, tick and environment, and what belongs to a run that is replaced.
// The environment is with the latest run of the job, if that is still there.
func (p *Preparation) takeOverSettings(latest *journal.Batch) (err error) {
	summary := p.source.Summary
	settings := &p.Settings
	settings.Dir = cmp.Or(settings.Dir, summary.Dir)
	settings.User = summary.User
	settings.ScheduledAt = summary.ScheduledAt
	settings.TraceParent = cmp.Or(settings.TraceParent, summary.TraceParent)
	if !summary.Status.Finished() {
		settings.RequestID = summary.RequestID
		settings.Timeout = cmp.Or(settings.Timeout, p.source.origin.Timeout)
	}
	if latest != nil {
		_, err = record.LoadEnvironment(p.program.Services.Journal, latest.Run.ID, settings)
	}
	return journal.About(summary.ID, err)
}

func (s *Source) checkUndos() error {
	var steps []string
	for _, undo := range s.Trace.UnsettledUndos() {
		if failure := undo.Detail().Error; failure != nil {
			steps = append(steps, failure.Step)
		} else {
			steps = append(steps, undo.Path())
		}
	}
	if len(steps) > 0 {
		return &UndoError{s.Trace.Run, steps}
	}
	return nil
}

// fold makes the items, and leaves out those that the new run must not go by.
func (p *Preparation) fold() {
	renamed := p.source.findRenames(p.program)
	if p.point != nil {
		maps.Copy(p.point.defs, renamed)
	}
	f := newFolder(p.source, p.point, p.source.Trace.Len()/2)
	root := p.source.Trace.Root
	f.visitRun()
	renamed.apply(p.source.Trace.Outline, f.items)
	if !root.Ended() {
		f.items = append(f.items, item{Entry: &machine.Entry{Fate: machine.Open, Began: -p.source.now}, step: root})
	}
	for i := range f.items {
		if it := &f.items[i]; !it.dropped && it.step != root {
			p.review(it, f.executed)
		}
	}
	p.items = f.result()
}

func (p *Preparation) review(it *item, executed bool) {
	relation := apart
	if p.point != nil {
		relation = p.point.relateItem(it)
	}
	settings := &p.Settings
	undoneEffect := it.Fate == machine.Undone && (it.step == nil || it.step.Def.Kind.Effect())
	switch {
	case relation == dependent && it.Fate != machine.Failed:
		it.dropped = true
		p.repeated = append(p.repeated, *it)
		if it.Undo != nil && !settings.Again {
			p.refuse(it.Path, "it would run again, and its first effect would never be undone")
		}
	case p.point != nil && undoneEffect && !settings.Again:
		p.refuse(it.Path, "the parent run undid it")
	case it.Undo != nil:
		if def := p.defOf(it); (def == nil || !hasUndo(def)) && !settings.Keep {
			p.refuse(it.Path, "it has taken effect, and the new flow lacks its undo")
		}
	case it.step == nil && executed && it.Fate == machine.Stands:
		// The earlier run has not come to it, but may have done work before it.
		def := p.defOf(it)
		it.dropped = it.FollowsWork || def != nil && p.program.Steps[def.ID].Idempotent
	}
}

func (p *Preparation) refuse(path, reason string) {
	p.refusals = append(p.refusals, Refusal{path, reason})
}

// defOf returns an item's step in the new flow, or nil.
func (p *Preparation) defOf(it *item) *flow.Def {
	if it.step != nil && p.source.Trace.Outline == p.program.Outline {
		return it.step.Def
	}
	pattern, _ := p.program.Outline.Pattern(it.Path)
	return pattern.Def
}

// Check refuses, with an [*Error], a run that would do what nobody has agreed to. A retry stops before such a step
// when it comes to it, but a fork is refused at once.
func (p *Preparation) Check() error {
	if p.point == nil {
		return p.refusal(nil)
	}
	simulated, err := p.simulate()
	if err != nil {
		return err
	}
	return p.refusal(simulated)
}

func (p *Preparation) refusal(simulated *simulation) error {
	refusals := p.refusals
	if p.point != nil {
		refusals = slices.Concat(refusals, simulated.refusals)
		if len(refusals) == 0 {
			return simulated.missed()
		}
	}
	if len(refusals) > 0 {
		return &Error{refusals}
	}
	return nil
}

// Traces returns what a run in no journal takes over from earlier ones, oldest first: every result that stands, but
// those at the paths in except. It owes none of their undos.
func Traces(traces []*trace.Trace, except []string) *machine.Ledger {
	ledger := &machine.Ledger{}
	for _, t := range traces {
		if t.Root != nil {
			f := newFolder(&Source{Trace: t, inherited: ledger}, nil, t.Len()/2)
			f.visitRun()
			ledger = &machine.Ledger{Entries: entriesOf(f.result()), Draws: drawsOf(t.Root, machine.Computed)}
		}
	}
	ledger.Entries = slices.DeleteFunc(ledger.Entries, func(e *machine.Entry) bool {
		return e.Fate == machine.Open || slices.Contains(except, e.Path) || slices.Contains(except, flow.Unindexed(e.Path))
	})
	// The new run owes the undo of each step that it comes to, and of no other.
	for _, entry := range ledger.Entries {
		entry.Undo = nil
		entry.Settled = entry.Handled
	}
	return ledger
}

// inCleanup reports whether a step runs only after a failure: in an undo, a catch or an on_failure.
func inCleanup(def *flow.Def) bool {
	for arm := def.Arm; arm != nil; arm = arm.Owner.Arm {
		if arm.Slot == flow.SlotUndo || arm.Slot == flow.SlotCatch || arm.Slot == flow.SlotOnFailure || arm.Slot == flow.SlotNotify {
			return true
		}
	}
	return false
}
