package flowtest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/spell"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// reader turns the tree of a test file into tests, and gathers all that is wrong with it.
type reader struct {
	file     *File
	problems flow.Problems
}

// read checks a tree against doc, or with nil against the flow that it names.
func read(e *engine.Engine, name string, tree *flow.Node, doc *flow.Doc) (*File, error) {
	r := &reader{file: &File{Name: name, engine: e}}
	r.keys(tree, "a test file", "flow", "tests")
	ref, tests := tree.Get("flow"), tree.Get("tests")
	if ref == nil || tests == nil || len(tests.Listed()) == 0 {
		r.fault(tree, "a test file needs `flow`, which names the flow, and a list of `tests`")
		return nil, r.problems
	}
	if doc == nil {
		path, _ := filepath.Abs(name)
		var err error
		if doc, err = e.Loader()(ref.Text, &flow.Doc{File: name, Path: path}); doc == nil {
			if !errors.As(err, &r.problems) {
				r.fault(ref, "cannot load the flow: %v", err)
			}
			return nil, r.problems
		}
	}
	bundle, problems := e.Check(doc)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	r.file.Bundle = bundle
	r.file.Outline, _ = bundle.Outline()
	for i, node := range tests.Listed() {
		r.file.Tests = append(r.file.Tests, r.test(node, i))
	}
	if len(r.problems) > 0 {
		return nil, r.problems
	}
	return r.file, nil
}

func (r *reader) fault(at *flow.Node, format string, args ...any) {
	r.problems = append(r.problems, flow.Problem{File: r.file.Name, Position: at.Position, Message: value.PrintableLine(fmt.Sprintf(format, args...))})
}

func (r *reader) check(at *flow.Node, err error) bool {
	if err != nil {
		r.fault(at, "%v", err)
	}
	return err == nil
}

// pairs returns those of a mapping, which may be absent or empty.
func (r *reader) pairs(node *flow.Node, what string) []flow.Pair {
	if node == nil {
		return nil
	}
	if node.Kind != flow.Mapping && node.Data() != nil {
		r.fault(node, "%s is a mapping of keys to values", what)
	}
	return node.Pairs
}

func (r *reader) keys(node *flow.Node, what string, allowed ...string) {
	for _, pair := range r.pairs(node, what) {
		if !slices.Contains(allowed, pair.Key.Text) {
			r.fault(pair.Key, "%s has no key %q%s", what, pair.Key.Text, spell.Hint(pair.Key.Text, allowed))
		}
	}
}

func text(node *flow.Node) string {
	if node == nil {
		return ""
	}
	return node.Text
}

func data(node *flow.Node) value.Value {
	if node == nil {
		return nil
	}
	return node.Data()
}

func listed(node *flow.Node) []*flow.Node {
	if node == nil {
		return nil
	}
	return node.Listed()
}

func (r *reader) duration(node *flow.Node) time.Duration {
	if node == nil {
		return 0
	}
	length, err := value.ParseDuration(node.Text)
	r.check(node, err)
	return length
}

func (r *reader) pattern(node *flow.Node) (flow.Pattern, bool) {
	pattern, err := r.file.Outline.Pattern(node.Text)
	return pattern, r.check(node, err)
}

func (r *reader) test(node *flow.Node, index int) *Test {
	r.keys(node, "a test", "name", "input", "env", "now", "mocks", "live", "answers", "expect")
	t := &Test{Name: cmp.Or(text(node.Get("name")), fmt.Sprint("test ", index+1)), Line: node.Line, file: r.file, env: map[string]string{}}
	r.pairs(node.Get("input"), "input")
	t.input, _ = data(node.Get("input")).(*value.Object)
	_, err := r.file.Bundle.Root.Admit(cmp.Or(t.input, value.Empty), false)
	r.check(cmp.Or(node.Get("input"), node), err)
	for _, pair := range r.pairs(node.Get("env"), "env") {
		t.env[pair.Key.Text] = pair.Value.Text
	}
	if now := node.Get("now"); now != nil {
		t.now, err = value.ParseTime(now.Text)
		r.check(now, err)
	}
	for _, pair := range r.pairs(node.Get("mocks"), "mocks") {
		if pattern, ok := r.pattern(pair.Key); ok {
			t.mocks = append(t.mocks, engine.MockAttempts(pair.Key.Text, r.outcomes(pair.Value, pattern.Def)...))
		}
	}
	for _, path := range listed(node.Get("live")) {
		pattern, _ := r.pattern(path)
		t.live = append(t.live, pattern)
	}
	for _, answer := range listed(node.Get("answers")) {
		t.answers = append(t.answers, r.answer(answer))
	}
	t.expect = r.expectations(node)
	return t
}

