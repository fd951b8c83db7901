package designer

import (
	"errors"
	"strings"

	"github.com/ruflo-go/ruflo/designer/source"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/value"
)

// linkAlone bundles a flow without reading the flows that it calls.
func linkAlone(doc *flow.Doc) *flow.Bundle {
	return flow.Link(doc, func(string, *flow.Doc) (*flow.Doc, error) { return nil, errors.New("it is not loaded") })
}

// Masked returns a value, found under a key, with its secrets hidden: those that the masker knows, and what is
// written under a key that looks secret. A nil masker hides nothing.
func Masked(m *value.Masker, key string, v *source.Node) *source.Node {
	switch {
	case v == nil || m == nil:
	case v.Collection():
		return v.Each(func(_ int, e *source.Entry) *source.Node { return Masked(m, e.Key, e.Value) })
	case m.SecretKey(key) && (v.Kind() == source.Number || v.Kind() == source.String && v.Text() != "" && !strings.Contains(v.Text(), "${{")):
		return source.NewString(value.Masked)
	case m.Text(v.Text()) != v.Text():
		return source.NewString(m.Text(v.Text()))
	}
	return v
}
