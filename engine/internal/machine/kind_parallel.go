package machine

import (
	"cmp"

	"github.com/ruflo-go/ruflo/engine/trace"
)

func startParallel(m *Machine, f *frame) error {
	width, err := f.node.step.Concurrency.Get(m.scopeOf(f))
	if err != nil {
		return err
	}
	restartBlock(m, f, cmp.Or(width, len(f.node.lists)), forking)
	if graph := f.node.step.Graph; graph != nil {
		f.graph = newGraphState(graph, make([]bool, len(f.node.lists)))
	}
	return nil
}

// restartBlock clears what an earlier attempt at a parallel step or a loop left.
func restartBlock(m *Machine, f *frame, width int, then phase) {
	x := m.extend(f)
	x.started = 0
	x.width = width
	x.failures = failureList{}
	x.decided = false
	x.saved = outcome{}
	x.toMerge = nil
	x.loop.collected = nil
	f.phase = then
}

func continueParallel(m *Machine, f *frame) bool {
	if f.phase == undoingLosers {
		mergeBranches(m, f)
		return true
	}
	lists := f.node.lists
	for len(f.live) < f.width && !f.decided && f.stopped() == nil {
		next, ok := f.nextBranch()
		if !ok {
			break
		}
		startBranch(m, f, next)
	}
	if len(f.live) > 0 {
		return false
	}
	race := f.node.step.JoinAny
	cutShort := f.started < len(lists) && !f.decided || f.expired != nil
	if stop := f.stopped(); stop != nil && cutShort && !f.saved.bad() {
		f.saved = outcome{ending: aborted, err: stop}
	}
	if f.failures.count > 0 && !f.saved.bad() {
		f.saved = f.failures.outcome()
	}
	if f.graph != nil {
		f.graph.skipRest(m, f)
	}
	switch {
	case f.saved.bad():
		f.inheritUndos()
		f.graph = nil
		m.settle(f, f.saved)
	case race:
		winners := f.toMerge
		f.toMerge = nil
		f.inheritUndos()
		f.toMerge = winners
		m.unwind(f, undoingLosers)
	default:
		mergeBranches(m, f)
	}
	return true
}

// nextBranch takes the next branch that can start, if there is one.
func (f *frame) nextBranch() (index int, ok bool) {
	if f.graph != nil {
		return f.graph.take()
	}
	if f.started == len(f.node.lists) {
		return 0, false
	}
	f.listed++
	return f.started, true
}

func startBranch(m *Machine, f *frame, index int) {
	branch := m.spawn(f, f.node, trace.Branch, f.thread.context.Freeze())
	branch.number(index)
	branch.list = f.node.lists[index]
	branch.thread.branch = index
	m.open(branch, f.id, nil)
	if f.graph != nil {
		f.graph.inherit(m, branch)
		f.graph.release(index)
		m.noteNeeds(f, branch)
	}
	branch.thread.tracked = true // What it has inherited is not its own.
	f.started++
}

func joinBranch(m *Machine, f *frame, t *thread, out outcome) {
	race := f.node.step.JoinAny
	if !out.bad() && (!race || !f.decided) {
		keepBranch(m, f, t)
		return
	}
	f.endedUndos = append(f.endedUndos, t.undos...)
	switch {
	case race:
		if !f.decided && (!f.saved.bad() || out.ending == aborted) {
			f.saved = out
		}
	case f.node.step.KeepGoing && out.ending == failed:
		f.failures.add(out.err)
	default:
		decideOn(m, f, out)
	}
}

// keepBranch takes a branch that succeeded, to merge its writes in the end.
func keepBranch(m *Machine, f *frame, t *thread) {
	if f.toMerge == nil {
		f.toMerge = make([]*thread, 0, len(f.node.lists))
	}
	f.toMerge = append(f.toMerge, t)
	if f.node.step.JoinAny {
		f.saved = outcome{}
		stopSiblings(m, f, "another branch won")
	} else if f.graph != nil && !f.decided {
		t.compactWrites()
		if conflict := f.graph.succeed(t); conflict != nil {
			decideOn(m, f, f.failure(conflict))
		}
	}
}
