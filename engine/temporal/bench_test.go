package temporal_test

import (
	"context"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/ruflo-go/ruflo/engine"
)

func handWritten(ctx workflow.Context, n int64) (int64, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for range 3 {
		if err := workflow.ExecuteActivity(ctx, "add", n).Get(ctx, &n); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// BenchmarkThreeActivities takes turns between a flow of three tasks and a workflow written by hand, each from its
// start until the caller has the result, and reports both times and their ratio.
func BenchmarkThreeActivities(b *testing.B) {
	r := newRig(b)
	r.ctx = b.Context()
	r.engine.Register("add", func(_ context.Context, call *engine.Call) error {
		n, err := engine.Get[int64](call, "n")
		call.Set("n", n+1)
		return err
	})
	r.work()
	flows, program, queue := r.client(), r.compile(`steps: [{task: add}, {task: add}, {task: add}]`), r.options.TaskQueue+"-by-hand"
	w := worker.New(r.temporal, queue, worker.Options{})
	w.RegisterWorkflow(handWritten)
	w.RegisterActivityWithOptions(func(_ context.Context, n int64) (int64, error) { return n + 1, nil }, activity.RegisterOptions{Name: "add"})
	r.check(w.Start())
	defer w.Stop()
	sides := [2]func() (n int64){
		func() (n int64) {
			n, _ = must(flows.Run(r.ctx, program, map[string]any{"n": 0})).Context["n"].(int64)
			return n
		},
		func() (n int64) {
			r.check(must(r.temporal.ExecuteWorkflow(r.ctx, client.StartWorkflowOptions{TaskQueue: queue}, handWritten, n)).Get(r.ctx, &n))
			return n
		},
	}
	var took [2]time.Duration
	round := func() {
		for i, side := range sides {
			began := time.Now()
			if n := side(); n != 3 {
				b.Fatalf("side %d counted to %d", i, n)
			}
			took[i] += time.Since(began)
		}
	}
	round()
	clear(took[:])
	for b.Loop() {
		round()
	}
	b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ruflo-ms")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "by-hand-ms")
	b.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
}
