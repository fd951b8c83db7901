package machine_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Each shape gives the branches that branch i of n needs.
var shapes = map[string]func(i, n int) []int{
	"chain":  func(i, _ int) []int { return []int{i - 1} },
	"ladder": func(i, _ int) []int { return []int{i/2*2 - 1, i/2*2 - 2} },
	"reach":  func(i, _ int) []int { return []int{i/2 - 1, i - 1} },
	"tree":   func(i, _ int) []int { return []int{(i+1)/2 - 1} },
	// Two hubs each gather half of the first half, and all of the second half needs both.
	"hubs": func(i, n int) (needs []int) {
		if i > n/2+1 {
			return []int{n / 2, n/2 + 1}
		}
		for other := i - n/2; i >= n/2 && other < n/2; other += 2 {
			needs = append(needs, other)
		}
		return needs
	},
}

// graphCost returns the bytes allocated to check and run a graph, and to look at each step's context. Every branch
// writes a key of its own, from those of the branches that it needs.
func graphCost(t *testing.T, shape func(i, n int) []int, n int) float64 {
	var text strings.Builder
	text.WriteString("inputs: {}\nsteps:\n- parallel:\n")
	for i := range n {
		var names []string
		for _, needed := range shape(i, n) {
			if needed >= 0 {
				names = append(names, "b"+strconv.Itoa(needed))
			}
		}
		read := strings.Join(names[:min(len(names), 2)], ", ")
		fmt.Fprintf(&text, "  - {name: b%d, needs: [%s], set: {b%[1]d: '${{ len([%[3]s]) }}'}}\n", i, strings.Join(names, ", "), read)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	d := newDriver(t, []byte(text.String()))
	d.settle()
	for step := range d.trace.Steps() {
		if step.Def.Kind == flow.Set {
			context := d.trace.Before(step)
			for _, needed := range step.Def.Arm.Needs {
				if _, seen := context.Get("b" + strconv.Itoa(needed)); !seen {
					t.Fatalf("in the trace, %s does not see the write of b%d", step.Path(), needed)
				}
			}
		}
	}
	runtime.ReadMemStats(&after)
	if ending, _ := d.machine.Ending(); ending.Status != trace.Success || d.trace.Context().Len() != n {
		t.Fatalf("the run is %s (%v), with %d of %d keys", ending.Status, ending.Error, d.trace.Context().Len(), n)
	}
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestAGraphCostsAsMuchAsItHasBranches(t *testing.T) {
	for name, shape := range shapes {
		small, large := graphCost(t, shape, 300), graphCost(t, shape, 3000)
		if large > 15*small {
			t.Errorf("%s: ten times the branches allocate %.1f times the memory", name, large/small)
		}
	}
}

func TestEveryKindOfWriteReachesTheEndOfAGraph(t *testing.T) {
	d := newDriver(t, []byte(`steps:
  - set: {list: [1, 2, 3], order: {id: 7, draft: true}, old: 1}
  - parallel:
      - {name: item, set: {"list[1]": 20}}
      - {name: afterItem, needs: item, set: {a: 1}}
      - {name: removal, steps: [{unset: [old, order.draft]}, {set: {order.paid: true}}]}
      - {name: afterRemoval, needs: removal, set: {b: 1}}
      - {name: join, needs: [afterItem, afterRemoval], set: {seen: "${{ [list, order] }}"}}
`))
	d.settle()
	const want = `{"a":1,"b":1,"list":[1,20,3],"order":{"id":7,"paid":true},"seen":[[1,20,3],{"id":7,"paid":true}]}`
	if got := value.JSON(d.machine.Context()); got != want {
		t.Errorf("the context is %s", got)
	}
}
