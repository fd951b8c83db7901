package flow

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruflo-go/ruflo/engine/value"
)

// JSON prints the document in its key order, so that [Parse] gives the same flow. The masker may be nil.
func (d *Doc) JSON(m *value.Masker) []byte { return d.printed(m).PrintJSON() }

// YAML is [Doc.JSON] for YAML. A flow that was written in YAML keeps its comments, anchors and layout, unless there
// are secrets to mask: one in a comment could not be found.
func (d *Doc) YAML(m *value.Masker) []byte {
	tree := d.printed(m)
	if !d.IsJSON && (m == nil || len(m.Secrets())+len(d.secretNodes(m)) == 0) {
		if text, ok := d.respelt(tree); ok {
			return text
		}
	}
	return tree.PrintYAML()
}

// printed returns the tree to print: masked, and with the name that the file gave it.
func (d *Doc) printed(m *value.Masker) *Node {
	root := *d.Root
	if m != nil {
		secret := map[*Node]bool{}
		for _, n := range d.secretNodes(m) {
			secret[n] = true
		}
		root = *masked(d.Root, m, secret)
	}
	if root.Kind == Mapping && root.Get("name") == nil && d.Name != "flow" {
		root.Pairs = slices.Concat([]Pair{{Key: NodeOf("name"), Value: NodeOf(d.Name)}}, root.Pairs)
	}
	return &root
}

func masked(n *Node, m *value.Masker, secret map[*Node]bool) *Node {
	if secret[n] {
		return NodeOf(value.Masked)
	}
	// The space keeps a short secret from hiding a name or a setting that merely equals it.
	if text := " " + n.Text; n.Kind == Scalar && m.Text(text) != text {
		return NodeOf(m.Text(n.Text))
	}
	copied := *n
	copied.Items, copied.Pairs = slices.Clone(n.Items), slices.Clone(n.Pairs)
	for i, item := range n.Items {
		copied.Items[i] = masked(item, m, secret)
	}
	for i, pair := range n.Pairs {
		copied.Pairs[i].Value = masked(pair.Value, m, secret)
	}
	return &copied
}

// indentedLevels is how deep a printed tree is laid out on lines. Further in, indentation would multiply the size
// of the text, perhaps past what can be read back.
const indentedLevels = 40

// PrintJSON prints the tree in its key order, with two spaces a level.
func (n *Node) PrintJSON() []byte { return append(n.appendJSON(nil, "\n"), '\n') }

func (n *Node) appendJSON(out []byte, newline string) []byte {
	if n.Kind == Scalar {
		if _, isText := n.Value.(string); !isText && value.IsNumber(n.Text) {
			return append(out, n.Text...) // 1.10 may be meant as text.
		}
		return value.AppendJSON(out, n.Value)
	}
	brackets, inner := "[]", newline+"  "
	if newline == "" || len(newline) > 2*indentedLevels {
		newline, inner = "", ""
	}
	if n.Kind == Mapping {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for _, item := range n.Items {
		out = append(item.appendJSON(append(out, inner...), inner), ',')
	}
	for _, pair := range n.Pairs {
		out = append(value.AppendJSON(append(out, inner...), pair.Key.Text), ": "...)
		out = append(pair.Value.appendJSON(out, inner), ',')
	}
	if len(n.Items)+len(n.Pairs) > 0 {
		out = append(out[:len(out)-1], newline...)
	}
	return append(out, brackets[1])
}

// PrintYAML prints the tree in its key order, with two spaces a level.
func (n *Node) PrintYAML() []byte {
	// Only a tree that yamlNode cannot make, or an option that is not given here, is refused.
	text, _ := yaml.Dump(n.yamlNode(0), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	return text
}

func (n *Node) yamlNode(depth int) *yaml.Node {
	if text, isText := n.Value.(string); isText {
		return yamlText(text)
	}
	out := &yaml.Node{Kind: yaml.MappingNode}
	switch {
	case n.Kind == Scalar:
		out.Kind, out.Value = yaml.ScalarNode, string(n.appendJSON(nil, ""))
	case n.Style == Inline && n.YAML != nil || depth >= indentedLevels:
		out.Style = yaml.FlowStyle
	}
	if n.Kind == Sequence {
		out.Kind = yaml.SequenceNode
	}
	for _, item := range n.Items {
		out.Content = append(out.Content, item.yamlNode(depth+1))
	}
	for _, pair := range n.Pairs {
		out.Content = append(out.Content, yamlText(pair.Key.Text), pair.Value.yamlNode(depth+1))
	}
	return out
}

// yamlText makes a scalar that stays text, for this parser and for those of YAML 1.1.
func yamlText(text string) *yaml.Node {
	text = strings.ToValidUTF8(text, "\uFFFD")
	out := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	meaning, _ := plainValue(text)
	switch {
	case meaning != text || strings.ContainsFunc(text, unicodeBreak) || slices.Contains([]string{"<<", "yes", "no", "on", "off"}, strings.ToLower(text)):
		out.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n") && strings.IndexAny(text, " \t\n") == 0:
		out.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		out.Style = yaml.LiteralStyle
	}
	return out
}
