package console

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Tone is a look that text can have. The colours are the terminal's own, so they suit its background unasked.
type Tone string

// The tones, as SGR parameters.
const (
	Plain  Tone = ""
	Bold   Tone = "1"
	Dim    Tone = "2"
	Bad    Tone = "31"
	Good   Tone = "32"
	Warn   Tone = "33"
	Accent Tone = "36"
)

// ToneOf returns the tone of a status.
func ToneOf(status trace.Status) Tone { return ToneFor(status.Mood()) }

// ToneFor returns the tone of a mood.
func ToneFor(mood trace.Mood) Tone {
	return [...]Tone{trace.Quiet: Dim, trace.Busy: Accent, trace.Good: Good, trace.Pending: Warn, trace.Bad: Bad}[mood]
}

// Painter makes text fit to print on one stream. It is true if that takes colour.
type Painter bool

// PainterFor returns the painter of a stream: with colour on a terminal, unless NO_COLOR is set.
func PainterFor(file *os.File) Painter {
	return Painter(os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(file))
}

// Paint returns a text as one printable line in a tone.
func (p Painter) Paint(tone Tone, text string) string {
	text = value.PrintableLine(text)
	if !p || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + "\x1b[m"
}

// colours matches the escape sequences that set a colour or a style, and can do nothing else to a terminal.
var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;:]*m") })

// LogLine returns a line that a step printed as printable text without its newline, in its own colours.
func (p Painter) LogLine(line string) string {
	line = strings.TrimSuffix(line, "\n")
	if !bool(p) || !strings.Contains(line, "\x1b") {
		return value.Printable(line)
	}
	var painted strings.Builder
	copied := 0
	for _, span := range colours().FindAllStringIndex(line, -1) {
		painted.WriteString(value.Printable(line[copied:span[0]]) + line[span[0]:span[1]])
		copied = span[1]
	}
	return painted.String() + value.Printable(line[copied:]) + "\x1b[m"
}

// Mark returns the symbol of a status in its tone.
func (p Painter) Mark(status trace.Status) string { return p.Paint(ToneOf(status), status.Symbol()) }
