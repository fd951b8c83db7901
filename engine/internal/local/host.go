// Package local drives runs in this process.
//
// No goroutine is set aside for a run. Whichever has news for it drives it, until it needs to wait or to call a
// task; then it lets go of the run, and calls the task itself. So a line of tasks runs on one goroutine, and when a
// task overruns, the goroutine of the timer or of the cancellation finds the run free and takes it over.
package local

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/ruflo-go/ruflo/engine/internal/core"
	"github.com/ruflo-go/ruflo/engine/internal/machine"
	"github.com/ruflo-go/ruflo/engine/internal/record"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// Host is one run in this process. Apart from its mailbox, only the goroutine that drives the run may touch it.
type Host struct {
	run core.Run
	// storage is the recorder, unless the engine has no journal.
	storage  storage
	recorder record.Recorder
	executor executor
	mailbox  mailbox
	taken    []message
	alarm    alarm

	// ctx is the caller's. Cancellable means that it can end, and interrupted that the machine has been told so.
	ctx                      context.Context
	cancellable, interrupted bool
	// accepted, unless it is nil, is given the handle when the run can no longer be refused.
	accepted func(*Handle)
	handle   *Handle
	// suspending means that no attempt starts any more.
	suspending bool
	// over is done when the run has ended, has parked, or cannot go on.
	over sync.WaitGroup
	// shared means that something may still refer to the host when the run is over.
	shared bool
	// mailArrived is made once, and kept from run to run.
	mailArrived func()
}

// hosts spares a short run most of its allocations.
var hosts = sync.Pool{New: func() any {
	h := new(Host)
	h.mailArrived = func() { h.post(message{do: func(h *Host) { h.storage.FetchMail() }}) }
	return h
}}

// New returns a host for one run, whose Settings are to be filled in first. If accepted is not nil, the run is put
// on record at once, and accepted is given its handle.
func New(ctx context.Context, accepted func(*Handle)) *Host {
	h := hosts.Get().(*Host)
	h.ctx = ctx
	h.accepted = accepted
	if accepted != nil {
		h.handle = &Handle{host: h}
	}
	h.storage = inMemory{}
	h.executor.host = h
	return h
}

// Settings returns those of the run.
func (h *Host) Settings() *core.Settings { return &h.run.Settings }

func (h *Host) recycle() {
	if h.handle != nil {
		h.handle.detach()
	}
	if h.shared || h.run.Settings.Debugger != nil {
		return
	}
	if h.storage == storage(&h.recorder) {
		h.recorder = record.Recorder{}
	}
	h.run.Clear()
	h.taken = h.mailbox.take(h.taken)[:0]
	h.ctx, h.handle = nil, nil
	h.interrupted, h.suspending = false, false
	hosts.Put(h)
}

// wait drives a run that has been set up, and returns when it is over.
func (h *Host) wait() (core.Outcome, error) {
	h.over.Add(1)
	stop := func() bool { return true }
	h.cancellable = h.ctx.Done() != nil
	if h.cancellable {
		stop = context.AfterFunc(h.ctx, h.wake)
	}
	h.drive(true)
	h.over.Wait()
	if !stop() {
		h.shared = true
	}
	defer h.recycle()
	if !h.storage.Accepted() {
		return core.Outcome{}, h.storage.Err()
	}
	outcome := h.run.Outcome()
	if failure := outcome.Error; failure != nil && failure.Cause == nil {
		if failure.Kind == trace.KindCancelled || failure.Kind == trace.KindTimeout {
			failure.Cause = h.ctx.Err()
		}
	}
	if err := h.storage.Err(); err != nil {
		outcome.Status = trace.Interrupted
		return outcome, fmt.Errorf("run %d stopped: %w", outcome.Run, err)
	}
	return outcome, nil
}

// post gives the run a message from any goroutine.
func (h *Host) post(letter message) {
	if h.mailbox.post(letter) {
		go h.drive(false)
	}
}

func (h *Host) wake() { h.post(message{}) }

// drive is called by the goroutine that has acquired the run. Caller means that it is the one that waits for the run.
func (h *Host) drive(caller bool) { h.execute(h.work(caller), caller) }

// executeApart is execute for a new goroutine.
func (h *Host) executeApart(x *execution) {
	growBranchStack()
	h.execute(x, false)
}

