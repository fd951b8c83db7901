package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Tried is what a task did when tried alone.
type Tried struct {
	// Context is the one given, with the task's writes if it succeeded.
	Context map[string]any
	Output  any
	Log     []string
}

// TryTask makes one attempt at a task with no flow around it, for a unit test. The context and `with` are maps or
// structs, or nil. The error is the task's.
func TryTask(ctx context.Context, task TaskFunc, context, with any) (Tried, error) {
	before, contextErr := toObject(context)
	args, withErr := value.From(with)
	if err := errors.Join(contextErr, withErr); err != nil {
		return Tried{}, err
	}
	bench := &bench{}
	only := &attempt{view: machine.View{Context: before}, host: bench, def: &flow.Def{Name: "task", Kind: flow.Task}, number: 1, args: args}
	var result machine.Result
	only.invoke(ctx, task, &Call{}, &result)
	tried := Tried{Context: before.Map(), Output: value.Native(result.Output), Log: bench.lines}
	if result.Error != nil {
		return tried, result.Error
	}
	after := value.NewDraft(before, 0)
	for _, write := range result.Writes {
		if err := after.Write(write, nil); err != nil {
			return tried, err
		}
	}
	tried.Context = after.Peek().Map()
	return tried, nil
}

// toObject converts an input, which nil leaves empty.
func toObject(input any) (*value.Object, error) {
	converted, err := value.From(input)
	if err != nil {
		return nil, fmt.Errorf("the input is not JSON: %w", err)
	}
	if converted == nil {
		return value.Empty, nil
	}
	object, ok := converted.(*value.Object)
	if !ok {
		return nil, fmt.Errorf("the input must be an object, not a value of type %s", value.TypeName(converted))
	}
	return object, value.Check(object)
}

// bench stands in for a run.
type bench struct {
	mutex sync.Mutex
	lines []string
}

func (b *bench) log(lines string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.lines = append(b.lines, strings.Split(strings.TrimSuffix(lines, "\n"), "\n")...)
}

func (*bench) identity() identity      { return identity{} }
func (*bench) place() (string, string) { return "", "" }
