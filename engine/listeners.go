package engine

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/internal/core"
	"github.com/ruflo-go/ruflo/engine/internal/task"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// EventType says what a listener is told of.
type EventType uint8

// The types of event.
const (
	FlowStarted EventType = iota
	FlowEnded
	StepStarted
	// StepCompleted is also told of a cancelled step; see its Status.
	StepCompleted
	// StepRetried is told when an attempt has failed and another will follow.
	StepRetried
	StepSkipped
	// StepFailed is told of the step where a failure began, and of each block that it fails.
	StepFailed
	// FlowParked is told when a run that can only wait has been let go, and FlowResumed when a process takes one up.
	FlowParked
	FlowResumed
	// StepVoted and StepDelegated are told of each answer to an approval, by the process that acts on it.
	StepVoted
	StepDelegated
)

func (t EventType) String() string {
	return [...]string{
		"flow started", "flow ended", "step started", "step completed", "step retried", "step skipped", "step failed",
		"flow parked", "flow resumed", "step voted", "step delegated",
	}[t]
}

// Event is what a listener is told. Secrets in it are masked.
type Event struct {
	Type    EventType
	Flow    string
	Run     int64
	TraceID string
	// Step is the step's path, and Def its place in the flow. For the flow itself they are "" and the outline's root.
	Step    string
	Def     *flow.Def
	Status  Status
	Attempt int
	// At is when it happened, and Duration how long the step had lasted by then.
	At       time.Time
	Duration time.Duration
	Changes  []value.Change
	Error    *Error
	// Origin means that Error began at this step.
	Origin bool
	// Reason is why a step was skipped.
	Reason string
	// Vote is set for [StepVoted], and Delegation for [StepDelegated].
	Vote       *wait.Vote
	Delegation *wait.Delegation

	run *task.Run
	// id is that of the step in the trace, and outer that of the step around it.
	id, outer int32
}

// Span returns the W3C traceparents of the span of the step, or of the run, and of the span around that one. They are
// the same in every process. A run's parent is the one that it was started under, or "".
func (e Event) Span() (own, parent string) {
	if e.id == 0 {
		return e.run.Span(0), e.run.TraceParent
	}
	return e.run.Span(e.id), e.run.Span(e.outer)
}

type listener struct {
	listen func(Event)
	types  []EventType
}

// Listen calls listen with the events of these types, or of all, in the runs that begin from now on and until remove
// is called. A run waits for its listeners, and calls them in order; different runs may do so at once.
func (e *Engine) Listen(listen func(Event), types ...EventType) (remove func()) {
	added := &listener{listen, types}
	e.changeListeners(func(listeners []*listener) []*listener { return append(listeners, added) })
	return func() {
		e.changeListeners(func(listeners []*listener) []*listener {
			return slices.DeleteFunc(listeners, func(l *listener) bool { return l == added })
		})
	}
}

func (e *Engine) changeListeners(change func([]*listener) []*listener) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	var listeners []*listener
	if current := e.listeners.Load(); current != nil {
		listeners = slices.Clone(*current)
	}
	e.listeners.Store(new(change(listeners)))
}

// narrator turns a run's events into those of listeners, and into log records.
type narrator struct {
	engine *Engine
	ctx    context.Context
	run    *task.Run
	// The rest is set at the first update, when the run has its number.
	trace   *trace.Trace
	traceID string
	logger  *slog.Logger
}

func (n *narrator) narrate(update Update) {
	if n.trace == nil {
		n.trace = trace.New(update.Header, update.Outline)
		n.run = new(*n.run) // A listener may keep an event for longer than the run keeps this.
		n.traceID = n.run.TraceID()
		n.logger = n.run.Log(update.Header.Run)
	}
	if root := n.trace.Step(0); update.Handover != 0 && root != nil {
		event := n.describe(FlowResumed, root, n.engine.Now().Sub(update.Header.StartedAt))
		if update.Handover == core.Parked {
			event.Type = FlowParked
			event.Status = Waiting
		}
		n.announce(event)
	}
	for _, event := range update.Events {
		var before *wait.Wait
		if step := n.trace.Step(event.ID); event.Type == trace.Awaiting && step != nil {
			before = step.Detail().Wait
		}
		if n.trace.Apply(event) != nil || update.Past {
			continue
		}
		step := n.trace.Step(event.ID)
		if event.Type == trace.Logged && n.logger.Enabled(n.ctx, slog.LevelInfo) {
			for line := range strings.Lines(event.Lines()) {
				n.logger.InfoContext(n.ctx, strings.TrimSuffix(line, "\n"), "step", step.Path())
			}
		}
		if kind, ok := classify(event, step, before); ok {
			n.announce(n.describe(kind, step, event.At))
		}
	}
}

