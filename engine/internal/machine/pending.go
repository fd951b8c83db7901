package machine

import (
	"cmp"
	"slices"

	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// pending is what a run waits for from outside.
type pending struct {
	blocked blockedTable
	waits   openWaits
	// signals are those that came before a step waited for them.
	signals map[string][]value.Value
}

// Calls returns the calls whose results have not been applied, oldest first.
func (p *pending) Calls() []*Call { return p.blocked.calls() }

// CallEndedBy returns the call that an input would end, or nil.
func (p *pending) CallEndedBy(input *Input) *Call {
	ends := input.Type == Done || input.Type == Restart || input.Type == Supply || input.Type == Keep
	if f := p.blocked.get(input.ID); ends && f != nil && f.phase == calling {
		return (*Call)(f)
	}
	return nil
}

// Waits returns the steps that wait for a person, a signal or a time, oldest first. They are immutable.
func (p *pending) Waits() []*wait.Wait {
	if !p.Awaited() {
		return nil
	}
	waits := make([]*wait.Wait, len(p.waits.all))
	for i, f := range p.waits.all {
		waits[i] = f.wait
	}
	return waits
}

// Awaited reports whether there are any Waits.
func (p *pending) Awaited() bool { return len(p.waits.all) > 0 }

// blockedTable finds the frames that wait for an input. The first few cost no allocation.
type blockedTable struct {
	few   [4]blockedFrame
	many  map[int32]*frame
	count int
}

type blockedFrame struct {
	key   int32
	frame *frame
}

func (b *blockedTable) put(key int32, f *frame) {
	b.count++
	for i := range b.few {
		if b.few[i].frame == nil {
			b.few[i] = blockedFrame{key, f}
			return
		}
	}
	if b.many == nil {
		b.many = map[int32]*frame{}
	}
	b.many[key] = f
}

func (b *blockedTable) get(key int32) *frame {
	for _, entry := range &b.few {
		if entry.key == key && entry.frame != nil {
			return entry.frame
		}
	}
	return b.many[key]
}

func (b *blockedTable) remove(key int32) {
	for i := range b.few {
		if b.few[i].key == key && b.few[i].frame != nil {
			b.few[i] = blockedFrame{}
			b.count = b.count - 1
			return
		}
	}
	if b.many[key] != nil {
		delete(b.many, key)
		b.count--
	}
}

// calls returns the frames whose calls are out, in the order of their IDs.
func (b *blockedTable) calls() []*Call {
	var calls []*Call
	for _, entry := range &b.few {
		if entry.frame != nil && entry.frame.phase == calling {
			calls = append(calls, (*Call)(entry.frame))
		}
	}
	for _, f := range b.many {
		if f.phase == calling {
			calls = append(calls, (*Call)(f))
		}
	}
	slices.SortFunc(calls, func(a, b *Call) int { return cmp.Compare(a.id, b.id) })
	return calls
}

// openWaits finds, among the blocked frames, those that an answer is for. A run may have thousands.
type openWaits struct {
	all      byID
	bySignal map[string]byID
	byPath   map[string]*frame
}

// byID keeps frames in the order of their IDs.
type byID []*frame

func (frames byID) find(f *frame) (int, bool) {
	return slices.BinarySearchFunc(frames, f.id, func(other *frame, id int32) int { return cmp.Compare(other.id, id) })
}

func (frames byID) with(f *frame) byID {
	at, _ := frames.find(f)
	return slices.Insert(frames, at, f)
}

func (frames byID) without(f *frame) byID {
	at, _ := frames.find(f)
	if at == 0 {
		return frames[1:]
	}
	return slices.Delete(frames, at, at+1)
}

func (o *openWaits) has(f *frame) bool {
	at, found := o.all.find(f)
	return found && o.all[at] == f
}

func (o *openWaits) add(f *frame) {
	if o.byPath == nil {
		o.bySignal = map[string]byID{}
		o.byPath = map[string]*frame{}
	}
	o.all = o.all.with(f)
	o.byPath[f.wait.Path] = f
	if f.wait.Kind == wait.Signal {
		o.bySignal[f.wait.Signal] = o.bySignal[f.wait.Signal].with(f)
	}
}

func (o *openWaits) remove(f *frame) {
	o.all = o.all.without(f)
	delete(o.byPath, f.wait.Path)
	if f.wait.Kind != wait.Signal {
		return
	}
	if name := f.wait.Signal; len(o.bySignal[name]) == 1 {
		delete(o.bySignal, name)
	} else {
		o.bySignal[name] = o.bySignal[name].without(f)
	}
}
