package designer

import (
	"errors"

	"github.com/ruflo-go/ruflo/designer/source"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/value"
)

// linkAlone bundles a flow without reading the flows that it calls.
func linkAlone(doc *flow.Doc) *flow.Bundle {
	return flow.Link(doc, func(string, *flow.Doc) (*flow.Doc, error) { return nil, errors.New("it is not loaded") })
}

// hidesNumber reports whether a scalar is a secret number, which a Masker knows by its text only if it is long.
func hidesNumber(m *value.Masker, key, text string) bool {
	return m != nil && value.IsNumber(text) && m.SecretKey(key)
}

// Masked returns a value, found under a key, with the secrets that a masker knows hidden. The masker may be nil.
func Masked(m *value.Masker, key string, v *source.Node) *source.Node {
	switch {
	case v == nil || m == nil:
	case v.Collection():
		return v.Each(func(_ int, e *source.Entry) *source.Node { return Masked(m, e.Key, e.Value) })
	case hidesNumber(m, key, v.Text()):
		return source.NewString(value.Masked)
	case m.Text(v.Text()) != v.Text():
		return source.NewString(m.Text(v.Text()))
	}
	return v
}
