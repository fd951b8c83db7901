package exports_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"go.yaml.in/yaml/v4"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/exports"
	"github.com/ruflo-go/ruflo/exports/report"
)

// readers check that an export is well formed, and return the text that a consumer finds in it.
var readers = map[exports.Format]func(*testing.T, []byte) string{
	exports.JSON:     readJSON,
	exports.YAML:     readYAML,
	exports.SVG:      readXML,
	exports.JUnit:    readXML,
	exports.DOT:      func(t *testing.T, dot []byte) string { return readXML(t, pipe(t, dot, "dot", "-Tsvg")) },
	exports.Mermaid:  readMermaid,
	exports.Markdown: readMarkdown,
	exports.Trace:    readTraceEvents,
	exports.HTML:     readPage,
}

func pipe(t *testing.T, input []byte, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	command, complaints := exec.Command(program, args...), &bytes.Buffer{}
	command.Stdin, command.Stderr = bytes.NewReader(input), complaints
	output, err := command.Output()
	if err != nil || strings.Contains(strings.ToLower(complaints.String()), "error") {
		t.Fatalf("%s: %v: %s", program, err, complaints)
	}
	return output
}

func textsIn(v any) (text string) {
	switch v := v.(type) {
	case string:
		return v + "\n"
	case []any:
		for _, item := range v {
			text += textsIn(item)
		}
	case map[string]any:
		for _, field := range v {
			text += textsIn(field)
		}
	}
	return text
}

func readJSON(_ *testing.T, text []byte) string {
	return textsIn(must(jsonschema.UnmarshalJSON(bytes.NewReader(text))))
}

func readYAML(_ *testing.T, text []byte) string {
	var v any
	must(0, yaml.Unmarshal(text, &v))
	return textsIn(v)
}

func readXML(t *testing.T, document []byte) string {
	var text strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.ReplaceAll(text.String(), "\u00a0", " ")
		}
		switch token := must(token, err).(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if name := token.Name.Local; name == "script" || name == "b" || name == "img" {
				t.Errorf("text became the element %s", name)
			}
			for _, attribute := range token.Attr {
				text.WriteString(" " + attribute.Value + " ")
			}
		}
	}
}

// readMermaid holds a flowchart to a small part of Mermaid's grammar, in which labels have no syntax at all.
func readMermaid(t *testing.T, chart []byte) string {
	label := `"(?:[^"<>#&%$*\x60\\\[\]{}|:;\n]|#\d+;|: |:#32;|<br>)*"`
	line := regexp.MustCompile(`^ *(?:flowchart TD|end|subgraph \w+ \[" "\]|(?:style|linkStyle|classDef) [\w ,:#-]+|\w+[(\[{]+` + label +
		`[)\]}]+:::\w+|\w+ (?:-->|---|-\.->)(?:\|` + label + `\|)? \w+)\n$`)
	for text := range strings.Lines(string(chart)) {
		if !line.MatchString(text) || strings.Contains(text, "direction TB") {
			t.Errorf("the line %q is not plain Mermaid", text)
		}
	}
	return readXML(t, regexp.MustCompile(`#(\d+);`).ReplaceAll(bytes.ReplaceAll(chart, []byte("<br>"), nil), []byte("&#$1;")))
}

func readMarkdown(t *testing.T, markdown []byte) string {
	var page bytes.Buffer
	must(0, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert(markdown, &page))
	if strings.Count(page.String(), "<code") != 1 || strings.Contains(page.String(), "<a ") || strings.Contains(page.String(), "<em>s</em>") {
		t.Errorf("text became Markdown:\n%s", &page)
	}
	return readXML(t, page.Bytes())
}

