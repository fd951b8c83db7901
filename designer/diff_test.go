package designer_test

import (
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/designer"
)

func TestDiff(t *testing.T) {
	before := open(t, `timeout: 1m
steps:
  - {name: first, log: x}
  - log: unnamed
  - {name: old, set: {a: 1, b: 2}}
  - name: script
    run: "one\ntwo\nthree"
    env: {DB_PASSWORD: hunter2}
  - {name: gone, sleep: 1s}
  - {name: inner, fail: no}
`)
	after := open(t, `# a comment
steps:
  - log: added
  - log: unnamed
  - {name: new, set: {b: 2, a: 1}}
  - name: script
    run: "one\n2\nthree"
    env: {DB_PASSWORD: hunter3}
  - name: first
    log: x
  - {name: block, if: ok, then: {name: inner, fail: no}}
`)
	const want = `~ flow (flow)
-     timeout: 1m
+ log (log) first
+     log: added
~ new (set)
-     name: old
+     name: new
-     set (order): a, b
+     set (order): b, a
~ script (run)
      run:
        one
-       two
+       2
        three
-     env.DB_PASSWORD: ***
+     env.DB_PASSWORD: ***
~ first (log) moved: after script
+ block (if) after first
+     if: ok
~ inner (fail) moved: first in then of block
- gone (sleep)
-     sleep: 1s
`
	if got := designer.DiffText(designer.Diff(before.Doc(), after.Doc(), false)); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := designer.DiffText(designer.Diff(before.Doc(), after.Doc(), true)); !strings.Contains(got, "hunter3") {
		t.Errorf("revealed, got\n%s", got)
	}
	if changes := designer.Diff(after.Doc(), open(t, string(after.Doc().JSON(nil))).Doc(), false); changes != nil {
		t.Errorf("the same flow as JSON differs: %v", changes)
	}
}
