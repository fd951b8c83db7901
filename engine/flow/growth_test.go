package flow_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/engine/flow"
)

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

const chain = "- set:\n    k%[2]d: ${{ k%[1]d + 1 }}\n"

// shapes are flows of about n steps, each hard on one part of the checker.
var shapes = map[string]func(n int) string{
	"chain":       func(n int) string { return repeated(n, chain) },
	"conditional": func(n int) string { return repeated(n, chain+"  when: k0 > 1\n") },
	"one key":     func(n int) string { return repeated(n, "- {set: {k0: %d}, when: k0 > %d}\n") },
	"misspelt":    func(n int) string { return repeated(n, "- set:\n    key%d: ${{ kye%d }}\n") },
	"branches":    func(n int) string { return "- parallel:\n" + repeated(n, "  - set: {all.k%d: %d}\n") },
	"cases": func(n int) string {
		return "- switch:\n" + repeated(n, "  - {when: k0 == %d, then: {set: {k%d: 1}}}\n")
	},
	"loops": func(n int) string { return repeated(n/2, "- {while: k0 > %d, do: {set: {k%d: 1}}}\n") },
	"tries": func(n int) string {
		return repeated(n/3, "- {try: {set: {a%d: 1}}, catch: [], finally: {set: {b%d: 1}}}\n")
	},
	"breaks": func(n int) string {
		return "- while: true\n  do:\n" + repeated(n/2, "  - set: {k%[2]d: 1}\n  - {break: true, when: k0 > %[1]d}\n")
	},
	"nested": func(n int) string {
		const level = "{foreach: k0, do: {try: {if: k0, then: {parallel: [{set: {b%d: %d}}, "
		return "- " + repeated(n/200, level) + "[" + repeated(n, "{set: {k%d: %d}}, ") + "]" + strings.Repeat("]}}, catch: []}}", n/200)
	},
}

func load(t testing.TB, text []byte) {
	doc, err := flow.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	bundle := flow.Link(doc, nil)
	_ = bundle.Check(nil) // Some shapes have problems on purpose.
	bundle.Outline()
}

func shaped(name string, n int) []byte { return []byte("inputs: {k0: }\nsteps:\n" + shapes[name](n)) }

func TestMemoryGrowsWithTheFlow(t *testing.T) {
	for name := range shapes {
		var allocated [2]uint64
		for i, n := range []int{200, 2000} {
			text := shaped(name, n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			load(t, text)
			runtime.ReadMemStats(&after)
			allocated[i] = after.TotalAlloc - before.TotalAlloc
		}
		if allocated[1] > 14*allocated[0] {
			t.Errorf("%s: ten times the steps allocate %d bytes against %d", name, allocated[1], allocated[0])
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for name := range shapes {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				text := shaped(name, n)
				b.ReportAllocs()
				for b.Loop() {
					load(b, text)
				}
			})
		}
	}
}