func (r *reader) outcomes(node *flow.Node, def *flow.Def) []engine.Outcome {
	attempts := node.Listed()
	if len(attempts) == 0 {
		return []engine.Outcome{{}}
	}
	outcomes := make([]engine.Outcome, len(attempts))
	for i, attempt := range attempts {
		r.keys(attempt, "a mock", "output", "error", "set", "unset", "takes")
		outcomes[i] = engine.Outcome{Output: data(attempt.Get("output")), Takes: r.duration(attempt.Get("takes"))}
		write := func(node *flow.Node, write value.Write) {
			var err error
			write.Path, err = value.ParsePath(node.Text)
			r.check(node, err)
			outcomes[i].Writes = append(outcomes[i].Writes, write)
		}
		for _, pair := range r.pairs(attempt.Get("set"), "set") {
			write(pair.Key, value.Write{Value: pair.Value.Data()})
		}
		for _, path := range listed(attempt.Get("unset")) {
			write(path, value.Write{Unset: true})
		}
		if failure := attempt.Get("error"); failure != nil {
			outcomes[i].Error = r.failure(failure, def)
		}
	}
	return outcomes
}

func (r *reader) failure(node *flow.Node, def *flow.Def) *trace.Error {
	usual := map[flow.Kind]trace.ErrorKind{flow.Run: trace.KindExit, flow.HTTP: trace.KindHTTP, flow.Approval: trace.KindRejected}
	failure := &trace.Error{Kind: cmp.Or(usual[def.Kind], trace.KindTask), Message: node.Text}
	if node.Kind != flow.Scalar {
		r.keys(node, "an error", "kind", "message", "code", "status")
		failure.Kind = cmp.Or(trace.ErrorKind(text(node.Get("kind"))), failure.Kind)
		failure.Message, failure.Code = text(node.Get("message")), data(node.Get("code"))
	}
	if !slices.Contains(trace.ErrorKinds, failure.Kind) {
		r.fault(node.Get("kind"), "%q is not a kind of error: use one of %v", failure.Kind, trace.ErrorKinds)
	}
	if status := node.Get("status"); status != nil {
		number, ok := status.Value.(int64)
		if failure.Status = int(number); !ok {
			r.fault(status, "an HTTP status is a whole number")
		}
	}
	failure.Message = cmp.Or(failure.Message, "a mocked "+string(failure.Kind)+" error")
	return failure
}

func (r *reader) answer(node *flow.Node) scripted {
	verbs := []string{"approve", "reject", "delegate", "signal", "cancel"}
	r.keys(node, "an answer", append(verbs, "step", "comment", "outcome", "to", "payload", "after")...)
	answer := scripted{after: r.duration(node.Get("after")), line: node.Line, Answer: wait.Answer{
		Step: text(node.Get("step")), Comment: text(node.Get("comment")), To: text(node.Get("to")), Payload: data(node.Get("payload")),
	}}
	given := slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool { return node.Get(verb) == nil })
	if len(given) != 1 {
		r.fault(node, "an answer has exactly one of the keys %v", verbs)
		return answer
	}
	switch subject := text(node.Get(given[0])); given[0] {
	case "approve":
		answer.Verb, answer.As, answer.Outcome = wait.Decide, subject, cmp.Or(text(node.Get("outcome")), wait.Approved)
	case "reject":
		answer.Verb, answer.As, answer.Outcome = wait.Decide, subject, wait.Rejected
	case "delegate":
		answer.Verb, answer.As = wait.Delegate, subject
	case "signal":
		answer.Verb, answer.Signal = wait.Send, subject
	default:
		answer.Verb = wait.Cancel
	}
	return answer
}
