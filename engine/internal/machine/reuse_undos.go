package machine

import (
	"maps"
	"slices"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// oweUnreached makes a run that is about to unwind owe the undos that it took over and has not come to. Each step
// gets a node in the trace, to hold its undo.
func oweUnreached(m *Machine) {
	h := m.inheritance
	if h == nil {
		return
	}
	for _, at := range slices.Sorted(maps.Values(h.ahead)) {
		e := h.ledger.Entries[at]
		if e.Undo == nil {
			continue
		}
		pattern, err := m.plan.Outline.Pattern(e.Path)
		if err != nil || m.plan.nodes[pattern.Def.ID].undo == nil {
			continue // The retry was refused over this, until a person agreed.
		}
		delete(h.ahead, e.Path)
		around := m.plan.nestingOf(pattern.Def, pattern.Indexes, e.Undo.Items)
		n := m.plan.nodes[pattern.Def.ID]
		id, key := listReused(m, n, around)
		around = e.Undo.Surroundings.inside(around, m.plan.nodes[0])
		m.main.undos = append(m.main.undos, &undo{n, around, e.Undo.Context, id, key, m.nextNumber()})
	}
}

// replaceUndo drops what an earlier run has left for a step that now owes its own undo. That undo covers the steps
// inside that were passed over too, so the next attempt of a block around it must not reuse them.
func (h *inheritance) replaceUndo(f *frame) {
	if !h.Reusing() {
		return
	}
	delete(h.ahead, f.path())
	if !inRetriedBlock(f) {
		return
	}
	h.walkStep(f, func(def *flow.Def, _ []int, at int) bool {
		e := h.entryAt(at)
		covered := def == f.node.def || !e.OutlastsBlock()
		if covered {
			delete(h.ahead, e.Path)
		}
		return covered
	})
}

// offerAgain lets the next attempt of a block reuse a step whose undo is settled, with all that is inside the step.
// A failed attempt does not undo it, so executing it would repeat its effect.
func (h *inheritance) offerAgain(f *frame) {
	h.walkStep(f, func(_ *flow.Def, _ []int, at int) bool {
		h.ahead[h.entryAt(at).Path] = at
		return true
	})
}

func inRetriedBlock(f *frame) bool {
	for f = f.outer(); f != nil; f = f.outer() {
		if f.node.step.Retry != nil {
			return true
		}
	}
	return false
}

// listReused adds a step to the trace as reused, inside the iterations that give it its path, and returns its ID and
// its key. That is the key which [KeyOf] finds for it, so that an undo which fails keeps its own when it is run again.
func listReused(m *Machine, n *node, around *nesting) (id int32, key uint64) {
	nodes := []*frame{{node: n, marks: trace.Reused}}
	for ; around != nil; around = around.outer {
		if around.role == trace.Iteration {
			iteration := &frame{node: around.node, role: trace.Iteration, index: int32(around.index)}
			nodes = append(nodes, iteration, &frame{node: around.node, marks: trace.Reused})
		}
	}
	step := &trace.Step{Def: m.plan.nodes[0].def}
	for _, f := range slices.Backward(nodes) {
		m.open(f, step.ID, nil)
		step = &trace.Step{Def: f.node.def, Parent: step, ID: f.id, Role: f.role, Index: f.index}
	}
	for _, f := range nodes {
		if m.record {
			m.close(f, outcome{})
		}
	}
	return step.ID, KeyOf(m.origin.Seed, step).step
}

// nestingOf returns that of a step, given the index and the item of each loop around it, outermost first.
func (p *Plan) nestingOf(def *flow.Def, indexes []int, items []value.Value) *nesting {
	arm := def.Arm
	if arm == nil {
		return nil
	}
	owner := p.nodes[arm.Owner.ID]
	last := min(len(indexes), len(items)) - 1
	switch {
	case arm.Slot == flow.SlotDo && last >= 0:
		outer := p.nestingOf(arm.Owner, indexes[:last], items[:last])
		return &nesting{outer: outer, node: owner, role: trace.Iteration, index: indexes[last], item: items[last]}
	case arm.Calls():
		return &nesting{outer: p.nestingOf(arm.Owner, indexes, items), node: owner, role: trace.Body}
	}
	return p.nestingOf(arm.Owner, indexes, items)
}

// FailedUndo is a step, of a run that has ended, whose undo is still owed.
type FailedUndo struct {
	Step  *trace.Step
	Scope *UndoScope
	// Ledger has the steps inside the undo. Each undo has its own, since the attempts of a block share their paths.
	Ledger Ledger
}

// Reopen makes m a run that has ended as in a trace, and that now runs some of its undos again, in this order.
func (m *Machine) Reopen(plan *Plan, world World, origin Origin, t *trace.Trace, undos []FailedUndo) {
	m.reset(plan, world, true)
	m.steps = int32(t.Len())
	m.origin = origin
	m.ending = Ending{Status: t.Root.Status, Result: t.Result(), Error: t.Error()}
	m.main.context = value.NewDraft(t.Context(), 0)
	m.main.lastError = t.Error()
	root := m.push(&m.main, nil, plan.nodes[0], trace.Plain)
	root.opened = true
	root.silent = true
	root.listed = int32(len(root.node.lists))
	for _, failed := range slices.Backward(undos) {
		step := failed.Step
		n := plan.nodes[step.Def.ID]
		around := failed.Scope.Surroundings.inside(plan.nestingOf(n.def, step.Indexes(), failed.Scope.Items), plan.nodes[0])
		m.main.undos = append(m.main.undos, &undo{n, around, failed.Scope.Context, step.ID, KeyOf(origin.Seed, step).step, m.nextNumber()})
	}
	inherit(m, &Ledger{})
	for _, failed := range undos {
		m.undoLedgers = append(m.undoLedgers, failed.Ledger)
	}
	m.unwind(root, inOnFailure)
	m.wake(&m.main)
}

// takeUndoLedger makes a reopened run go by the ledger of the undo that it is about to start.
func takeUndoLedger(m *Machine) {
	if m.inheritance == nil || len(m.undoLedgers) == 0 {
		return
	}
	ledgers := m.undoLedgers
	inherit(m, &ledgers[0])
	m.undoLedgers = ledgers[1:]
}
