package stats_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/exports/stats"
)

func TestCountsRunsAndSteps(t *testing.T) {
	doc, _ := flow.Parse([]byte(`
name: order
steps:
  - {name: fetch, task: absent}
  - name: each
    foreach: "[0, 1]"
    do: {name: check, fail: "line\nbreak", when: n == item, retry: {times: 1, delay: 1ms, when: "true"}}`))
	program, err := engine.New().Compile(doc)
	if err != nil {
		t.Fatal(err)
	}
	var c stats.Collector
	for n := range 8 {
		result, _ := program.Run(t.Context(), map[string]any{"n": n}, engine.Traced(), engine.Mock("fetch", 1))
		c.Add(result.Trace())
	}
	text, _ := json.Marshal(c.Flows())
	for _, want := range []string{
		`{"flow":"order","count":8,"succeeded":6,"failed":2,"cancelled":0,"unfinished":0,"skipped":0,"success_rate":0.75,"retries":2,`,
		`"errors":[{"step":"check","kind":"fail","message":"line break","count":2,"run":0}]`,
		`{"path":"fetch","kind":"task","depth":0,"count":0,`,
		`{"path":"check","kind":"fail","depth":1,"count":2,"succeeded":0,"failed":2,"cancelled":0,"unfinished":0,"skipped":13,"success_rate":0,"retries":2,`,
		`"message":"line break","count":4,`,
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s is missing from %s", want, text)
		}
	}
}

func failedRun(t *testing.T, took time.Duration, message string) *trace.Trace {
	run := trace.New(trace.Header{}, &flow.Outline{Defs: []*flow.Def{{Kind: flow.Whole}}})
	ended := trace.Event{Type: trace.Ended, Status: trace.Failed, At: took, Data: &trace.Data{Error: &trace.Error{Message: message}}}
	if run.Apply(trace.Event{Parent: -1}) != nil || run.Apply(ended) != nil {
		t.Fatal("the events do not fit")
	}
	return run
}

func TestPercentilesAndCommonErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 20, 20000} {
		var c stats.Collector
		var times []time.Duration
		for i := range count {
			message := "common"
			if i%10 != 0 {
				message = fmt.Sprint("rare ", i)
			}
			times = append(times, time.Duration(random.Int64N(1<<random.IntN(50))))
			c.Add(failedRun(t, times[i], message))
		}
		slices.Sort(times)
		s := c.Flows()[0]
		for percent, got := range map[int]stats.Millis{50: s.P50, 95: s.P95, 99: s.P99, 100: s.Max} {
			if exact := times[(count*percent+99)/100-1]; got.Duration() < exact || got.Duration() > exact+exact/100 {
				t.Errorf("of %d, p%d is %s, not %s", count, percent, got, exact)
			}
		}
		counted := 0
		for _, bucket := range s.Histogram {
			counted += bucket.Count
		}
		if counted != count || len([]rune(s.Sparkline)) != len(s.Histogram) || s.Min.Duration() != times[0] {
			t.Errorf("of %d, the histogram is %v", count, s.Histogram)
		}
		if top := s.Errors[0]; top.Message != "common" || top.Count != (count+9)/10 || len(s.Errors) > stats.MaxErrors {
			t.Errorf("of %d, the errors are %v", count, s.Errors)
		}
	}
}

func TestSparklineShowsEveryCount(t *testing.T) {
	if got := stats.Sparkline([]int{0, 1, 500, 1000}); got != "▁▂▅█" {
		t.Errorf("got %s", got)
	}
}
