package debugger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
)

// Stride is how far a [Move] goes. Every one of them ends early at a breakpoint, and at a failure that fails the run.
type Stride uint8

// The strides.
const (
	// Over goes to the next step that is not inside this one.
	Over Stride = iota
	// Into goes to the very next step.
	Into
	// Out leaves the block that the step is in.
	Out
	// Continue goes as far as it can.
	Continue
	// To goes to the next step that [Move.Step] matches.
	To
)

// Move is one command to go somewhere. Going forwards from the present executes steps; no other move does.
type Move struct {
	Stride    Stride
	Backwards bool
	// Step is a step path, for [To].
	Step string
}

// The reasons why a move goes nowhere.
var (
	ErrRunning = errors.New("the run is going; pause it first")
	ErrAtStart = errors.New("this is the start of the run")
	ErrAtEnd   = errors.New("this is the end of the run")
	// ErrNotDriving is at the present of an unfinished run that the session only looks at; see [Session.Resume].
	ErrNotDriving = errors.New("this is as far as the run has got")
)

// motion is a move under way.
type motion struct {
	Move
	pattern flow.Pattern
	// blocks are those whose own steps end a move over or out.
	blocks []*trace.Step
	// scope is the lane that a live run goes on in. Holds outside it are kept.
	scope *trace.Step
}

func (s *Session) plan(move Move, from Place) (*motion, error) {
	o, t := &s.order, s.record.plain
	m := &motion{Move: move, scope: t.Root}
	if move.Stride == To {
		var err error
		m.pattern, err = t.Outline.Pattern(move.Step)
		return m, err
	}
	around := t.Step(from.Parent)
	if around == nil {
		around = t.Root
	}
	if move.Stride == Out {
		around = o.outer(o.block(around))
	}
	if around != nil && move.Stride != Continue && from.Hold != 0 {
		m.scope = o.lane(around)
	}
	for ; around != nil; around = o.outer(around) {
		m.blocks = append(m.blocks, around)
	}
	return m, nil
}

// arrives reports whether the move ends at a step that is in a node, or at the failure of that step.
func (m *motion) arrives(o *order, def *flow.Def, in *trace.Step, failing bool, indexes func() []int) bool {
	switch m.Stride {
	case Into:
		return true
	case Continue:
		return false
	case To:
		return !failing && def == m.pattern.Def && m.pattern.Matches(def, indexes())
	}
	return slices.Contains(m.blocks, o.block(in))
}

// Move makes a move. One through history has ended when it returns; one that executes steps has only begun.
func (s *Session) Move(move Move) error {
	s.mutex.Lock()
	release, err := s.begin(move)
	s.mutex.Unlock()
	if err == nil {
		release.carryOut()
	}
	return err
}

func (s *Session) begin(move Move) (releases, error) {
	if s.going() {
		return releases{}, ErrRunning
	}
	from := s.place()
	m, err := s.plan(move, from)
	switch {
	case err != nil:
	case move.Backwards || !s.present:
		err = s.travel(m, from)
	case s.driving():
		return s.driver.proceed(m, machine.Directive{}), nil
	case s.record.plain.Status.Finished():
		err = ErrAtEnd
	default:
		err = ErrNotDriving
	}
	return releases{}, err
}

// travel makes a move through what is on record.
func (s *Session) travel(m *motion, from Place) error {
	o, t := &s.order, s.record.plain
	start := visit{from.node(t), from.When != Before || from.Step == NoStep}
	if from.When == During && s.driver == nil {
		start = visit{t.Root, true}
	}
	search := historySearch{session: s, motion: m, culprit: s.record.culprit()}
	for v := o.next(start, m.Backwards); v.node != nil; v = o.next(v, m.Backwards) {
		if search.passesOver(v) {
			v.exit = !v.exit
		}
		if search.endsAt(v) {
			return nil
		}
	}
	if !m.Backwards {
		s.goToPresent()
		return nil
	}
	first := o.next(visit{node: t.Root}, false)
	for first.node != nil && !first.stands() {
		first = o.next(first, false)
	}
	if first.node == nil || first == start {
		return ErrAtStart
	}
	s.goTo(first.place(), Stop{Reason: AtStart})
	return nil
}

