package machine

import (
	"slices"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Displaced is what [Matches] gives for something that is gone, and whose position another one has taken.
const Displaced = -1

// Matches returns the new position of each of the old keys. A key stays where it is unless it has gone from there,
// and is now at a position that had another. Equal keys keep their order, and empty ones match nothing.
func Matches(old, now []string) []int {
	arrived := map[string][]int{}
	for i, key := range now {
		if key != "" && (i >= len(old) || old[i] != key) {
			arrived[key] = append(arrived[key], i)
		}
	}
	positions := make([]int, len(old))
	taken := map[int]bool{}
	for i, key := range old {
		positions[i] = i
		if free := arrived[key]; len(free) > 0 && (i >= len(now) || now[i] != key) {
			positions[i] = free[0]
			arrived[key] = free[1:]
			taken[free[0]] = true
		}
	}
	for i, position := range positions {
		if position == i && taken[i] {
			positions[i] = Displaced
		}
	}
	return positions
}

// EntryIndex finds the entries of a ledger by their paths.
type EntryIndex struct {
	ByPath map[string]int
	// Entry returns the one with a number from ByPath, to be changed.
	Entry func(at int) *Entry
}

// FollowItems makes the entries inside a foreach follow their items to the positions that those have in a new list.
// It returns the items by the new positions: the list, and after it those that are no longer in it.
func (x EntryIndex) FollowItems(loop *flow.Def, indexes []int, old, now []value.Value) []value.Value {
	if !changed(old, now) {
		return now
	}
	items := slices.Clone(now)
	moved := map[string]int{}
	for from, to := range Matches(keysOf(old), keysOf(now)) {
		if to == Displaced || to >= len(now) {
			to = len(items)
			items = append(items, old[from])
		}
		removed := to >= len(now)
		if to == from && !removed {
			continue
		}
		x.walk(loop.Arms[0].Defs, slices.Concat(indexes, []int{from}), func(def *flow.Def, inner []int, at int) bool {
			e := x.Entry(at)
			delete(x.ByPath, e.Path)
			inner = slices.Clone(inner)
			inner[len(indexes)] = to
			moved[def.Path(inner...)] = at
			if removed && (e.Fate == Failed || e.Fate == Undone) { // What has not been done for it is no longer due.
				e.Fate = Computed
			}
			return true
		})
	}
	for path, at := range moved {
		x.ByPath[path], x.Entry(at).Path = at, path
	}
	return items
}

func changed(old, now []value.Value) bool {
	return len(old) > 0 && !slices.EqualFunc(old, now, value.Equal)
}

func keysOf(items []value.Value) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = value.JSON(item)
	}
	return keys
}

// visitor is given a step that has an entry, and reports whether to go on to the steps inside it.
type visitor func(def *flow.Def, indexes []int, at int) (enter bool)

// walk visits the entries of some steps and of those inside them, and reports whether there were any.
func (x EntryIndex) walk(defs []*flow.Def, indexes []int, visit visitor) (found bool) {
	for _, def := range defs {
		iterations := 0
		if at, known := x.ByPath[def.Path(indexes...)]; known {
			found = true
			iterations = len(x.Entry(at).Items)
			if !visit(def, indexes, at) {
				continue
			}
		}
		for _, inner := range def.Arms {
			if inner.Slot == flow.SlotDo {
				found = x.walkLoop(inner.Defs, indexes, iterations, visit) || found
			} else {
				found = x.walk(inner.Defs, indexes, visit) || found
			}
		}
	}
	return found
}

// walkLoop is walk for every iteration of an inner loop. How many a while has had is not on record.
func (x EntryIndex) walkLoop(body []*flow.Def, indexes []int, atLeast int, visit visitor) (found bool) {
	for i := 0; ; i++ {
		if x.walk(body, slices.Concat(indexes, []int{i}), visit) {
			found = true
		} else if i >= atLeast {
			return found
		}
	}
}

// walkStep visits the entry of a frame's step and those inside it, whether or not the run has come to them.
func (h *inheritance) walkStep(f *frame, visit visitor) {
	if h.all == nil {
		h.all = map[string]int{}
		for at := range h.ledger.Entries {
			h.all[h.entryAt(at).Path] = at
		}
	}
	EntryIndex{h.all, h.entryAt}.walk([]*flow.Def{f.node.def}, f.nesting.indexes(), visit)
}

// followItems prepares a foreach whose list may have changed since an earlier run.
func (h *inheritance) followItems(f *frame, items *value.List) {
	e := h.entryOf(f)
	if e == nil || !changed(e.Items, items.Items()) {
		return
	}
	if !h.copied {
		h.ledger, h.copied = h.ledger.clone(), true
	}
	h.all = nil
	index := EntryIndex{h.ahead, h.entryAt}
	h.entryOf(f).Items = index.FollowItems(f.node.def, f.nesting.indexes(), e.Items, items.Items())
}

func (h *inheritance) entryAt(at int) *Entry { return h.ledger.Entries[at] }

// Inherited returns the entries that the run started with, in their order, under the paths that they have now.
func (h *inheritance) Inherited() []*Entry { return h.ledger.Entries }
