package timeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/exports/timeline"
)

func run(t *testing.T, steps string) *trace.Trace {
	t.Helper()
	doc, err := flow.Parse([]byte("steps: " + steps))
	if err != nil {
		t.Fatal(err)
	}
	program, err := engine.New(engine.WithClock(engine.NewSimulatedClock(time.Now()))).Compile(doc)
	if err != nil {
		t.Fatal(err)
	}
	result, _ := program.Run(t.Context(), nil, engine.Traced(), engine.KeepWaiting())
	return result.Trace()
}

func TestLanesWaitingAndTheCriticalPath(t *testing.T) {
	for _, c := range []struct {
		steps, critical string
		lanes           int
		waiting         time.Duration
	}{
		{`[{name: A, log: x}, {name: B, sleep: 1h}, {name: C, log: x, when: "false"}]`, "AB", 1, time.Hour},
		{`[{parallel: [[{name: A, sleep: 1h}, {name: B, sleep: 3h}], {name: C, sleep: 2h}]}, {parallel: [{name: D, sleep: 1h}, {name: E, sleep: 2h}]}]`, "ABE", 2, 6 * time.Hour},
		{`[{join: any, parallel: [{name: A, sleep: 5h}, {name: B, sleep: 1h}, {name: C, sleep: 2h}]}]`, "B", 3, time.Hour},
		{`[{parallel: [{name: A, sleep: 5h}, [{name: B, sleep: 1h}, {name: C, fail: x}]]}]`, "BC", 2, time.Hour},
		{`[{foreach: "[1, 2, 3, 4, 5, 6]", concurrency: 2, do: {name: A, sleep: 1h}}]`, "AAA", 2, 3 * time.Hour},
		{`[{name: A, log: x, undo: {name: B, sleep: 1h}}, {name: C, fail: x, retry: {times: 1, delay: 2h, when: "true"}}]`, "ACB", 1, 3 * time.Hour},
	} {
		ran := run(t, c.steps)
		l, critical := timeline.Of(ran), ""
		for step := range ran.Steps() {
			if l.Critical(step) && step.Role == trace.Plain && step.Def.Name == strings.ToUpper(step.Def.Name) {
				critical += step.Def.Name
			}
			for other := range ran.Steps() {
				crossed := step.Opened < other.Opened && other.Opened < step.Closed && step.Closed < other.Closed
				if crossed && l.Lane(step) == l.Lane(other) {
					t.Errorf("%s: %s and %s cross in one lane", c.steps, step.Path(), other.Path())
				}
			}
		}
		waiting, working := l.Waiting(ran.Root).Round(time.Hour), l.Working(ran.Root).Round(time.Hour)
		if critical != c.critical || l.Lanes != c.lanes || waiting != c.waiting || working != 0 {
			t.Errorf("%s: critical %s, %d lanes, waiting %s, working %s", c.steps, critical, l.Lanes, waiting, working)
		}
	}
}

func TestSpansOfARetriedStep(t *testing.T) {
	ran := run(t, `[{fail: x, retry: {times: 2, delay: 1h, max_delay: 5h, when: "true"}}]`)
	var got []string
	for _, span := range timeline.Spans(ran, ran.Root.Children[0]) {
		got = append(got, fmt.Sprint(span.Attempt, span.Waiting, (span.End-span.Start).Round(time.Hour).Hours()))
	}
	if want := []string{"1 false 0", "0 true 1", "2 false 0", "0 true 2", "3 false 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
