package engine

import (
	"strings"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/value"
)

// sourceSearch follows values back from where a flow puts them under a secret key, through the copies that it makes
// on the way, to the places and variables where they first appear.
type sourceSearch struct {
	*secrecy
	// copies has, for a place, the expressions that give its whole value.
	copies map[value.Path][]flow.Site
	found  map[value.Path]bool
	// landed are the expressions whose result is secret, and that have not been followed yet.
	landed []flow.Site
}

func (s *secrecy) findSources(plan *machine.Plan) {
	search := sourceSearch{secrecy: s, copies: map[value.Path][]flow.Site{}, found: map[value.Path]bool{}}
	for _, doc := range plan.Bundle.Docs {
		landing := map[*flow.Node]bool{}
		s.markSecret(doc.Root.Get("result"), false, landing)
		search.land(doc.Sites, landing)
	}
	for _, step := range plan.Steps[1:] {
		search.survey(step, plan.Bundle)
	}
	for i := 0; i < len(search.landed); i++ {
		search.follow(search.landed[i])
	}
}

func (s *sourceSearch) survey(step *flow.Step, bundle *flow.Bundle) {
	landing := map[*flow.Node]bool{}
	for _, field := range []string{"set", "with", "env", "http"} {
		s.markSecret(step.Node.Get(field), false, landing)
	}
	for _, site := range step.Sites {
		if site.Field == "set" && site.Node == step.Node.Get("set").Pairs[site.Index].Value {
			path := step.Set[site.Index].Path
			s.copies[path] = append(s.copies[path], site)
		}
	}
	if step.Kind == flow.Subflow {
		callee := bundle.Callee(step)
		for _, input := range callee.Inputs {
			s.markSecret(step.Node.Get("with").Get(input.Name), input.Secret, landing)
		}
		for _, site := range callee.Sites {
			if step.Into == "" || site.Node != callee.Root.Get("result") {
				continue
			}
			if s.copies[step.Into] = append(s.copies[step.Into], site); s.written.At(step.Into, true) == value.Masked {
				s.landed = append(s.landed, site)
			}
		}
	}
	s.land(step.Sites, landing)
}

func (s *sourceSearch) land(sites []flow.Site, landing map[*flow.Node]bool) {
	for _, site := range sites {
		if landing[site.Node] {
			s.landed = append(s.landed, site)
		}
	}
}

// follow notes the one place or variable that an expression reads. Of several, any may be harmless.
func (s *sourceSearch) follow(site flow.Site) {
	switch reads, draws := site.Expr.Reads(), site.Expr.Draws(); {
	case len(reads) == 1 && !s.found[reads[0].Path]:
		path := reads[0].Path
		s.found[path], s.sources, s.landed = true, append(s.sources, path), append(s.landed, s.copies[path]...)
	case len(reads) == 0 && len(draws) == 1 && readsEnv(draws[0]):
		s.env = append(s.env, draws[0].Argument)
	}
}

// markSecret collects the nodes that lie under a secret key.
func (s *secrecy) markSecret(node *flow.Node, secret bool, found map[*flow.Node]bool) {
	if node == nil {
		return
	}
	if secret {
		found[node] = true
	}
	for _, item := range node.Items {
		s.markSecret(item, secret, found)
	}
	for _, pair := range node.Pairs {
		name := pair.Key.Text
		s.markSecret(pair.Value, secret || s.written.SecretKey(name[strings.LastIndex(name, ".")+1:]), found)
	}
}
