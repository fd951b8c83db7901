package reuse

import (
	"slices"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/internal/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
)

// settleUndo decides whether the new run owes a step's undo. It does, unless a run that had it has ended well.
func (f *folder) settleUndo(e *machine.Entry, step *trace.Step, inherited *machine.Entry) {
	if !hasUndo(step.Def) {
		return
	}
	wasSettled := step.Marks&trace.Reused != 0
	if inherited != nil {
		wasSettled = inherited.Settled && !hasOwnWork(step)
	}
	e.Settled = e.Handled || wasSettled || f.Trace.Status.Good()
	if !e.Settled {
		e.Undo = undoScope(f.Trace, step)
	}
}

func hasOwnWork(block *trace.Step) bool {
	for step := range block.All() {
		if step.Role == trace.Plain && step.Def.Kind.Effect() && step.Marks&trace.Reused == 0 && step.Status != trace.Skipped {
			return true
		}
	}
	return false
}

func hasUndo(def *flow.Def) bool {
	last := len(def.Arms) - 1
	return last >= 0 && def.Arms[last].Slot == flow.SlotUndo && len(def.Arms[last].Defs) > 0
}

func undoScope(t *trace.Trace, step *trace.Step) *machine.UndoScope {
	scope := &machine.UndoScope{Context: t.After(step), Surroundings: machine.SurroundingsOf(step)}
	for outer := step.Parent; outer != nil; outer = outer.Parent {
		if outer.Role == trace.Iteration {
			item, _ := outer.Item()
			scope.Items = append(scope.Items, item)
		}
	}
	slices.Reverse(scope.Items)
	return scope
}

// stillOwed reports whether the undo of a step's earlier work is still due after the step has started again, and has
// neither completed nor been undone.
func (f *folder) stillOwed(e *machine.Entry, step *trace.Step) bool {
	decided := e.Undo != nil || e.Settled || e.Fate == machine.Undone
	return !decided && hasUndo(step.Def) && !f.Trace.Status.Good()
}

// onlyGivesPath reports whether a loop is in the trace only to hold a step that was undone without being reached.
func onlyGivesPath(step *trace.Step) bool {
	return step.Marks&trace.Reused != 0 && len(step.Children) > 0 && step.Children[0].Role == trace.Iteration
}

// undoBegan returns the moment at which the first attempt at an undone step's undo began.
func undoBegan(step *trace.Step) int32 {
	first := slices.IndexFunc(step.Children, func(child *trace.Step) bool { return child.Role == trace.Undo })
	return step.Children[first].Opened
}

func (f *folder) outlastsBlock(path string) bool {
	at, seen := f.byPath[path]
	return seen && f.items[at].OutlastsBlock()
}

// spreadUndos marks as undone what was inside a block before its undo began. Visiting the block does not do that: a
// retry also undoes blocks that it has not come to, and the trace has no steps inside those.
func (f *folder) spreadUndos() {
	if len(f.undoneBlocks) == 0 {
		return
	}
	for i := range f.items {
		it := &f.items[i]
		if it.Fate != machine.Undone && it.Fate != machine.Skipped && f.inUndoneBlock(it) {
			*it.Entry = machine.Entry{Path: it.Path, Fate: machine.Undone}
		}
	}
}

// inUndoneBlock reports whether an item is covered by the undo of a block that began after the item's step did.
func (f *folder) inUndoneBlock(it *item) bool {
	pattern, err := f.Trace.Outline.Pattern(it.Path)
	if err != nil {
		return false // Only an earlier flow had the step.
	}
	var began int32
	if it.step != nil {
		began = it.step.Opened
	}
	indexes := pattern.Indexes
	for def := pattern.Def; def.Arm != nil; def = def.Arm.Owner {
		if hasUndo(def) {
			path := def.Path(indexes...)
			if f.undoneBlocks[path] > began {
				return true
			}
			if f.outlastsBlock(path) {
				return false
			}
		}
		if def.Arm.Slot == flow.SlotDo {
			indexes = indexes[:len(indexes)-1]
		}
	}
	return false
}
