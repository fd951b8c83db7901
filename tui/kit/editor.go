package kit

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/ruflo-go/ruflo/tui/theme"
)

// MaxFieldLines is the most lines that a field of a form edits. It is the text area's own limit.
const MaxFieldLines = 10_000

// controlPictures is where Unicode's visible stand-ins for the control characters start.
const controlPictures = '␀'

// editor edits the text of a field. The text area would turn tabs into spaces and drop other control characters,
// so it is given their pictures instead.
type editor struct {
	area      textarea.Model
	multiline bool
	// The area is as tall as its text, and costs that much to draw, so its rows are kept until the next key.
	rows   []Line
	cursor tea.Position
	top    int
}

func newEditor(text string, multiline bool) *editor {
	e := &editor{area: textarea.New(), multiline: multiline}
	e.area.Prompt, e.area.ShowLineNumbers = "", false
	e.area.MaxHeight, e.area.MaxWidth, e.area.DynamicHeight = 0, 0, true
	e.area.KeyMap.InsertNewline.SetEnabled(multiline)
	// Terminals paste for themselves, and a selection would not show, since only the area's text is drawn.
	bindings := &e.area.KeyMap
	for _, binding := range []*key.Binding{
		&bindings.Paste, &bindings.SelectAll, &bindings.SelectCharacterForward, &bindings.SelectCharacterBackward,
		&bindings.SelectWordForward, &bindings.SelectWordBackward, &bindings.SelectLineUp, &bindings.SelectLineDown,
	} {
		binding.SetEnabled(false)
	}
	e.area.SetStyles(textarea.Styles{})
	e.area.SetVirtualCursor(false)
	e.area.Focus()
	e.area.SetValue(e.pictured(text))
	return e
}

func (e *editor) pictured(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && (r != '\n' || !e.multiline) {
			return controlPictures + r
		}
		return r
	}, text)
}

func unpictured(text string) string {
	return strings.Map(func(r rune) rune {
		if controlPictures <= r && r < controlPictures+' ' {
			return r - controlPictures
		}
		return r
	}, text)
}

func (e *editor) value() string { return unpictured(e.area.Value()) }

// beforeCursor returns the text up to the cursor.
func (e *editor) beforeCursor() string {
	lines := strings.Split(e.area.Value(), "\n")[:e.area.Line()+1]
	last := []rune(lines[len(lines)-1])
	lines[len(lines)-1] = string(last[:min(e.area.Column(), len(last))])
	return unpictured(strings.Join(lines, "\n"))
}

// replace puts text in the place of what is just before the cursor.
func (e *editor) replace(old, text string) {
	for range old {
		e.area, _ = e.area.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	e.update(tea.PasteMsg{Content: text})
}

// update takes a key or a paste, and reports whether the text changed.
func (e *editor) update(msg tea.Msg) bool {
	before := e.area.Value()
	if paste, ok := msg.(tea.PasteMsg); ok {
		// Terminals send a pasted newline as a carriage return.
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content)
		if !e.multiline {
			text = strings.ReplaceAll(strings.Trim(text, "\n"), "\n", " ")
		}
		msg = tea.PasteMsg{Content: e.pictured(text)}
	}
	e.area, _ = e.area.Update(msg)
	e.rows = nil
	return e.area.Value() != before
}

// onEdge reports whether the cursor is on the last row or, given -1, the first.
func (e *editor) onEdge(direction int) bool {
	info := e.area.LineInfo()
	if direction < 0 {
		return e.area.Line() == 0 && info.RowOffset == 0
	}
	return e.area.Line() == e.area.LineCount()-1 && info.RowOffset >= info.Height-1
}

// height returns how many rows the text takes at a width.
func (e *editor) height(width int) int {
	if width = max(width, 2); width != e.area.Width() {
		e.area.SetWidth(width)
		e.rows = nil
	}
	return e.area.Height()
}

func (e *editor) draw(c Canvas, placeholder string) {
	if e.height(c.W); e.rows == nil {
		e.rows, e.cursor = Lines(theme.Plain, e.area.View()), e.area.Cursor().Position
	}
	e.top = max(min(max(e.top, e.cursor.Y+1-c.H), e.cursor.Y, len(e.rows)-max(c.H, 1)), 0)
	if c.PutLines(e.rows[e.top:]); e.area.Length() == 0 {
		c.Put(0, 0, Styled(theme.Dim|theme.Italic, placeholder))
	}
	c.Cursor(e.cursor.X, e.cursor.Y-e.top)
}
