package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/store"
)

func third[A, B any](_ A, _ B, err error) error { return err }

func save(s *store.Store, name, text string) int {
	v, _, err := s.Save(store.Version{Name: name, Text: []byte(text)}, store.AnyBase)
	return must(v, err).Number
}

func TestVersions(t *testing.T) {
	s := open(t)
	one, two := "# kept\r\nsteps: [{log: one}]\r\n", "steps: [{log: two}]"
	equal(t, []int{save(s, "order", one), save(s, "order", one), save(s, "order", two)}, []int{1, 1, 2})
	equal(t, string(must(s.Resolve("order@1")).Text), one)
	equal(t, must(s.Resolve("order")).Version, 2)
	fails(t, second(s.Resolve("ordre")), store.ErrNoFlow, `did you mean "order"`)
	fails(t, second(s.Resolve("order@3")), store.ErrNoFlow, "versions 1 to 2")
	for _, base := range []int{0, 1} {
		fails(t, third(s.Save(store.Version{Name: "order", Text: []byte("steps: []")}, base)), store.ErrChanged)
	}

	fails(t, s.SetRollout("order", store.Rollout{Version: 5, Base: 1}), store.ErrNoFlow)
	check(s.SetRollout("order", store.Rollout{Version: 2, Base: 1, Percent: 10}))
	equal(t, must(s.Flow("order")).Rollout.Percent, 10)
	check(third(s.Rollback("order", 1, "manager")))
	equal(t, string(must(s.Version("order", 3)).Text), one)
	equal(t, must(s.Flow("order")).Rollout, store.Rollout{})
	equal(t, must(s.History("order"))[0].User, "manager")

	check(s.Delete("order"))
	equal(t, must(s.Flows()), nil)
	equal(t, save(s, "order", one), 4)
	equal(t, len(must(s.History("order"))), 1)
}

func TestWhatCannotBeSaved(t *testing.T) {
	s := open(t)
	for _, name := range []string{"", "a/b", "a@2", "a.yaml", "a\x1b", strings.Repeat("a", store.MaxName+1)} {
		fails(t, third(s.Save(store.Version{Name: name}, 0)), nil, "cannot name")
	}
	fails(t, third(s.Save(store.Version{Name: "a", Text: make([]byte, flow.MaxFileSize+1)}, 0)), nil, "limit")
}

func TestEachStoredFlowKeepsItsOwnSubflowFiles(t *testing.T) {
	s, dir := open(t), t.TempDir()
	write := func(name, text string) string {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	write("shared.yaml", "steps: [{log: old}]")
	check(third(s.Import(must(flow.ReadFile(write("outer.yaml", "steps: [{subflow: ./shared.yaml}, {subflow: inner}]"))), "")))
	inner := must(flow.ReadFile(write("inner.yaml", "steps: [{subflow: ./shared.yaml}]")))
	check(third(s.Import(inner, "")))
	write("shared.yaml", "steps: [{log: new}]")
	check(third(s.Import(inner, "")))
	check(os.RemoveAll(dir))

	bundle := flow.Link(must(s.Resolve("outer")), s.Loader())
	callee := bundle.Callee(bundle.Root.Steps[1])
	equal(t, callee.Version, 2)
	equal(t, string(bundle.Callee(bundle.Root.Steps[0]).Text), "steps: [{log: old}]")
	equal(t, string(bundle.Callee(callee.Steps[0]).Text), "steps: [{log: new}]")
}

func TestSecretsInFlowsAreSealed(t *testing.T) {
	for secret, text := range map[string]string{
		"example-value-4711": "steps: [{set: {password: example-value-4711}}]",
		"zq7x":               `{"steps": [{"set": {"password": "zq7x"}}]}`,
		"in-a-broken-text":   "steps: [{set: {password: in-a-broken-text}",
	} {
		t.Run(secret, func(t *testing.T) {
			s := open(t)
			equal(t, []int{save(s, "a", text), save(s, "a", text)}, []int{1, 1})
			equal(t, string(must(s.Version("a", 0)).Text), text)
			equal(t, bytes.Contains(must(os.ReadFile(s.DB().Path())), []byte(secret)), false)

			keyless := attach(t, s.DB().Path(), store.WithKey("another"))
			masked := must(keyless.Version("a", 0))
			equal(t, masked.Masked && !bytes.Contains(masked.Text, []byte(secret)), true)
			fails(t, second(keyless.Resolve("a")), journal.ErrNoKey)
			fails(t, third(keyless.Save(*masked, 1)), journal.ErrNoKey)
		})
	}
}

func TestDeclaringASecretInputSealsNothing(t *testing.T) {
	s := open(t)
	save(s, "a", "inputs: {pin: {secret: true}}\nsteps: [{log: a}]")
	equal(t, must(attach(t, s.DB().Path(), store.WithKey("another")).Resolve("a")).Version, 1)
}
