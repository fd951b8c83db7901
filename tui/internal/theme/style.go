// Package theme owns the look of the screens: a few styles named for what they mean, and their colours on dark
// and light terminals with true colour, 256 colours, 16 or none.
package theme

import "github.com/ruflo-go/ruflo/engine/trace"

// Style is one tone, with any of the attributes: Accent|Bold.
type Style uint16

// The tones.
const (
	Plain  Style = iota
	Dim          // labels, hints and other chrome; never a name or a value
	Border       // frames and guides
	Accent       // focus, keys, and what is running
	Good
	Warn
	Bad
	Info   // names and JSON keys
	Number // JSON numbers, booleans and null
	String // JSON strings

	toneMask Style = 0xF
)

// The attributes.
const (
	Bold Style = 0x10 << iota
	Italic
	Underline
	// Reverse makes a badge of the text.
	Reverse
	// Selected is the background of the selected row, and Shaded that of one whose panel does not have the focus.
	Selected
	Shaded
	// Inserted and Deleted are the backgrounds of the words that a change brought and took away.
	Inserted
	Deleted
	// Raised is the background of a surface such as a chip. It shows only where there are colours for it.
	Raised
)

// Span is a piece of text in one style. The text may be anything: drawing makes it safe.
type Span struct {
	Text  string
	Style Style
}

// Of returns the text in this style.
func (s Style) Of(text string) Span { return Span{text, s} }

// Status returns the style of a status. Show it with the status's symbol or name, as [Mark] does.
func Status(status trace.Status) Style { return Mood(status.Mood()) }

// Mood returns the tone of a mood.
func Mood(mood trace.Mood) Style {
	return [...]Style{trace.Quiet: Dim, trace.Busy: Accent, trace.Good: Good, trace.Pending: Warn, trace.Bad: Bad}[mood]
}

// Mark returns the symbol of a status in its style.
func Mark(status trace.Status) Span { return Status(status).Of(status.Symbol()) }
