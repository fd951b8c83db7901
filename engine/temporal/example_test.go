package temporal_test

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/worker"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/temporal"
	"github.com/ruflo-go/ruflo/store"
)

// A program is usually a worker or a client; this one is both. Here, must panics at an error.
func Example() {
	connection := must(client.Dial(envconfig.MustLoadDefaultClientOptions()))
	defer connection.Close()
	options := temporal.Options{Sealer: must(store.Open(store.DefaultPath())).Namespace("")}

	e := engine.New()
	e.Register("greet", func(_ context.Context, call *engine.Call) error {
		name, err := engine.Get[string](call, "name")
		call.Set("greeting", "hello, "+name)
		return err
	})
	w := must(temporal.NewWorker(connection, e, options, worker.Options{}))
	if err := w.Start(); err != nil {
		panic(err)
	}
	defer w.Stop()

	program := must(e.Compile(must(flow.Parse([]byte(`steps: {task: greet}`)))))
	flows := must(temporal.NewClient(connection, e, options))
	result := must(flows.Run(context.Background(), program, map[string]any{"name": "world"}))
	fmt.Println(result.Context["greeting"])
}