// classify says what listeners are told of an event. Before is the wait that the event changes, if any.
func classify(event trace.Event, step *trace.Step, before *wait.Wait) (EventType, bool) {
	switch {
	case step.Role != trace.Plain:
		return 0, false
	case before != nil && len(step.Detail().Wait.Votes) > len(before.Votes):
		return StepVoted, true
	case before != nil && len(step.Detail().Wait.Delegations) > len(before.Delegations):
		return StepDelegated, true
	case event.Type == trace.Started && step.ID == 0:
		return FlowStarted, true
	case event.Type == trace.Started:
		return StepStarted, true
	case event.Type == trace.Retrying:
		return StepRetried, true
	case event.Type != trace.Ended && event.Type != trace.PassedOver:
		return 0, false
	case step.ID == 0:
		return FlowEnded, true
	case step.Status == trace.Skipped:
		return StepSkipped, true
	case step.Status == trace.Failed:
		return StepFailed, true
	}
	return StepCompleted, true
}

func (n *narrator) describe(kind EventType, step *trace.Step, at time.Duration) Event {
	detail := step.Detail()
	event := Event{
		Type: kind, Flow: n.trace.Flow, Run: n.trace.Run, TraceID: n.traceID, Def: step.Def, Status: step.Status,
		Attempt: len(detail.Retries) + 1, Duration: n.trace.Duration(step), Changes: step.Changes, Error: detail.Error,
		Origin: step.Origin(), Reason: detail.Reason, At: n.trace.StartedAt.Add(at), run: n.run, id: step.ID,
	}
	if step.ID > 0 {
		outer := step.Parent
		for outer.Role != trace.Plain {
			outer = outer.Parent
		}
		event.Step = step.Path()
		event.outer = outer.ID
	}
	switch kind {
	case StepRetried:
		event.Attempt = len(detail.Retries)
		event.Error = detail.Retries[len(detail.Retries)-1].Error
	case StepVoted:
		event.Vote = new(detail.Wait.Votes[len(detail.Wait.Votes)-1])
	case StepDelegated:
		event.Delegation = new(detail.Wait.Delegations[len(detail.Wait.Delegations)-1])
	}
	return event
}

func (n *narrator) announce(event Event) {
	if listeners := n.engine.listeners.Load(); listeners != nil {
		for _, l := range *listeners {
			if len(l.types) == 0 || slices.Contains(l.types, event.Type) {
				n.call(l, event)
			}
		}
	}
	if level := event.level(); n.logger.Enabled(n.ctx, level) {
		n.logger.LogAttrs(n.ctx, level, event.Type.String(), event.attributes()...)
	}
}

// call keeps a listener's panic from ending the run between an effect and its record.
func (n *narrator) call(l *listener, event Event) {
	defer func() {
		if cause := recover(); cause != nil {
			n.logger.Error("a listener panicked", "step", event.Step, "panic", cause)
		}
	}()
	l.listen(event)
}

func (e *Event) level() slog.Level {
	switch {
	case e.Type == FlowEnded && e.Status == Failed:
		return slog.LevelError
	case e.Type == StepRetried || e.Type == StepFailed && e.Origin:
		return slog.LevelWarn
	case e.Type == FlowEnded || e.Type == StepVoted || e.Type == StepDelegated:
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

func (e *Event) attributes() (attributes []slog.Attr) {
	if e.Step != "" {
		attributes = append(attributes, slog.String("step", e.Step), slog.Int("attempt", e.Attempt))
	}
	if e.Status.Finished() {
		attributes = append(attributes, slog.String("status", e.Status.String()), slog.Duration("duration", e.Duration))
	}
	if e.Vote != nil {
		attributes = append(attributes, slog.String("by", e.Vote.By), slog.String("outcome", e.Vote.Outcome))
	}
	if e.Delegation != nil {
		attributes = append(attributes, slog.String("by", e.Delegation.From), slog.String("to", e.Delegation.To))
	}
	if e.Error != nil {
		attributes = append(attributes, slog.String("kind", string(e.Error.Kind)), slog.String("error", e.Error.Error()))
	}
	return attributes
}
