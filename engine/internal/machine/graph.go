package machine

import (
	"slices"

	"github.com/ruflo-go/ruflo/engine/internal/dag"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// graphState is how far a parallel step has come whose branches need one another. Apart from started, it follows from
// the branches that have succeeded, so a snapshot leaves it out.
type graphState struct {
	*dag.Graph
	started []bool
	// unmet counts each branch's needs that have not succeeded. ready lists, in order, the branches that wait for nothing.
	unmet, ready []int
	// unstarted counts each branch's dependents that have not started.
	unstarted []int
	// done has the thread of each branch that has succeeded.
	done   []*thread
	writes *dag.Writes[written]
	// starts has, by [dag.Graph.Twin], the context of the twins of which one has started; nil if it is yet to be worked out.
	starts map[int]*value.Object
}

func newGraphState(graph *dag.Graph, started []bool) *graphState {
	g := &graphState{
		Graph: graph, started: started, unmet: make([]int, len(started)), done: make([]*thread, len(started)),
		writes: dag.NewWrites[written](graph), starts: map[int]*value.Object{}, unstarted: make([]int, len(started)),
	}
	for branch, needs := range graph.Needs {
		g.unmet[branch] = len(needs)
		g.offer(branch)
		if started[branch] {
			g.starts[graph.Twin[branch]] = nil
			continue
		}
		for _, needed := range needs {
			g.unstarted[needed]++
		}
	}
	return g
}

func (g *graphState) offer(branch int) {
	if g.unmet[branch] == 0 && !g.started[branch] {
		at, _ := slices.BinarySearch(g.ready, branch)
		g.ready = slices.Insert(g.ready, at, branch)
	}
}

// take returns the first branch that can start, if there is one.
func (g *graphState) take() (branch int, ok bool) {
	if len(g.ready) == 0 {
		return 0, false
	}
	branch, g.ready = g.ready[0], g.ready[1:]
	g.started[branch] = true
	return branch, true
}

// succeed lets the branches that need t's go on, unless its writes conflict with those of another. Finding that out
// now keeps a later branch from acting on one of two rival values.
func (g *graphState) succeed(t *thread) error {
	for _, w := range t.written {
		if rival, conflicts := g.writes.Rival(t.branch, w.path); conflicts {
			return conflictError(rival, w)
		}
		g.writes.Add(t.branch, w.path, w)
	}
	g.done[t.branch] = t
	for _, dependent := range g.Dependents[t.branch] {
		g.unmet[dependent]--
		g.offer(dependent)
	}
	return nil
}

// inherit gives a branch that has just started the writes of all those that it comes after. Only the first of some
// twins records them.
func (g *graphState) inherit(m *Machine, branch *frame) {
	t := branch.thread
	if len(g.Needs[t.branch]) == 0 {
		return
	}
	start, recorded := g.starts[g.Twin[t.branch]]
	if start == nil {
		var err error
		if start, err = g.startOf(m, t); err != nil {
			branch.out = branch.failure(err)
		}
		g.starts[g.Twin[t.branch]] = start
	}
	if start == nil || recorded {
		m.restore(t, savepoint{context: start})
		return
	}
	m.adjusted(branch.id, branch.node, trace.Merge)
}

// release drops the contexts that were kept for a branch to start from, unless others have yet to.
func (g *graphState) release(branch int) {
	for _, needed := range g.Needs[branch] {
		g.unstarted[needed]--
		if g.unstarted[needed] > 0 {
			continue
		}
		g.done[needed].keepOnlyWrites()
		for _, dependent := range g.Dependents[needed] {
			g.starts[g.Twin[dependent]] = nil
		}
	}
}

// startOf makes, in a branch's thread, the context that it starts from.
func (g *graphState) startOf(m *Machine, t *thread) (*value.Object, error) {
	t.context.Reset(g.done[g.Needs[t.branch][0]].context.Freeze())
	var writes []branchWrite
	for _, other := range g.BeyondBase(t.branch) {
		writes = writesOf(g.done[other], writes)
	}
	if err := copyOrderedWrites(m, writes, t); err != nil {
		return nil, err
	}
	return t.context.Freeze(), nil
}

// skipRest lists the steps of the branches that never started.
func (g *graphState) skipRest(m *Machine, f *frame) {
	for branch, l := range f.node.lists {
		switch {
		case g.started[branch]:
		case f.saved.ending == failed && !f.decided:
			m.skip(f.id, l.nodes, trace.NeedFailed)
		default:
			m.skip(f.id, l.nodes, f.timedOut(f.saved).ending.reason())
		}
	}
	f.listed = int32(len(f.node.lists))
}
