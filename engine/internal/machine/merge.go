package machine

import (
	"fmt"
	"slices"

	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// branchWrite is a path that a branch wrote.
type branchWrite struct {
	written
	branch *thread
	order  int
}

// writesOf appends the writes of a branch.
func writesOf(t *thread, writes []branchWrite) []branchWrite {
	for _, w := range t.written {
		writes = append(writes, branchWrite{w, t, len(writes)})
	}
	return writes
}

// compactWrites drops the writes that lie under another.
func (t *thread) compactWrites() {
	writes, _ := outermost(writesOf(t, nil)) // A branch does not conflict with itself.
	t.written = t.written[:0]
	for _, w := range writes {
		t.written = append(t.written, w.written)
	}
}

// keepOnlyWrites cuts the context of a branch that has ended down to what [copyWrites] reads of it.
func (t *thread) keepOnlyWrites() {
	kept := value.NewDraft(value.Empty, 0)
	for _, w := range t.written {
		for _, segment := range w.path.Beginnings() {
			if segment.Index >= 0 {
				return // An item cannot be kept without its list.
			}
		}
		if final, exists := w.path.Lookup(t.context.Peek()); exists {
			_ = kept.Write(value.Write{Path: w.path, Value: final}, nil) // It has fitted a larger context.
		}
	}
	t.context.Reset(kept.Freeze())
}

// copyWrites gives each path the value that its branch left there.
func copyWrites(m *Machine, writes []branchWrite, to *thread) error {
	for _, w := range writes {
		final, exists := w.path.Lookup(w.branch.context.Peek())
		if err := m.write(to, w.by, &value.Write{Path: w.path, Value: final, Unset: !exists}); err != nil {
			return err
		}
	}
	return nil
}

// copyOrderedWrites is copyWrites for writes that may replace one another. It records only what they come to.
func copyOrderedWrites(m *Machine, writes []branchWrite, to *thread) error {
	before := to.context.Freeze()
	record := m.record
	m.record = false // Comparing the context after each write would be wasted.
	err := copyWrites(m, writes, to)
	m.record = record
	if record {
		m.changes = append(m.changes[:m.unclaimed], value.Diff(before, to.context.Freeze())...)
	}
	return err
}

func mergeBranches(m *Machine, f *frame) {
	var buffer [8]branchWrite
	writes := buffer[:0]
	for _, t := range f.toMerge {
		writes = writesOf(t, writes)
	}
	defer m.retire(f.toMerge)
	f.inheritUndos()
	// In a graph, conflicts were sought as each branch ended, and a later write is meant to replace an earlier one.
	var conflict error
	if f.graph == nil {
		writes, conflict = outermost(writes)
	}
	merge := copyWrites
	if f.graph != nil {
		merge, f.graph = copyOrderedWrites, nil
	}
	switch {
	case conflict != nil:
		m.fail(f, conflict)
	case f.expired != nil:
		m.settle(f, outcome{ending: aborted})
	default:
		point := m.save(f, len(writes))
		m.keepWrites(f, point, nil, merge(m, writes, f.thread))
	}
}

func conflictError(first, second written) error {
	return &trace.Error{Kind: trace.KindConflict, Message: fmt.Sprintf(
		"two branches wrote the same place: %s wrote %s, and %s wrote %s", first.by.def.Path(), first.path, second.by.def.Path(), second.path)}
}

// outermost drops the writes that lie under another of the same branch, and fails if two branches overlap.
func outermost(writes []branchWrite) ([]branchWrite, error) {
	slices.SortStableFunc(writes, func(a, b branchWrite) int { return comparePaths(a.path, b.path) })
	kept := writes[:0]
	for _, w := range writes {
		if len(kept) == 0 || !kept[len(kept)-1].path.Contains(w.path) {
			kept = append(kept, w)
		} else if outer := kept[len(kept)-1]; outer.branch != w.branch {
			return nil, conflictError(outer.written, w.written)
		}
	}
	slices.SortFunc(kept, func(a, b branchWrite) int { return a.order - b.order })
	return kept, nil
}

// comparePaths sorts a path directly before those under it.
func comparePaths(a, b value.Path) int {
	rank := func(c byte) int {
		if c == '.' || c == '[' {
			return int(c) - 256
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return rank(a[i]) - rank(b[i])
		}
	}
	return len(a) - len(b)
}
