// Package reuse prepares a retry or a fork: it folds an earlier run into the ledger that the machine goes by, works out
// what the new run would do, and refuses what nobody has agreed to. It also reopens a run whose undos have failed.
package reuse

import (
	"cmp"
	"slices"
	"time"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/internal/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// item is an entry of the ledger being made, with the step that it comes from. That is nil for an entry which the
// earlier run had itself inherited, and has not come to.
type item struct {
	*machine.Entry
	step    *trace.Step
	dropped bool
}

// folder makes the ledger of a run, on top of the one that the run started with.
type folder struct {
	*Source
	// point is that of a fork, or nil.
	point  *point
	items  []item
	byPath map[string]int
	// edits are the changes made by hand that wait for their step.
	edits map[string][]value.Write
	// undoneBlocks has, by path, the moment at which the latest undo of each block began.
	undoneBlocks map[string]int32
	// executed means that the run has had an effect of its own.
	executed bool
}

// scope is what the steps inside a node have in common.
type scope struct {
	// undoneAt is the moment at which an undo around them began, or 0.
	undoneAt int32
	// handledUntil, unless it is 0, means that they are part of a failure which the flow had dealt with by that
	// moment. failure is the innermost one.
	handledUntil int32
	failure      *trace.Error
	// followsWork is true in a `finally`, and reaction in steps that answer a failure which is now tried again.
	followsWork, reaction bool
}

// newFolder returns a folder with room for about size items.
func newFolder(source *Source, at *point, size int) *folder {
	f := &folder{Source: source, point: at, byPath: make(map[string]int, size), edits: map[string][]value.Write{}}
	f.items = make([]item, 0, size)
	f.undoneBlocks = map[string]int32{}
	if source.inherited != nil {
		for _, inherited := range source.inherited.Entries {
			entry := *inherited
			if entry.Fate == machine.Open && entry.Undo != nil { // What was open is over, but its undo is still owed.
				entry = machine.Entry{Path: entry.Path, Work: entry.Work, Items: entry.Items, Undo: entry.Undo}
			}
			if entry.Fate != machine.Open {
				f.byPath[entry.Path] = len(f.items)
				f.items = append(f.items, item{Entry: &entry})
			}
		}
	}
	return f
}

// result returns the items in the order that their steps ended.
func (f *folder) result() []item {
	items := slices.DeleteFunc(f.items, func(it item) bool { return it.dropped })
	if slices.ContainsFunc(items, func(it item) bool { return it.Undo != nil }) { // Only undos depend on the order.
		slices.SortStableFunc(items, f.byEnd)
	}
	return items
}

// byEnd orders items as their steps ended. Those that have not come last.
func (s *Source) byEnd(a, b item) int {
	moment := func(step *trace.Step) int32 {
		if step == nil || !step.Ended() {
			return int32(s.Trace.Moments())
		}
		return step.Closed
	}
	return cmp.Compare(moment(a.step), moment(b.step))
}

func (f *folder) visitRun() {
	f.visitChildren(f.Trace.Root, scope{})
	f.spreadUndos()
}

func (f *folder) visitChildren(step *trace.Step, outer scope) {
	if failure := step.Detail().Error; failure != nil {
		outer.failure = failure
	}
	handled := step.Def.Kind == flow.Try && f.fellBack(step)
	for _, child := range step.Children {
		s := outer
		switch child.Role {
		case trace.Undo, trace.Notice:
			continue
		case trace.Edit:
			f.noteEdit(child)
			continue
		case trace.Plain:
			s = outer.inArm(child, handled)
		}
		f.visit(child, s)
	}
}

func (s scope) inArm(step *trace.Step, handled bool) scope {
	switch slot := step.Def.Arm.Slot; {
	case slot == flow.SlotFinally:
		s.followsWork = true
	case slot == flow.SlotTry && handled:
		s.handledUntil = max(s.handledUntil, step.Parent.Closed)
	case slot == flow.SlotCatch && !handled, slot == flow.SlotOnFailure:
		s.reaction = s.handledUntil == 0
	}
	return s
}

// fellBack reports whether a try has failed, and its catch has done something in its place that stands. Trying
// again would then do the job twice.
func (f *folder) fellBack(try *trace.Step) bool {
	if try.Role != trace.Plain || try.Status != trace.Success || try.Undone() {
		return false
	}
	return slices.ContainsFunc(try.Children, func(child *trace.Step) bool {
		return child.Role == trace.Plain && child.Def.Arm.Slot == flow.SlotCatch && hasStandingEffect(child)
	})
}

func hasStandingEffect(step *trace.Step) bool {
	if step.Undone() || step.Role == trace.Undo {
		return false
	}
	if step.Role == trace.Plain && step.Def.Kind.Effect() {
		return step.Status == trace.Success
	}
	return slices.ContainsFunc(step.Children, hasStandingEffect)
}

func (f *folder) noteEdit(edit *trace.Step) {
	path := edit.Def.Path(edit.Indexes()...)
	writes := f.Trace.Writes(edit)
	at, seen := f.byPath[path]
	if seen && f.items[at].step != nil && f.items[at].step.Closed > edit.Opened { // It was made for a retry by hand.
		f.items[at].Edits = append(f.items[at].Edits, writes...)
	} else {
		f.edits[path] = append(f.edits[path], writes...)
	}
}

func (f *folder) visit(step *trace.Step, s scope) {
	if step.Role == trace.Plain && !onlyGivesPath(step) {
		if !step.Reached() {
			return
		}
		if step.Undone() {
			s.undoneAt = undoBegan(step)
		} else if s.undoneAt > 0 && f.outlastsBlock(step.Path()) {
			s.undoneAt = 0
		}
		if f.point != nil && f.point.relateStep(step) == before {
			if step.Opened >= f.point.moment {
				return // It is from a later attempt of a block around the point.
			}
			s.handledUntil = f.point.moment
			s.reaction = false
		}
		f.add(step, s)
	}
	if len(step.Children) > 0 {
		f.visitChildren(step, s)
	}
}

func (f *folder) add(step *trace.Step, s scope) {
	path := step.Path()
	at, seen := f.byPath[path]
	if !seen {
		at = len(f.items)
		f.byPath[path] = len(f.items)
		f.items = append(f.items, item{Entry: &machine.Entry{}})
	}
	it := &f.items[at]
	var inherited *machine.Entry
	if seen && (it.step == nil || it.SettledBySuccess()) { // Every attempt of a block reuses what is settled.
		inherited = it.Entry
	}
	if seen && outlives(it.Entry, step) {
		return
	}
	entry := f.entryOf(step, s, inherited)
	entry.Path = path
	if it.Undo != nil && f.stillOwed(&entry, step) {
		entry.Undo = it.Undo
	}
	if entry.Fate == machine.Undone && step.Undone() && !external(step.Def) {
		f.undoneBlocks[path] = s.undoneAt
	}
	if step.Def.Kind == flow.Foreach {
		entry.Items = f.followItems(step, it.Items)
	}
	if len(f.edits) > 0 {
		entry.Edits = f.edits[path]
		delete(f.edits, path)
	}
	*it.Entry = entry
	it.step = step
	it.dropped = s.reaction
}

// followItems does for the items inside a foreach what the run did when it came to the loop.
func (f *folder) followItems(loop *trace.Step, old []value.Value) []value.Value {
	items, resolved := loop.Detail().Args.(*value.List)
	if !resolved {
		return old
	}
	index := machine.EntryIndex{ByPath: f.byPath, Entry: func(at int) *machine.Entry { return f.items[at].Entry }}
	return index.FollowItems(loop.Def, loop.Indexes(), old, items.Items())
}

// outlives reports whether an entry still holds after a later step at its path, because that did not get as far as
// its work.
func outlives(e *machine.Entry, step *trace.Step) bool {
	if e.Fate != machine.Stands && e.Fate != machine.TookEffect && (e.Fate != machine.Failed || !step.Def.Kind.Effect()) {
		return false
	}
	if !step.Ended() {
		return step.Def.Kind.Effect()
	}
	return step.Status == trace.Skipped || failedBeforeWork(step.Detail().Error)
}

func failedBeforeWork(failure *trace.Error) bool {
	if failure == nil || failure.TookEffect {
		return false
	}
	return failure.Kind == trace.KindExpression || failure.Kind == trace.KindRequires
}

// external reports whether the outcome of a step comes from outside the flow.
func external(def *flow.Def) bool { return def.Kind.Effect() || machine.Waits(def.Kind) }

// hasResult reports whether a step's outcome cannot be worked out again: it is external, or was supplied.
func hasResult(step *trace.Step) bool {
	reusedBlock := step.Marks&trace.Reused != 0 && len(step.Def.Arms) > 0
	return external(step.Def) || step.Marks&trace.Mocked != 0 || reusedBlock
}

// entryOf returns the entry of a step, given the one that its run had inherited for it, if any.
func (f *folder) entryOf(step *trace.Step, s scope, inherited *machine.Entry) machine.Entry {
	detail := step.Detail()
	reused := step.Marks&trace.Reused != 0
	e := machine.Entry{Work: machine.WorkOf(step.Def), FollowsWork: s.followsWork || machine.Waits(step.Def.Kind)}
	if !step.Def.Kind.Loop() && (hasResult(step) || !step.Ended()) {
		e.Args = detail.Args
	}
	undone := s.undoneAt > 0 || reused && inherited != nil && inherited.WasUndone
	good := step.Status == trace.Success
	inHandledFailure := s.undoneAt < s.handledUntil
	e.Handled = inHandledFailure && step.Ended() && (undone || !good)
	f.executed = f.executed || step.Def.Kind.Effect() && good && !reused

	switch {
	case step.Status == trace.Skipped && step.Marks&trace.Overridden != 0:
		e.Fate = machine.Skipped
	case step.Status == trace.Skipped:
	case undone && !e.Handled:
		return machine.Entry{Fate: machine.Undone}
	case !step.Ended() && !step.Def.Kind.Effect():
		f.takeOver(&e, step)
	case hasResult(step) && (good || e.Handled && cmp.Or(detail.Error, s.failure) != nil):
		e.Result = f.resultOf(step)
		e.Fate = machine.Stands
		e.Wait = detail.Wait
		if !good {
			e.Result.Error = cmp.Or(detail.Error, s.failure)
			e.Key = f.keyOf(step, inherited)
		}
	case step.Marks&trace.TookEffect != 0:
		e.Result = f.resultOf(step)
		e.Fate = machine.TookEffect
		e.Result.Error = cmp.Or(detail.Error, &trace.Error{Kind: trace.KindCancelled, Message: "it was cancelled"})
	case hasResult(step) || step.Origin() && !e.Handled:
		e.Key = f.keyOf(step, inherited)
		e.Fate = machine.Failed
		e.Handled = false
	}
	e.Draws = drawsOf(step, e.Fate)
	e.WasUndone = undone
	if good || e.Fate == machine.TookEffect || e.Handled {
		f.settleUndo(&e, step, inherited)
	}
	return e
}

func (f *folder) resultOf(step *trace.Step) machine.Result {
	result := machine.Result{Output: step.Detail().Output}
	if step.Def.Kind == flow.Task || step.Marks&trace.Mocked != 0 { // Nothing else writes beyond its `into`.
		result.Writes = f.Trace.Writes(step)
	}
	return result
}

// keyOf returns the stepKey() that a step had.
func (f *folder) keyOf(step *trace.Step, inherited *machine.Entry) machine.Key {
	switch {
	case step.Marks&(trace.KeptKey|trace.Reused) != 0 && inherited != nil && inherited.Key != machine.Key{}:
		return inherited.Key
	case f.origin.Seed == machine.Seed{} || !step.Def.Kind.Effect():
		return machine.Key{}
	}
	return machine.KeyOf(f.origin.Seed, step)
}

// drawsOf returns the draws that a step is given again. Only a result that stands keeps its environment and files,
// so that a renewed credential or a mended file reaches all the rest. A step that has clearly failed keeps only its
// ids, while one that may have taken effect keeps its arguments, and so its key.
func drawsOf(step *trace.Step, fate machine.Fate) []trace.Draw {
	return slices.DeleteFunc(step.Detail().LastDraws(), func(draw trace.Draw) bool {
		switch {
		case fate == machine.Stands || fate == machine.TookEffect:
			return false
		case fate == machine.Failed && !mayHaveTakenEffect(step):
			return draw.Function != "uuid"
		}
		// The key comes from the entry, since it must change if the arguments do.
		return slices.Contains([]string{"env", "secret", "readFile", "glob"}, draw.Function) || draw.Function == "stepKey" && fate == machine.Failed
	})
}

func mayHaveTakenEffect(step *trace.Step) bool {
	failure := step.Detail().Error
	return step.Def.Kind.Effect() && (failure == nil || failure.Kind == trace.KindCancelled || machine.Unanswered(failure))
}

// takeOver fills in the entry of a wait or a block that has not ended, with its times on the new run's clock.
func (f *folder) takeOver(e *machine.Entry, step *trace.Step) {
	e.Fate = machine.Open
	e.Began = step.Start - f.now
	if retries := step.Detail().Retries; len(retries) > 0 {
		e.Began = cmp.Or(retries[len(retries)-1].Next, f.now) - f.now
	}
	open := f.waits[step.ID]
	if open == nil || open.Kind != wait.Approval {
		return
	}
	w := *open
	e.Escalated = w.Escalated(f.Trace.Now)
	e.Wait = &w
	for _, at := range []*time.Duration{&w.RemindAt, &w.EscalateAt} {
		if *at > 0 {
			*at = max(*at-f.now, 1)
		}
	}
}
