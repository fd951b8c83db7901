package exports_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/exports"
)

// randomSteps writes a list of steps. The checker may refuse it.
func randomSteps(t *rapid.T, depth int) string {
	forms := []string{
		"log: a line", "set: {KEY: [1]}", "set: {KEY.5: x}", "unset: [k1]", "sleep: 1s", "task: flaky", "fail: oops", "halt: enough",
		"steps: LIST", "if: 'true', then: LIST", "if: 'false', then: LIST, else: LIST", "switch: [{when: 'false', then: LIST}], else: LIST",
		"parallel: [LIST, LIST, LIST]", "parallel: [LIST, LIST], join: any", "foreach: '[1, 2]', do: LIST",
		"foreach: '[1, 2, 3]', concurrency: 2, tolerate: 1, do: LIST", "try: LIST, catch: LIST", "try: LIST, finally: LIST",
	}
	extras := []string{"", "", "", ", when: 'false'", ", retry: {times: 1, when: 'true'}", ", timeout: 1500ms", ", undo: LIST"}
	if depth == 0 {
		forms, extras = forms[:8], extras[:6]
	}
	var steps []string
	for range rapid.IntRange(0, 3).Draw(t, "steps") {
		step := forms[rapid.Uint().Draw(t, "form")%uint(len(forms))] + rapid.SampledFrom(extras).Draw(t, "extra")
		step = strings.ReplaceAll(step, "KEY", fmt.Sprint("k", rapid.IntRange(0, 5).Draw(t, "key")))
		for strings.Contains(step, "LIST") {
			step = strings.Replace(step, "LIST", randomSteps(t, depth-1), 1)
		}
		steps = append(steps, "{"+step+"}")
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

func TestRandomRuns(t *testing.T) {
	flows, ran := rapid.Custom(func(t *rapid.T) string { return "steps: " + randomSteps(t, 3) }), 0
	for seed := range 300 {
		text := flows.Example(seed)
		doc, _ := flow.ParseFile("random.yaml", []byte(text))
		if _, err := compile(doc); err != nil {
			continue
		}
		ran++
		if !t.Run(strconv.Itoa(seed), func(t *testing.T) {
			random := run(t, doc, nil)
			checkDiffs(t, random)
			checkRebuilt(t, random, string(exportRun(t, exports.JSON, random)))
			checkCardsAreApart(t, random)
			readTraceEvents(t, exportRun(t, exports.Trace, random))
			passes := strings.Contains(string(exportRun(t, exports.JUnit, random)), `failures="0"`)
			if passes != (random.Status.Good() && random.UndoErrors() == nil) {
				t.Errorf("the run is %s, and JUnit passing is %t", random.Status, passes)
			}
		}) {
			t.Fatal(text)
		}
	}
	if ran < 100 {
		t.Errorf("only %d flows passed the checker", ran)
	}
}

func checkCardsAreApart(t *testing.T, run *trace.Trace) {
	var dot []byte
	keep := func(ctx context.Context, graph []byte) ([]byte, error) {
		dot = graph
		return blankRenderer(ctx, graph)
	}
	must(0, exports.WriteRun(t.Context(), io.Discard, exports.SVG, run, exports.Options{Render: keep}))
	cards := regexp.MustCompile(`(?m)^ *(s\d+) \[.* width=(\S+) height=(\S+) .* pos="(\S+),(\S+)"`).FindAllStringSubmatch(string(dot), -1)
	if len(cards) != len(run.Outline.Defs) {
		t.Fatalf("%d of %d steps are drawn", len(cards), len(run.Outline.Defs))
	}
	number := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	for i, a := range cards {
		for _, b := range cards[:i] {
			overlap := func(size, centre int) bool {
				return math.Abs(number(a[centre])-number(b[centre])) < (number(a[size])+number(b[size]))*72/2
			}
			if overlap(2, 4) && overlap(3, 5) {
				t.Errorf("%s and %s overlap", a[1], b[1])
			}
		}
	}
}
