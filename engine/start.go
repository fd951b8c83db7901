package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ruflo-go/ruflo/engine/expr"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// InputError means that a run was refused for its input.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// start begins a new run and drives it.
func (r *runner) start(input any) (*Result, error) {
	free, err := r.begin(input)
	if repeated, ok := errors.AsType[*journal.RepeatedError](err); ok && !r.refuseRepeat {
		return r.follow(repeated.Run)
	}
	if err != nil {
		return refused(), err
	}
	if free != nil {
		defer free()
	}
	return r.drive()
}

// begin does all that can refuse a run. Without a journal, free gives up the run's lock.
func (r *runner) begin(input any) (free func(), err error) {
	origin, err := r.admit(input)
	if err != nil {
		return nil, err
	}
	if r.recording || r.timed {
		r.clock.start(r.engine)
	}
	if r.traced {
		r.machine.Events = make([]trace.Event, 0, min(2*len(r.plan.Steps), 1<<12))
	}
	if len(r.envNames) > 0 {
		r.learnEnv()
	}
	r.machine.Start(r.plan, r, origin, r.input, r.recording)
	if r.stamped = len(r.machine.Events); r.inline {
		r.machine.Performer = r
	}
	lock, err := r.lockKey()
	if err == nil && r.engine.journal != nil {
		err = r.startRecording(origin, lock)
	}
	if err == nil {
		err = r.applySettings()
	}
	if err == nil && r.incomplete {
		err = r.lacking(false, nil)
	}
	if err != nil {
		return nil, err
	}
	return r.claimStart(lock)
}

// admit settles what a new run starts from: its input, its directory and its seed.
func (r *runner) admit(input any) (origin machine.Origin, err error) {
	if r.input, err = toObject(input); err == nil {
		r.input, err = r.plan.Bundle.Root.Admit(r.input, false)
	}
	if err != nil {
		return origin, &InputError{err}
	}
	if r.dir = r.settings.dir; r.dir == "" && r.usesDir {
		if r.dir, err = os.Getwd(); err != nil {
			return origin, fmt.Errorf("the working directory cannot be found: %w", err)
		}
	}
	r.seed = machine.Seed{rand.Uint64(), rand.Uint64()}
	return machine.Origin{Seed: r.seed, Timeout: r.timeout}, nil
}

// applySettings hands the machine what the options ask of it.
func (r *runner) applySettings() error {
	for _, mock := range r.mocks {
		if err := r.mock(mock); err != nil {
			return err
		}
	}
	if r.debugger != nil || r.director != nil {
		r.give(&machine.Input{Type: machine.Stepwise})
	}
	return nil
}

func (r *runner) mock(mock pathMock) error {
	input, err := mock.input(r.plan.Outline)
	if err != nil {
		return err
	}
	return r.apply(input)
}

// lockKey evaluates the flow's lock. A secret in it is replaced by a digest, which keeps different keys apart.
func (r *runner) lockKey() (string, error) {
	template := r.plan.Bundle.Root.Lock
	if template == nil {
		return "", nil
	}
	secrets := r.secrecy().masker(r.input)
	key, err := template.Eval(expr.Over(func(function, name string) (value.Value, error) {
		if function != "env" && function != "secret" {
			return nil, fmt.Errorf("%s() would make a lock that no other run has", function)
		}
		drawn, err := r.draw(function, name, nil)
		learnDraw(secrets, &trace.Draw{Function: function, Argument: name, Value: drawn})
		return drawn, err
	}, r.input))
	if err != nil {
		return "", &InputError{errors.New("in the flow's lock: " + secrets.Text(err.Error()))}
	}
	text := value.Text(key)
	if masked := secrets.Text(text); masked != text {
		return fmt.Sprintf("%s#%.8x", masked, sha256.Sum256([]byte(text))), nil
	}
	return text, nil
}

// poll is how often a run asks again about another run that it waits for.
const poll = 50 * time.Millisecond

// claimStart takes the lock and the request id, and puts the run on record early if it needs its number.
func (r *runner) claimStart(lock string) (free func(), err error) {
	if r.recorder == nil {
		if r.requestID != "" {
			return nil, errors.New("a request id needs a journal to remember it")
		}
		if lock != "" {
			free, err = r.lockInProcess(lock)
		}
		if err == nil && r.director == nil {
			r.handle.markAccepted(0)
		}
		return free, err
	}
	for r.director == nil && (lock != "" || r.requestID != "" || r.usesRunID) {
		r.commit(false)
		if _, locked := errors.AsType[*journal.LockedError](r.broken); !locked || !r.stay {
			return nil, r.broken
		}
		if r.broken = r.await(nil); r.broken != nil {
			return nil, r.broken
		}
		r.clock.start(r.engine)
	}
	return nil, nil
}

func (r *runner) lockInProcess(lock string) (free func(), err error) {
	e := r.engine
	for {
		e.mutex.Lock()
		freed, held := e.locks[lock]
		if !held {
			if freed = make(chan struct{}); e.locks == nil {
				e.locks = map[string]chan struct{}{}
			}
			e.locks[lock] = freed
		}
		e.mutex.Unlock()
		if !held {
			r.clock.start(e)
			return func() {
				e.mutex.Lock()
				defer e.mutex.Unlock()
				delete(e.locks, lock)
				close(freed)
			}, nil
		}
		if !r.stay {
			return nil, &journal.LockedError{Lock: lock}
		}
		if err := r.await(freed); err != nil {
			return nil, err
		}
	}
}

// await waits for a channel, or for the time between two polls if it is nil.
func (r *runner) await(ready <-chan struct{}) error {
	var tick <-chan time.Time
	if ready == nil {
		tick = time.After(poll)
	}
	select {
	case <-ready:
	case <-tick:
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
	return nil
}

// follow waits for the run that a request id started, and gives its result as this one's.
func (r *runner) follow(id int64) (*Result, error) {
	for {
		run, err := r.engine.journal.Run(id)
		switch {
		case err != nil:
			return refused(), err
		case run.Flow != r.Name():
			return refused(), &InputError{fmt.Errorf("the request id %q started run %d, of the flow %s", r.requestID, id, run.Flow)}
		case run.Status == trace.Interrupted:
			return refused(), &RepeatedError{r.requestID, id}
		}
		r.handle.markAccepted(id)
		if run.Status.Finished() || run.Status == trace.Waiting && !r.stay {
			return r.engine.recordedResult(run, r.traced)
		}
		if err := r.await(nil); err != nil {
			return &Result{Run: id, Status: Interrupted, Repeated: true}, err
		}
	}
}

// RepeatedError means that a request id belongs to a run that was interrupted, and so has no outcome to give.
type RepeatedError struct {
	RequestID string
	Run       int64
}

func (e *RepeatedError) Error() string {
	return fmt.Sprintf("the request id %q started run %d, which was interrupted; resume that run", e.RequestID, e.Run)
}
