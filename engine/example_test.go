package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
)

func mustCompile(e *engine.Engine, text string) *engine.Program {
	doc, err := flow.Parse([]byte(text))
	if err != nil {
		log.Fatal(err)
	}
	program, err := e.Compile(doc)
	if err != nil {
		log.Fatal(err)
	}
	return program
}

func Example() {
	e := engine.New()
	e.Register("charge", func(_ context.Context, call *engine.Call) error {
		total, err := call.Get("order.total")
		if err != nil {
			return err
		}
		call.Set("charged", total)
		return nil
	})
	doc, err := flow.Parse([]byte(`steps: [{task: charge, when: order.total > 0}]`))
	if err != nil {
		log.Fatal(err)
	}
	program, err := e.Compile(doc)
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Run(context.Background(), map[string]any{"order": map[string]any{"total": 90}})
	fmt.Println(result.Status, result.Context["charged"], err)
	// Output: success 90 <nil>
}

func ExampleTyped() {
	type line struct{ Price, Quantity int }
	e := engine.New()
	e.Register("price", engine.Typed(func(_ context.Context, in line) (int, error) { return in.Price * in.Quantity, nil }))
	program := mustCompile(e, `
steps:
  - {task: price, with: {price: 7, quantity: 6}, into: total}
result: ${{ total }}`)
	result, _ := program.Run(context.Background(), nil)
	fmt.Println(result.Output)
	// Output: 42
}

func ExampleWithMiddleware() {
	layer := func(name string) engine.Middleware {
		return func(next engine.TaskFunc) engine.TaskFunc {
			return func(ctx context.Context, call *engine.Call) error {
				fmt.Println(name, "before", call.Step())
				defer fmt.Println(name, "after")
				return next(ctx, call)
			}
		}
	}
	e := engine.New(engine.WithMiddleware(layer("outer"), layer("inner")))
	e.Register("ship", func(context.Context, *engine.Call) error { return nil })
	_, _ = mustCompile(e, `steps: [{task: ship}]`).Run(context.Background(), nil)
	// Output:
	// outer before ship
	// inner before ship
	// inner after
	// outer after
}

func ExampleWithRunMiddleware() {
	type transactionKey struct{}
	transaction := func(next engine.RunFunc) engine.RunFunc {
		return func(ctx context.Context, program *engine.Program) (*engine.Result, error) {
			result, err := next(context.WithValue(ctx, transactionKey{}, "tx-1"), program)
			if err != nil {
				fmt.Println("roll back")
			} else {
				fmt.Println("commit")
			}
			return result, err
		}
	}
	e := engine.New(engine.WithRunMiddleware(transaction))
	e.Register("insert", func(ctx context.Context, _ *engine.Call) error {
		fmt.Println("insert in", ctx.Value(transactionKey{}))
		return errors.New("the row exists")
	})
	_, err := mustCompile(e, `steps: [{task: insert}]`).Run(context.Background(), nil)
	fmt.Println(err)
	// Output:
	// insert in tx-1
	// roll back
	// insert: the row exists
}

func ExampleEngine_Listen() {
	e := engine.New()
	remove := e.Listen(func(event engine.Event) { fmt.Println(event.Type, event.Step) }, engine.StepCompleted, engine.StepSkipped)
	defer remove()
	_, _ = mustCompile(e, `
steps:
  - {name: price, set: {total: 5}}
  - {name: discount, set: {total: 4}, when: total > 100}`).Run(context.Background(), nil)
	// Output:
	// step completed price
	// step skipped discount
}

func ExampleResult_Trace() {
	program := mustCompile(engine.New(), `steps: [{name: double, set: {n: "${{ n * 2 }}"}}]`)
	result, _ := program.Run(context.Background(), map[string]any{"n": 21}, engine.Traced())
	for _, step := range result.Trace().Root.Children {
		change := step.Changes[0]
		fmt.Println(step.Path(), step.Status, change.Path, change.Old, "->", change.New)
	}
	// Output: double success n 21 -> 42
}

func ExampleTryTask() {
	greet := func(_ context.Context, call *engine.Call) error {
		name, err := engine.Get[string](call, "user.name")
		call.Set("greeting", "Hello, "+name)
		return err
	}
	tried, err := engine.TryTask(context.Background(), greet, map[string]any{"user": map[string]any{"name": "world"}}, nil)
	fmt.Println(tried.Context["greeting"], err)
	// Output: Hello, world <nil>
}
