// Command custom is the whole of ruflo, designer and debugger included, with two Go tasks and a middleware of its own.
//
//	go run ./examples/custom run examples/custom/quote.yaml --set qty=3
//	go run ./examples/custom debug examples/custom/quote.yaml
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/ruflo-go/ruflo/cli"
	"github.com/ruflo-go/ruflo/engine"
)

func main() {
	e := engine.New(engine.WithMiddleware(timed))
	e.Register("price", engine.Typed(price), engine.Describe("Look up what an item costs"), engine.Idempotent())
	e.Register("add-tax", addTax, engine.Describe("Add 20% to the total"), engine.Idempotent())
	cli.Main(cli.WithEngine(e))
}

type item struct {
	SKU string `json:"sku"`
	Qty int    `json:"qty"`
}

// price is a typed task: its input is the step's `with`, and its result is the step's output.
func price(_ context.Context, in item) (int, error) {
	cents, listed := map[string]int{"keyboard": 4900, "mouse": 1900}[in.SKU]
	if !listed {
		return 0, engine.Permanent(fmt.Errorf("%q is not in the catalogue", in.SKU))
	}
	return cents * in.Qty, nil
}

// addTax reads and writes the context itself.
func addTax(_ context.Context, call *engine.Call) error {
	total, err := engine.Get[int](call, "total")
	if err != nil {
		return err
	}
	call.Set("total", total+total/5)
	return nil
}

// timed adds a line to the log of every attempt.
func timed(next engine.TaskFunc) engine.TaskFunc {
	return func(ctx context.Context, call *engine.Call) error {
		began := time.Now()
		defer func() { call.Log("attempt %d took %s", call.Attempt(), time.Since(began)) }()
		return next(ctx, call)
	}
}
