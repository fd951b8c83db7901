// Package engine runs flows inside a Go program. It owns the registry of tasks, middleware, listeners, and the one
// runner that headless runs, the debugger, flow tests and the server all use.
//
// Register tasks on an [Engine], compile a document into a [Program], and run that as often as you like, from any
// number of goroutines. With [WithJournal] runs are recorded, and can wait for weeks and survive a crash.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/machine"
)

// Engine holds what flows run with. It is safe for concurrent use.
type Engine struct {
	journal       journal.Journal
	clock         Clock
	logger        *slog.Logger
	loader        flow.Loader
	env           func(name string) (string, bool)
	retry         *Retry
	valuesOnly    bool
	middleware    []Middleware
	runMiddleware []RunMiddleware
	listeners     atomic.Pointer[[]*listener]

	mutex     sync.Mutex
	tasks     map[string]Task
	functions map[string]Func
	// locks are those of runs without a journal; each channel is closed when its lock is freed.
	locks    map[string]chan struct{}
	programs recent[*Program]
	outlines recent[*flow.Outline]
}

// Option configures an [Engine].
type Option func(*Engine)

// New returns an engine. Without options it records nothing and logs nothing.
func New(options ...Option) *Engine {
	e := &Engine{loader: flow.Files, env: os.LookupEnv, tasks: map[string]Task{}, functions: map[string]Func{}}
	return e.configure(options)
}

func (e *Engine) configure(options []Option) *Engine {
	for _, option := range options {
		option(e)
	}
	return e
}

// With returns a copy of the engine, with the tasks and listeners that it has now, and further options: the same
// tasks for another tenant's journal, say.
func (e *Engine) With(options ...Option) *Engine {
	e.mutex.Lock()
	other := &Engine{
		journal: e.journal, clock: e.clock, logger: e.logger, loader: e.loader, env: e.env, retry: e.retry, valuesOnly: e.valuesOnly,
		middleware: slices.Clip(e.middleware), runMiddleware: slices.Clip(e.runMiddleware),
		tasks: maps.Clone(e.tasks), functions: maps.Clone(e.functions),
	}
	e.mutex.Unlock()
	other.listeners.Store(e.listeners.Load())
	return other.configure(options)
}

// WithJournal records every run; nil records none.
func WithJournal(j journal.Journal) Option { return func(e *Engine) { e.journal = j } }

// WithClock replaces the wall clock.
func WithClock(clock Clock) Option { return func(e *Engine) { e.clock = clock } }

// WithLogger logs runs and steps, with the attributes flow, run, step and trace_id. Secrets are masked.
func WithLogger(logger *slog.Logger) Option { return func(e *Engine) { e.logger = logger } }

// WithLoader says how subflows are found. The default finds only files.
func WithLoader(loader flow.Loader) Option { return func(e *Engine) { e.loader = loader } }

// WithEnv replaces the environment that env() and secret() read.
func WithEnv(lookup func(name string) (string, bool)) Option {
	return func(e *Engine) { e.env = lookup }
}

// WithRetry replaces the retry of every task, run and http step, whatever the flow says.
func WithRetry(retry Retry) Option { return func(e *Engine) { e.retry = &retry } }

// WithMiddleware wraps every attempt at a task, run or http step. The first given is the outermost.
func WithMiddleware(middleware ...Middleware) Option {
	return func(e *Engine) { e.middleware = append(e.middleware, middleware...) }
}

// WithRunMiddleware wraps every run. The first given is the outermost. What it sets up cannot be restored, so such a
// run never parks and cannot be resumed.
func WithRunMiddleware(middleware ...RunMiddleware) Option {
	return func(e *Engine) { e.runMiddleware = append(e.runMiddleware, middleware...) }
}

// WithValuesOnly leaves a result's Context and Output nil, unless there is run middleware to read them. It spares a
// caller who needs only [Result.Value] their copying into Go's own types, which for a huge value is many times its size.
func WithValuesOnly() Option { return func(e *Engine) { e.valuesOnly = true } }

