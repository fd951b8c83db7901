package designer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruflo-go/ruflo/designer/source"
	"github.com/ruflo-go/ruflo/engine/expr"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/value"
)

// references holds, for the scalars and keys of a flow, where a context key's name stands in their text.
type references map[*flow.Node][]reference

// reference is a range of bytes or, with a negative end, the first key of a text that is a path.
type reference struct{ start, end int }

// ContextKeys returns the top-level keys that the flow declares, writes or reads, each with how often it names them.
func (a *Analysis) ContextKeys() map[string]int {
	counts := map[string]int{}
	mentions(a.Doc(), func(key string, _ *flow.Node, _ reference) { counts[key]++ })
	return counts
}

// mentions calls found for each place where a flow names a top-level key of its context. Loop
// variables, members of other values, and words in plain text are no such places.
func mentions(doc *flow.Doc, found func(key string, n *flow.Node, at reference)) {
	for _, mapping := range []*flow.Node{doc.Root.Get("inputs"), doc.Root.Get("schedule").Get("input")} {
		for i := 0; mapping != nil && i < len(mapping.Pairs); i++ {
			key := mapping.Pairs[i].Key
			found(key.Text, key, reference{0, len(key.Text)})
		}
	}
	reads := func(step *flow.Step, sites []flow.Site) {
		for _, site := range sites {
			for _, read := range site.Expr.Reads() {
				if key := read.Path.Root(); key != "lastError" && !isVariable(step, site.Field, key) {
					found(key, site.Node, reference{read.Offset, read.End})
				}
			}
		}
	}
	reads(nil, doc.Sites)
	for step := range doc.All() {
		reads(step, step.Sites)
		paths := slices.Concat(step.Node.Get("requires").Listed(), step.Node.Get("provides").Listed())
		for _, write := range step.Writes() {
			paths = append(paths, write.Node)
		}
		for _, n := range paths {
			if path, err := value.ParsePath(n.Text); err == nil && !isVariable(step, "", path.Root()) {
				found(path.Root(), n, reference{end: -1})
			}
		}
	}
}

// isVariable reports whether a name, in a field of a step, is a loop variable or `notice`.
func isVariable(step *flow.Step, field, name string) bool { return binder(step, field, name) != nil }

func binder(step *flow.Step, field, name string) *flow.Step {
	loops := func(s *flow.Step) bool { return s.Kind == flow.Foreach && (name == s.As || name == s.IndexAs) }
	if step != nil && field == "collect" && loops(step) {
		return step
	}
	for ; step != nil && step.Parent != nil; step = step.Parent {
		if parent := step.Parent; loops(parent) && !slices.Contains(parent.Undo, step) || name == "notice" && slices.Contains(parent.Notify, step) {
			return parent
		}
	}
	return nil
}

// Rename returns the flow with a top-level context key called something else, and how many places changed. It
// refuses a rename that would change what the flow does.
func (a *Analysis) Rename(from, to string) (*source.Node, int, error) {
	if e, err := expr.Compile(to); err != nil || !isName(to) || len(e.Reads()) != 1 || to == "lastError" {
		return nil, 0, fmt.Errorf("%q cannot name a key here: use letters, digits and _, and no word of the expression language", to)
	}
	if err := a.sharedWithCallees(a.Doc(), from, to, map[*flow.Doc]bool{}); err != nil {
		return nil, 0, err
	}
	for _, problem := range a.unread {
		owner := a.Doc().Root
		if problem.Step != nil {
			owner = problem.Step.Node
		}
		if n := owner.Get(strings.Split(problem.Field, ".")[0]); n != nil && strings.Contains(value.JSON(n.Data()), from) {
			return nil, 0, fmt.Errorf("line %d has an error and may use %q; mend that first", problem.Line, from)
		}
	}
	refs, count, taken := references{}, 0, false
	mentions(a.Doc(), func(key string, n *flow.Node, at reference) {
		if taken = taken || key == to; key == from {
			refs[n], count = append(refs[n], at), count+1
		}
	})
	for step := range a.Doc().All() {
		taken = taken || step.Kind == flow.Foreach && (step.As == to || step.IndexAs == to) || to == "notice" && len(step.Notify) > 0
	}
	if taken {
		return nil, 0, fmt.Errorf("the flow already uses %q; choose another name", to)
	}
	if a.Masker.SecretKey(from) && !a.Masker.SecretKey(to) {
		return nil, 0, fmt.Errorf("%q is masked because of its name, and %q would not be; choose one that also ends in password, secret or apikey", from, to)
	}
	if err := refs.captured(a.Doc(), to); err != nil {
		return nil, 0, err
	}
	return source.Relink(a.Root, refs.rewrite(a.Root, a.Doc().Root, to)), count, nil
}