func readTraceEvents(t *testing.T, text []byte) string {
	var file struct {
		TraceEvents []struct {
			Ph, Name string
			Tid      int
			Ts, Dur  float64
		}
	}
	must(0, json.Unmarshal(text, &file))
	ends := map[int][]float64{}
	for _, event := range file.TraceEvents {
		if event.Ph != "X" {
			continue
		}
		open := ends[event.Tid]
		for len(open) > 0 && open[len(open)-1] <= event.Ts {
			open = open[:len(open)-1]
		}
		if len(open) > 0 && event.Ts+event.Dur > open[len(open)-1] {
			t.Errorf("the slice %s sticks out of the one around it", event.Name)
		}
		ends[event.Tid] = append(open, event.Ts+event.Dur)
	}
	return readJSON(t, text)
}

func readPage(t *testing.T, page []byte) string {
	if bytes.Count(page, []byte("<script")) != 3 || bytes.Count(page, []byte("</script")) != 3 || bytes.Contains(page, []byte("<!--")) {
		t.Error("text became markup")
	}
	return readXML(t, regexp.MustCompile(`(?s)<svg.*</svg>`).Find(page))
}

func TestEveryFormatIsWellFormedAndKeepsNamesAndNoSecret(t *testing.T) {
	hostileDoc, _ := hostileFlow()
	check := func(t *testing.T, format exports.Format, export []byte, outline *flow.Outline) {
		text := value.PrintableLine(readers[format](t, export))
		for _, def := range outline.Defs[1:] {
			// A trace has only what ran, JUnit no blocks, and a document no subflows or default names.
			if everywhere := def.Line == 3 || def.Name == "reserve"; everywhere && !strings.Contains(text, value.PrintableLine(def.Name)) {
				t.Errorf("the name %q is missing from\n%s", def.Name, export)
			}
		}
		if !utf8.Valid(export) || bytes.ContainsAny(export, "\x00\x07\x1b") {
			t.Error("it has bytes that are not text")
		}
		if bytes.Contains(export, []byte("hunter2")) || bytes.Contains(export, []byte("literal-password")) {
			t.Error("it shows a secret")
		}
	}
	runs := samples(t)
	for _, format := range exports.Formats() {
		for name, run := range runs {
			t.Run(format.Name+"/run/"+name, func(t *testing.T) { check(t, format, exportRun(t, format, run), run.Outline) })
		}
		for name, doc := range map[string]*flow.Doc{"everything": everything(), "hostile": hostileDoc, "empty": parse("steps: []")} {
			if outline, _ := flow.Link(doc, nil).Outline(); format.Flows {
				t.Run(format.Name+"/flow/"+name, func(t *testing.T) { check(t, format, exportFlow(t, format, doc), outline) })
			}
		}
	}
}

func TestXMLLintAcceptsHostileText(t *testing.T) {
	doc, input := hostileFlow()
	for _, format := range []exports.Format{exports.SVG, exports.JUnit} {
		pipe(t, exportRun(t, format, run(t, doc, input)), "xmllint", "--noout", "--nonet", "-")
	}
}

var schema = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(0, compiler.AddResource("report.json", must(jsonschema.UnmarshalJSON(strings.NewReader(report.Schema)))))
	return compiler.MustCompile("report.json")
})

func TestReportsFitTheSchema(t *testing.T) {
	for name, run := range samples(t) {
		if err := schema().Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(exportRun(t, exports.JSON, run))))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestYAMLReportIsTheJSONReport(t *testing.T) {
	runs := samples(t)
	odd := value.Value(value.Empty.With(strings.Repeat("k", 2000), value.NewList("no", "010", "", nil, 1e21, value.Empty, value.NewList())))
	deep := odd
	for range 40 {
		deep = value.NewList(value.Empty.With("in", deep))
	}
	runs["odd"] = run(t, parse("steps: []"), value.Empty.With("deep", deep).With("odd", odd))
	for name, run := range runs {
		fromYAML := must(flow.ParseData("report.yaml", exportRun(t, exports.YAML, run)))
		if fromJSON := must(value.ParseJSON(exportRun(t, exports.JSON, run))); !reflect.DeepEqual(value.Native(fromYAML), value.Native(fromJSON)) {
			t.Errorf("%s: the YAML holds\n%s\nand the JSON\n%s", name, value.JSON(fromYAML), value.JSON(fromJSON))
		}
	}
}