// WithListener is [Engine.Listen] for a listener that stays.
func WithListener(listen func(Event), types ...EventType) Option {
	return func(e *Engine) { e.Listen(listen, types...) }
}

// Retry is the `retry` of a step. A zero Delay, MaxDelay or Backoff means the language's default.
type Retry = machine.Retry

// TaskFunc is a task. It should return soon after ctx ends; [context.Cause] says why it did.
// To choose the kind, code or status of its failure it returns a [*Error].
type TaskFunc func(ctx context.Context, call *Call) error

// Middleware wraps an attempt. It never runs for a mocked or replayed one.
type Middleware func(next TaskFunc) TaskFunc

// RunFunc carries out a whole run.
type RunFunc func(ctx context.Context, program *Program) (*Result, error)

// RunMiddleware wraps a run, undos included.
type RunMiddleware func(next RunFunc) RunFunc

// Func is a Go function that an expression calls as go("name"). Its result is recorded, so it is never called again
// in a replay. It runs on the run's own goroutine and should be quick.
type Func func(ctx context.Context, view *View) (any, error)

// Task is a registered task.
type Task struct {
	Name, Description string

	run    TaskFunc
	policy machine.TaskPolicy
}

// TaskOption gives a task a default, which a step's own key overrides.
type TaskOption func(*Task)

// Describe gives the line of help that the designer shows.
func Describe(description string) TaskOption { return func(t *Task) { t.Description = description } }

// DefaultTimeout limits each attempt.
func DefaultTimeout(timeout time.Duration) TaskOption {
	return func(t *Task) { t.policy.Timeout = timeout }
}

// DefaultRetry retries a failed attempt.
func DefaultRetry(retry Retry) TaskOption { return func(t *Task) { t.policy.Retry = &retry } }

// Idempotent says that running the task twice is harmless.
func Idempotent() TaskOption { return func(t *Task) { t.policy.Idempotent = true } }

// Register makes a task available to the flows compiled from now on, in place of any other of that name.
func (e *Engine) Register(name string, run TaskFunc, options ...TaskOption) {
	task := Task{Name: name, run: run}
	for _, option := range options {
		option(&task)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.tasks[name], e.programs = task, nil
}

// RegisterFunc is Register for a function that expressions call.
func (e *Engine) RegisterFunc(name string, function Func) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.functions[name], e.programs = function, nil
}

// Tasks returns the registered tasks, by name.
func (e *Engine) Tasks() []Task {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.SortedFunc(maps.Values(e.tasks), func(a, b Task) int { return cmp.Compare(a.Name, b.Name) })
}

// Check links a flow to its subflows and returns every problem, warnings included.
func (e *Engine) Check(doc *flow.Doc) (*flow.Bundle, flow.Problems) {
	names := []string{}
	for _, task := range e.Tasks() {
		names = append(names, task.Name)
	}
	bundle := flow.Link(doc, e.loader)
	return bundle, bundle.Check(names)
}

// Loader returns what finds subflows.
func (e *Engine) Loader() flow.Loader { return e.loader }

// Now returns the time on the engine's clock.
func (e *Engine) Now() time.Time {
	if e.clock != nil {
		return e.clock.Now()
	}
	return time.Now()
}

// recent remembers what was made from the plans used lately. The engine's mutex guards it.
type recent[T any] map[journal.PlanID]T

// fetch returns what the cache has for a plan, or makes it from the plan's data.
func fetch[T any](e *Engine, cache *recent[T], id journal.PlanID, build func(data []byte) (T, error)) (T, error) {
	return remember(e, cache, id, func() (made T, err error) {
		data, err := e.journal.Plan(id)
		if err != nil {
			return made, err
		}
		return build(data)
	})
}

func remember[T any](e *Engine, cache *recent[T], id journal.PlanID, build func() (T, error)) (T, error) {
	const most = 256
	e.mutex.Lock()
	found, ok := (*cache)[id]
	e.mutex.Unlock()
	if ok {
		return found, nil
	}
	found, err := build()
	if err != nil {
		return found, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if *cache == nil || len(*cache) >= most {
		*cache = recent[T]{}
	}
	(*cache)[id] = found
	return found, nil
}