// execute makes an attempt, and goes on driving the run, and making its attempts, for as long as nobody else does.
func (h *Host) execute(x *execution, caller bool) {
	for x != nil {
		x.make()
		if h.mailbox.acquire() {
			h.executor.finish(x)
		} else if !h.mailbox.post(message{ended: x}) {
			return
		}
		x = h.work(caller)
	}
}

// work moves the run on until it is over or has to wait, and lets go of it. It may return an attempt that it has
// started, for this goroutine to make.
func (h *Host) work(caller bool) *execution {
	run := &h.run
	for {
		h.receive()
		if h.broken() {
			run.Work(core.Never) // Steps in flight still time out.
		} else {
			run.Work(core.Always)
		}
		h.executor.scripts.hurryIf(run.Machine.Forced())
		if h.leave() {
			h.close()
			return nil
		}
		// A retry catches up with its parent first, so that a branch which lost a race there does not start here.
		starting := h.hasToStart() && (!run.Busy() || !run.Machine.Reusing())
		if run.Recording() { // Without events there is nothing to store or to tell.
			h.storage.Sync(starting)
			h.storage.Watch(h.mailArrived)
			h.publish()
		}
		var own *execution
		if starting && !h.broken() && !h.interrupt() {
			own = h.executor.startQueued(!caller || h.safeForCaller())
		}
		if h.mayWait() && h.mailbox.release() {
			return own
		}
		if own != nil {
			go h.executeApart(own)
		}
	}
}

// hasToStart reports whether an attempt waits for this process to start it.
func (h *Host) hasToStart() bool { return h.run.Attempts.Count(core.Queued) > 0 && !h.suspending }

// broken reports whether a failure of the store keeps the run from going on.
func (h *Host) broken() bool { return h.recorder.Err() != nil }

// safeForCaller reports whether nothing can stop the next attempt. If something could, a task that took no notice
// would keep the caller's goroutine past its grace.
func (h *Host) safeForCaller() bool {
	attempts := &h.run.Attempts
	return !h.cancellable && !h.run.Timed() && h.handle == nil && !h.shared && h.run.Program.Services.Journal == nil &&
		attempts.Count(core.Queued)+attempts.Count(core.Running) == 1 && !h.run.Busy()
}

func (h *Host) receive() {
	h.interrupt()
	h.taken = h.mailbox.take(h.taken)
	for _, letter := range h.taken {
		switch {
		case letter.ended != nil:
			h.executor.finish(letter.ended)
		case letter.do != nil:
			letter.do(h)
		}
	}
}

// interrupt passes the end of the caller's context on to the machine, and reports whether it has just done so.
func (h *Host) interrupt() bool {
	if !h.cancellable || h.interrupted || h.ctx.Err() == nil {
		return false
	}
	h.interrupted = true
	if errors.Is(h.ctx.Err(), context.DeadlineExceeded) {
		_ = h.run.Apply(&machine.Input{Type: machine.Overran}) // A run that has ended has not overrun.
	} else {
		h.cancel()
	}
	return true
}

func (h *Host) cancel() {
	h.run.Clock.Pause(false)
	h.suspending = false // Its undos must start.
	h.run.Cancel(wait.Answer{})
	h.storage.SaveSoon(nil)
}

func (h *Host) suspend() {
	h.run.Clock.Pause(false)
	if h.storage.Resumable() {
		h.suspending = true
	} else {
		h.cancel()
	}
}

// publish tells nothing of a run that is not on record, since that may yet be refused.
func (h *Host) publish() {
	if !h.storage.Accepted() && (h.run.Observed() || h.accepted != nil) {
		h.storage.Save(false)
	}
	if h.storage.Accepted() {
		h.announce()
		h.run.Publish()
	}
}

// announce hands out the run's handle, once.
func (h *Host) announce() {
	if accepted := h.accepted; accepted != nil {
		h.accepted = nil
		h.handle.ID = h.run.Header.Run
		accepted(h.handle)
	}
}

func (h *Host) close() {
	h.stopAlarm()
	if watched := h.storage.Close(); watched {
		h.shared = true
	}
	h.executor.close()
	h.publish()
	h.over.Done()
}
