package flow

import (
	"go.yaml.in/yaml/v4"

	"github.com/ruflo-go/ruflo/engine/value"
)

// Position is a place in a file. Both count from 1, and Column counts characters.
type Position struct{ Line, Column int }

// NodeKind is the shape of a [Node].
type NodeKind uint8

// The shapes of node.
const (
	Scalar NodeKind = iota
	Sequence
	Mapping
)

// Style is how a [Node] is written.
type Style uint8

// The styles. Plain is an unquoted scalar, or a sequence or mapping laid out by indentation; Inline is one in
// brackets or braces.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Literal
	Folded
	Inline
)

// Node is a part of a YAML or JSON document, with aliases and merge keys expanded into copies.
type Node struct {
	// Position is where the node starts, its anchor or tag included. A copy has the position of its original.
	Position
	Kind  NodeKind
	Style Style
	// Aliased marks a copy, made by an alias or by a merge key, and everything inside one.
	Aliased bool
	// Text is a scalar as it reads, without its quotes. Value is what it means.
	Text  string
	Value value.Value
	Items []*Node
	Pairs []Pair
	// YAML is what is written at this place, which is an alias node at the top of a copy. It is nil for JSON.
	YAML *yaml.Node

	// broken marks a node whose fault is already reported.
	broken bool
}

// Pair is one key of a mapping, with its value.
type Pair struct {
	Key, Value *Node
	// Merged tells that the pair came through a merge key.
	Merged bool
}

// Pair returns the pair with this key, or the zero Pair. n may be nil.
func (n *Node) Pair(key string) Pair {
	if n != nil {
		for _, pair := range n.Pairs {
			if pair.Key.Text == key {
				return pair
			}
		}
	}
	return Pair{}
}

// Get returns the value of a key, or nil. n may be nil.
func (n *Node) Get(key string) *Node { return n.Pair(key).Value }

// Data returns the node as a JSON value, with nothing interpolated.
func (n *Node) Data() value.Value {
	switch n.Kind {
	case Sequence:
		items := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Data()
		}
		return value.NewList(items...)
	case Mapping:
		fields := make([]value.Field, len(n.Pairs))
		for i, pair := range n.Pairs {
			fields[i] = value.Field{Key: pair.Key.Text, Value: pair.Value.Data()}
		}
		return value.NewObject(fields...)
	}
	return n.Value
}

// NodeOf returns a tree without positions for a value, to be printed.
func NodeOf(v value.Value) *Node {
	switch v := v.(type) {
	case *value.List:
		n := &Node{Kind: Sequence}
		for _, item := range v.Items() {
			n.Items = append(n.Items, NodeOf(item))
		}
		return n
	case *value.Object:
		n := &Node{Kind: Mapping}
		for key, field := range v.All() {
			n.Pairs = append(n.Pairs, Pair{Key: NodeOf(key), Value: NodeOf(field)})
		}
		return n
	case string:
		return &Node{Text: v, Value: v}
	}
	return &Node{Text: value.JSON(v), Value: v}
}

// Listed returns the items of a sequence, or else the node alone: one may stand wherever a list is expected.
func (n *Node) Listed() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == Sequence:
		return n.Items
	}
	return []*Node{n}
}

func (n *Node) null() bool { return n.Kind == Scalar && n.Value == nil }

// shape names what a node is, for messages.
func (n *Node) shape() string {
	switch {
	case n.Kind == Sequence:
		return "a list"
	case n.Kind == Mapping:
		return "a mapping"
	case n.null():
		return "nothing"
	}
	return "a single value"
}
