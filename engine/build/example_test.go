package build_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/build"
)

func Example() {
	say := func(line string) engine.TaskFunc {
		return func(context.Context, *engine.Call) error {
			fmt.Println(line)
			return nil
		}
	}
	order := build.New("order").
		Input("items", build.Input{Type: "array"}).
		Steps(
			build.Set("total", build.Expr("sum(items, .price)")),
			build.Do("reserve", say("reserved")).Undo(build.Do("release", say("released"))),
			build.Do("charge", func(context.Context, *engine.Call) error {
				return errors.New("the card was declined")
			}).When(build.Expr("total > 0")),
		)
	program, err := order.Compile(engine.New())
	if err != nil {
		log.Fatal(err)
	}
	result, _ := program.Run(context.Background(), map[string]any{"items": []any{map[string]any{"price": 12}}})
	fmt.Println(result.Status, result.Error)
	// Output:
	// reserved
	// released
	// failed charge: the card was declined
}

func ExampleFunc() {
	large := build.Func("large", func(_ context.Context, view *engine.View) (bool, error) {
		total, err := engine.Get[int](view, "total")
		return total > 1000, err
	})
	program, err := build.New("discount").
		Steps(build.If(large, build.Set("total", build.Expr("total * 0.9")))).
		Result(build.Expr("total")).
		Compile(engine.New())
	if err != nil {
		log.Fatal(err)
	}
	for _, total := range []int{200, 2000} {
		result, _ := program.Run(context.Background(), map[string]any{"total": total})
		fmt.Println(result.Output)
	}
	// Output:
	// 200
	// 1800
}

func ExampleRoute() {
	carrier := build.Func("carrier", func(_ context.Context, view *engine.View) (string, error) {
		if kilos, err := engine.Get[float64](view, "kilos"); err != nil || kilos > 30 {
			return "freight", err
		}
		return "post", nil
	})
	program, err := build.New("ship").Steps(
		build.Route("carrier", carrier, map[string][]build.Step{
			"post":    {build.Set("days", 2)},
			"freight": {build.Set("days", 5)},
		}),
	).Compile(engine.New())
	if err != nil {
		log.Fatal(err)
	}
	result, _ := program.Run(context.Background(), map[string]any{"kilos": 80})
	fmt.Println(result.Context)
	// Output: map[carrier:freight days:5 kilos:80]
}

func ExampleFlow_Doc() {
	doc, err := build.New("ping").Steps(
		build.Foreach(build.Expr("hosts"),
			build.Run("ping", "ping -c 1 ${{ host }}").Retry(2),
		).As("host").Concurrency(8),
	).Doc()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(doc.Text))
	// Output:
	// name: ping
	// steps:
	//   - foreach: hosts
	//     do:
	//       - name: ping
	//         run: ping -c 1 ${{ host }}
	//         retry:
	//           times: 2
	//     as: host
	//     concurrency: 8
}