// historySearch looks for where a move through history ends.
type historySearch struct {
	session *Session
	motion  *motion
	culprit *trace.Step
	// pending is a change that was passed going forwards. It is reported at the next place, as a live run does.
	pending *Stop
}

// passesOver reports whether nothing inside a node that is being entered can end the move.
func (h *historySearch) passesOver(v visit) bool {
	s, m := h.session, h.motion
	if v.exit != m.Backwards || m.Stride != Over && m.Stride != Out || v.node.Role != trace.Plain || !v.node.Ended() {
		return false
	}
	endsHere := v.stands() && m.arrives(&s.order, v.node.Def, v.node.Parent, v.exit, v.node.Indexes)
	return !endsHere && len(s.marks.breakpoints) == 0 && (h.culprit == nil || !s.order.inside(h.culprit, v.node))
}

// endsAt moves the session to a visit if the move ends there.
func (h *historySearch) endsAt(v visit) bool {
	s, m, node := h.session, h.motion, v.node
	if v.exit && h.pending == nil {
		if h.pending = s.marks.changedBy(node, node.Changes); h.pending != nil && m.Backwards {
			s.goTo(s.nearestPlace(node), *h.pending)
			return true
		}
	}
	if v.exit && !node.Ended() && !m.Backwards && s.driving() {
		return h.endsAtHoldIn(node)
	}
	if !v.stands() {
		return false
	}
	stop := h.pending
	if stop == nil {
		stop = s.hitOnRecord(v)
	}
	switch {
	case stop != nil:
	case v.exit && node == h.culprit:
		stop = &Stop{Reason: AtFailure}
	case m.arrives(&s.order, node.Def, node.Parent, v.exit, node.Indexes):
		stop = stepStop(v.exit)
	default:
		return false
	}
	s.goTo(v.place(), *stop)
	return true
}

func stepStop(failing bool) *Stop {
	if failing {
		return &Stop{Reason: AtFailure}
	}
	return &Stop{Reason: Stepped}
}

// endsAtHoldIn returns to the present where a branch that is being stepped through is held.
func (h *historySearch) endsAtHoldIn(node *trace.Step) bool {
	d := h.session.driver
	at := slices.IndexFunc(d.holds, func(held *hold) bool { return held.place().node(h.session.record.plain) == node })
	if at < 0 || h.motion.Stride == Continue && h.pending == nil {
		return false
	}
	if d.focus = d.holds[at].ID; h.pending == nil {
		h.pending = &Stop{Reason: AtPresent}
	}
	h.session.present = true
	h.session.stopped(*h.pending)
	return true
}

// nearestPlace returns the place before a node or, if a session cannot stand there, the first after that.
func (s *Session) nearestPlace(node *trace.Step) Place {
	for v := (visit{node: node}); v.node != nil; v = s.order.next(v, false) {
		if v.stands() {
			return v.place()
		}
	}
	return PlaceAfter(s.record.plain.Root)
}

// Jump goes straight to a step that is on record: to its failure if failing is set and it has one, else before it.
// It passes breakpoints by, and executes nothing.
func (s *Session) Jump(id int32, failing bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	step := s.record.plain.Step(id)
	switch {
	case s.going():
		return ErrRunning
	case step == nil:
		return fmt.Errorf("the run has no step number %d", id)
	case failing && (visit{step, true}).stands():
		s.goTo(failureOf(step), Stop{Reason: AtFailure})
	case step.Status == trace.Skipped && !machine.Reached(step):
		return fmt.Errorf("the run never came to %s: %s", step.Path(), step.Detail().Reason)
	default:
		if place := s.nearestPlace(step); place.When == Before || place.When == Failing {
			s.goTo(place, Stop{Reason: Stepped})
		} else {
			s.goToPresent()
		}
	}
	return nil
}

// JumpToPresent goes to where the run is now, or to its end.
func (s *Session) JumpToPresent() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.present {
		s.goToPresent()
	}
}

// Switch goes to one of the places that [View.Branches] gives.
func (s *Session) Switch(place Place) error {
	if place.Hold == 0 {
		return s.Jump(place.Step, place.When == Failing)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.going():
		return ErrRunning
	case !s.driving() || s.driver.find(place.Hold) == nil:
		return errors.New("that branch is no longer held")
	}
	s.driver.stopAt(s.driver.find(place.Hold), Stop{Reason: Stepped})
	return nil
}
