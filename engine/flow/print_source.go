package flow

import (
	"bytes"
	"strings"

	"github.com/ruflo-go/ruflo/engine/value"
)

// respeller copies a flow's text, with some parts of it replaced.
type respeller struct {
	*Source
	out    []byte
	copied int
}

// respelt returns the flow's YAML with the changes that make it read as a tree, which may have gained a first key
// and other scalars. It reports false where that takes more, as for a scalar that an alias copies.
func (d *Doc) respelt(tree *Node) ([]byte, bool) {
	written, err := ParseTree(d.File, d.Text)
	if err != nil || len(written.Pairs) == 0 {
		return nil, false
	}
	r, rest := &respeller{Source: d.Source()}, *tree
	if len(tree.Pairs) > len(written.Pairs) {
		r.prepend(written, tree.Pairs[0])
		rest.Pairs = tree.Pairs[1:]
	}
	if !r.follow(written, &rest) {
		return nil, false
	}
	text := append(r.out, d.Text[r.copied:]...)
	if r.out == nil {
		return text, true
	}
	again, err := ParseTree(d.File, text)
	return text, err == nil && bytes.Equal(again.PrintJSON(), tree.PrintJSON())
}

func (r *respeller) replace(from, to int, text string) {
	r.out, r.copied = append(append(r.out, r.text[r.copied:from]...), text...), to
}

// prepend writes a pair before the first key of a mapping.
func (r *respeller) prepend(mapping *Node, pair Pair) {
	first := mapping.Pairs[0].Key.Position
	text := string((&Node{Kind: Mapping, Pairs: []Pair{pair}}).PrintYAML()) + strings.Repeat(" ", first.Column-1)
	if mapping.Style == Inline {
		text = pair.Key.Text + ": " + value.JSON(pair.Value.Value) + ", "
	} else if bytes.Contains(r.text, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	r.replace(r.Offset(first), r.Offset(first), text)
}

// follow replaces the scalars in which two trees of one shape differ.
func (r *respeller) follow(written, wanted *Node) bool {
	ok := len(written.Items) == len(wanted.Items) && len(written.Pairs) == len(wanted.Pairs)
	for i, item := range written.Items {
		ok = ok && r.follow(item, wanted.Items[i])
	}
	for i, pair := range written.Pairs {
		ok = ok && r.follow(pair.Value, wanted.Pairs[i].Value)
	}
	if !ok || written.Text == wanted.Text {
		return ok
	}
	from, to := r.Offset(written.Position), r.Within(written, len(written.Text))
	if written.Style == SingleQuoted || written.Style == DoubleQuoted {
		to++
	}
	if from < r.copied || to < from {
		return false
	}
	r.replace(from, to, value.JSON(wanted.Value))
	return true
}
