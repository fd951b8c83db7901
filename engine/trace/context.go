package trace

import (
	"slices"
	"sort"

	"github.com/ruflo-go/ruflo/engine/value"
)

// scope is one context: the run's, or that of a Private node.
type scope struct {
	// writers are the steps that changed it, in order.
	writers []*Step
	// checkpoints[i] is the context after i*checkpointEvery writers; they are made as they are first needed.
	checkpoints []*value.Object
	// fine[i] is the context i*fineEvery writers past the checkpoint that was used last, which makes a walk cheap.
	fine []*value.Object
	used int
}

const checkpointEvery, fineEvery = 64, 8

// Owner returns the node whose context the step works on: the nearest Private one, itself included, or the root.
func (s *Step) Owner() *Step {
	for s.Marks&Private == 0 && s.Parent != nil {
		s = s.Parent
	}
	return s
}

func (t *Trace) scopeOf(step *Step) *scope {
	owner := step.Owner()
	found := t.scopes[owner]
	if found == nil {
		found = &scope{}
		t.scopes[owner] = found
	}
	return found
}

func ownContext(step *Step) *value.Object {
	if context, ok := step.Detail().Args.(*value.Object); ok {
		return context
	}
	return value.Empty
}

// firstContext returns the context that a scope starts with.
func (t *Trace) firstContext(owner *Step) *value.Object {
	switch {
	case owner.Parent == nil || owner.Role == Body:
		return ownContext(owner)
	case owner.Role == Undo:
		return t.After(owner.Parent)
	case len(t.graphs.needed[owner]) > 0:
		return t.inheritedContext(owner)
	}
	return t.ContextAt(owner.Parent, int(owner.Opened))
}

// ContextAt returns, as of a position, the context that a step works on.
func (t *Trace) ContextAt(step *Step, position int) *value.Object {
	owner := step.Owner()
	s := t.scopes[owner]
	if s == nil {
		return t.firstContext(owner)
	}
	if s.checkpoints == nil {
		s.checkpoints = []*value.Object{t.firstContext(owner)}
	}
	done := sort.Search(len(s.writers), func(i int) bool { return int(s.writers[i].Closed) >= position })
	last := done / checkpointEvery
	for next := len(s.checkpoints); next <= last; next++ {
		s.checkpoints = append(s.checkpoints, replay(s.checkpoints[next-1], s.writers[(next-1)*checkpointEvery:next*checkpointEvery]))
	}
	if s.fine == nil || s.used != last {
		s.fine = append(s.fine[:0], s.checkpoints[last])
		s.used = last
	}
	past := s.writers[last*checkpointEvery : done]
	for next := len(s.fine); next <= len(past)/fineEvery; next++ {
		s.fine = append(s.fine, replay(s.fine[next-1], past[(next-1)*fineEvery:next*fineEvery]))
	}
	return replay(s.fine[len(past)/fineEvery], past[len(past)/fineEvery*fineEvery:])
}

func replay(context *value.Object, writers []*Step) *value.Object {
	draft := value.NewDraft(context, 0)
	for _, writer := range writers {
		for _, change := range writer.Changes {
			// Only a change inside a masked value can fail to apply, and then there is nothing to show.
			_ = draft.Apply(change)
		}
	}
	return draft.Freeze()
}

// Before returns the context that a step started with.
func (t *Trace) Before(step *Step) *value.Object { return t.ContextAt(step, int(step.Opened)) }

// After returns the context as a step left it, or as it is now if the step has not ended.
func (t *Trace) After(step *Step) *value.Object {
	if step.Ended() {
		return t.ContextAt(step, int(step.Closed)+1)
	}
	return t.ContextAt(step, t.Moments())
}

// Context returns the run's latest context.
func (t *Trace) Context() *value.Object {
	if t.Root == nil {
		return value.Empty
	}
	return t.After(t.Root)
}

// Diff returns what a step changed, the steps inside it included.
func (t *Trace) Diff(step *Step) []value.Change {
	if len(step.Children) == 0 {
		return step.Changes
	}
	return value.Diff(t.Before(step), t.After(step))
}

// Writes returns writes that do what a step did to the context, apart from storing its output. A list that grew
// or shrank is written whole.
func (t *Trace) Writes(step *Step) []value.Write {
	var writes []value.Write
	into := value.Path(step.Def.Into)
	isOutput := func(path value.Path) bool { return step.Role == Plain && into != "" && into.Contains(path) }
	resized := map[value.Path]bool{}
	for _, change := range step.Changes {
		if list, last := change.Path.Split(); last.Index >= 0 && change.Op != value.Replace {
			resized[list] = true
		}
	}
	for _, change := range step.Changes {
		change = withoutParents(change)
		if isOutput(change.Path) {
			continue
		}
		write := value.Write{Path: change.Path, Value: change.New, Unset: change.Op == value.Remove}
		for reached := range change.Path.Beginnings() {
			if resized[reached] && reached != change.Path {
				list, exists := reached.Lookup(t.After(step))
				write = value.Write{Path: reached, Value: list, Unset: !exists}
				break
			}
		}
		if last := len(writes) - 1; last < 0 || !resized[write.Path] || writes[last] != write {
			writes = append(writes, write)
		}
	}
	return writes
}

// withoutParents narrows a change that created the parents of what was written. Repeated as it is, it would claim
// those parents whole, and so collide with, or erase, what other steps keep in them.
func withoutParents(change value.Change) value.Change {
	for change.Old == nil {
		object, _ := change.New.(*value.Object)
		if object.Len() != 1 {
			break
		}
		only := object.Field(0)
		change.Path = change.Path.Key(only.Key)
		change.New = only.Value
	}
	return change
}

// Writers returns the steps that changed the context that a step works on, in order. For a Private node they are
// only those inside it.
func (t *Trace) Writers(step *Step) []*Step {
	if s := t.scopes[step.Owner()]; s != nil {
		return slices.Clip(s.writers)
	}
	return nil
}

// LastError returns what `lastError` held, at a position, in the branch of a step.
func (t *Trace) LastError(step *Step, position int) *Error {
	before := sort.Search(len(t.failures), func(i int) bool { return int(t.failures[i].Closed) >= position })
	for _, failed := range slices.Backward(t.failures[:before]) {
		owner := failed.Owner()
		for owner.Parent != nil && owner.Role != Undo && owner.Parent.Status == Failed && int(owner.Parent.Closed) < position {
			owner = owner.Parent.Owner()
		}
		for outer := step; outer != nil; outer = outer.Parent {
			if outer == owner {
				return failed.Detail().Error
			}
		}
	}
	return nil
}
