package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Error is why a step failed.
type Error = trace.Error

// Permanent marks an error that no retry can heal.
func Permanent(err error) error { return &Error{Message: err.Error(), Cause: err, Permanent: true} }

// View reads what a step sees: the context, loop variables and lastError.
type View struct {
	view   machine.View
	writes []value.Write
}

// Value returns what is at a path such as order.items[0].sku, without copying it. A missing key is an error that
// wraps [value.ErrMissing].
func (v *View) Value(path string) (value.Value, error) {
	parsed, err := value.ParsePath(path)
	if err != nil {
		return nil, err
	}
	view, root := v.view, parsed.Root()
	var own *value.Draft
	for _, write := range v.writes {
		if write.Path.Root() != root {
			continue
		}
		if own == nil {
			before := value.Empty
			if current, ok := view.Context.Get(root); ok {
				before = before.With(root, current)
			}
			own = new(value.NewDraft(before, 0))
		}
		if err := own.Write(write, nil); err != nil {
			return nil, err
		}
		view.Context = own.Peek()
	}
	return view.Get(parsed)
}

// Get returns a copy of what is at a path: nil, a bool, an int64, a float64, a string, a []any, a map[string]any,
// or a json.Number for a whole number past 64 bits. A missing key is an error.
func (v *View) Get(path string) (any, error) {
	found, err := v.Value(path)
	return value.Native(found), err
}

// Getter is a [*View] or a [*Call].
type Getter interface {
	Value(path string) (value.Value, error)
}

// Get returns what is at a path as a T, by the rules of encoding/json.
func Get[T any](from Getter, path string) (T, error) {
	var typed T
	found, err := from.Value(path)
	if err != nil {
		return typed, err
	}
	if direct, ok := value.Native(found).(T); ok {
		return direct, nil
	}
	if err := value.Decode(found, &typed); err != nil {
		return typed, fmt.Errorf("%s: %w", path, err)
	}
	return typed, nil
}

// Call is one attempt at a step. What it writes takes effect only if the attempt succeeds, and it reads its own
// writes. It is valid until the task returns, and only its Log may be used from several goroutines at once.
type Call struct {
	View

	host    host
	def     *flow.Def
	attempt int
	key     machine.Key
	args    value.Value
	output  value.Value
	// mistake is the first write that could not be made, which fails the attempt.
	mistake error
	first   [1]value.Write
}

// host is what a call needs of its run.
type host interface {
	log(lines string)
	identity() identity
	// place returns the directory that the run started in, and its traceparent.
	place() (dir, traceParent string)
}

// identity names a run in logs.
type identity struct {
	logger  *slog.Logger
	flow    string
	run     int64
	traceID string
}

func (i identity) log() *slog.Logger {
	if i.logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return i.logger.With("flow", i.flow, "run", i.run, "trace_id", i.traceID)
}

// Set writes a copy of v at a path, creating missing parents. A struct goes in by the rules of encoding/json.
func (c *Call) Set(path string, v any) {
	converted, err := value.From(v)
	c.write(path, value.Write{Value: converted}, err)
}

// Unset removes what is at a path.
func (c *Call) Unset(path string) { c.write(path, value.Write{Unset: true}, nil) }

func (c *Call) write(path string, write value.Write, err error) {
	if err == nil {
		write.Path, err = value.ParsePath(path)
	}
	if err != nil {
		c.mistake = errors.Join(c.mistake, fmt.Errorf("cannot write %s: %w", path, err))
		return
	}
	if c.writes == nil {
		c.writes = c.first[:0]
	}
	c.writes = append(c.writes, write)
}

// Output gives the step's output, which `into` stores.
func (c *Call) Output(v any) {
	var err error
	if c.output, err = value.From(v); err != nil {
		c.mistake = errors.Join(c.mistake, fmt.Errorf("the output is not JSON: %w", err))
	}
}

// Args returns a copy of the step's `with`, or of a run or http step's resolved fields.
func (c *Call) Args() map[string]any {
	args, _ := c.args.(*value.Object)
	return args.Map()
}

// Bind decodes the step's `with` into target, or the context if it has none.
func (c *Call) Bind(target any) error {
	source := c.args
	if source == nil {
		whole := c.view.Context.Map()
		for name, v := range c.view.Variables().All() {
			whole[name] = v
		}
		source, _ = value.From(whole) // It came from values, so it converts back.
	}
	return value.Decode(source, target)
}

// Log adds a line to the run's log.
func (c *Call) Log(format string, args ...any) {
	c.host.log(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n") + "\n")
}

// Logger returns the engine's logger with the flow, run, step and trace id. What a task logs there is not masked.
func (c *Call) Logger() *slog.Logger { return c.host.identity().log().With("step", c.Step()) }

// Step returns the step's path.
func (c *Call) Step() string { return c.def.Path(c.view.Indexes()...) }

// Kind is task, run or http.
func (c *Call) Kind() flow.Kind { return c.def.Kind }

// Attempt counts from 1.
func (c *Call) Attempt() int { return c.attempt }

// Key returns stepKey(): an idempotency key that stays the same across the step's retries and resumes.
func (c *Call) Key() string { return c.key.String() }

// RunID returns the run's number, or 0 without a journal.
func (c *Call) RunID() int64 { return c.host.identity().run }

// invoke makes the attempt. A panic is a failure like any other.
func (c *Call) invoke(ctx context.Context, run TaskFunc, result *machine.Result) {
	returned := false
	defer func() {
		if !returned {
			*result = machine.Result{Error: c.panicked(recover())}
		}
	}()
	err := run(ctx, c)
	returned = true
	switch {
	case err != nil:
		*result = machine.Result{Error: taskError(err)}
	case c.mistake != nil:
		*result = machine.Result{Error: taskError(Permanent(c.mistake))}
	default:
		*result = machine.Result{Output: c.output, Writes: c.writes}
	}
}

func (c *Call) panicked(cause any) *Error {
	if cause == nil {
		return &Error{Kind: trace.KindTask, Message: "the task ended its goroutine without returning"}
	}
	c.host.log(string(debug.Stack()))
	return &Error{Kind: trace.KindTask, Message: fmt.Sprintf("the task panicked: %v", cause)}
}

func taskError(err error) *Error {
	failure := Error{Message: err.Error(), Cause: err}
	if typed, ok := errors.AsType[*Error](err); ok && typed != nil {
		if failure = *typed; !errors.Is(typed, err) {
			failure.Message, failure.Cause = err.Error(), err
		}
	}
	if failure.Kind == "" {
		failure.Kind = trace.KindTask
	}
	failure.Code, _ = value.From(failure.Code) // A code that is not JSON is dropped.
	return &failure
}

// Typed makes a task of a function whose input is decoded from the step's `with`, or from the context if it has
// none, and whose result is the step's output.
func Typed[In, Out any](run func(ctx context.Context, in In) (Out, error)) TaskFunc {
	return func(ctx context.Context, call *Call) error {
		var in In
		if err := call.Bind(&in); err != nil {
			return Permanent(fmt.Errorf("the task's input does not fit %T: %w", in, err))
		}
		out, err := run(ctx, in)
		if err == nil {
			call.Output(out)
		}
		return err
	}
}