// sharedWithCallees refuses keys that a subflow on the same context names too.
func (a *Analysis) sharedWithCallees(doc *flow.Doc, from, to string, seen map[*flow.Doc]bool) (err error) {
	for step := range doc.All() {
		callee := a.Facts.Callee(step)
		if callee == nil || step.Isolated() || seen[callee] {
			continue
		}
		seen[callee], err = true, a.sharedWithCallees(callee, from, to, seen)
		mentions(callee, func(key string, _ *flow.Node, _ reference) {
			if key == from || key == to {
				err = fmt.Errorf("the subflow %s works on this context and uses %q too; give it its input through `with` first", step.Target, key)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// captured refuses a name that a `let` in one of the expressions would hide.
func (r references) captured(doc *flow.Doc, to string) error {
	sites := slices.Clone(doc.Sites)
	for step := range doc.All() {
		sites = append(sites, step.Sites...)
	}
	reads := map[*flow.Node]int{}
	for _, site := range sites {
		reads[site.Node] += len(site.Expr.Reads())
	}
	for n := range r {
		if reads[n] == 0 {
			continue
		}
		text := r.renamed(n, to)
		template, err := expr.Text(text)
		if e, bare := expr.Compile(text); bare == nil {
			template, err = expr.Of(e), nil
		}
		for i := 0; err == nil && i < len(template.Exprs()); i++ {
			reads[n] -= len(template.Exprs()[i].Reads())
		}
		if reads[n] != 0 {
			return fmt.Errorf("%q would mean something else in the expression on line %d; choose another name", to, n.Line)
		}
	}
	return nil
}

func (r references) renamed(n *flow.Node, to string) string {
	text := n.Text
	slices.SortFunc(r[n], func(a, b reference) int { return b.start - a.start })
	for _, at := range r[n] {
		if at.end >= 0 {
			text = text[:at.start] + to + text[at.end:]
			continue
		}
		path, _ := value.ParsePath(text)
		_, rest := path.Cut()
		renamed := keyPath(to)
		for rest != "" {
			var segment value.Segment
			segment, rest = rest.Cut()
			renamed = renamed.Join(segment)
		}
		text = string(renamed)
	}
	return text
}

// rewrite goes through the editable tree and the parsed one side by side.
func (r references) rewrite(n *source.Node, parsed *flow.Node, to string) *source.Node {
	if r[parsed] != nil {
		return source.NewString(r.renamed(parsed, to))
	}
	pairs := make(map[string]flow.Pair, len(parsed.Pairs))
	for _, pair := range parsed.Pairs {
		pairs[pair.Key.Text] = pair
	}
	n = n.Each(func(i int, entry *source.Entry) *source.Node {
		if pair, ok := pairs[entry.Key]; ok {
			return r.rewrite(entry.Value, pair.Value, to)
		}
		if i < len(parsed.Items) {
			return r.rewrite(entry.Value, parsed.Items[i], to)
		}
		return entry.Value
	})
	for i, entry := range n.Entries() {
		if key := pairs[entry.Key].Key; r[key] != nil {
			n = n.Rename(i, r.renamed(key, to))
		}
	}
	return n
}
