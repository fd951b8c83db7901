package kit

import (
	"strings"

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
}

func newEditor(text string, multiline bool) *editor {
	e := &editor{area: textarea.New(), multiline: multiline}
	e.area.Prompt, e.area.ShowLineNumbers = "", false
	e.area.MaxHeight, e.area.MaxWidth, e.area.DynamicHeight = 0, 0, true
	e.area.KeyMap.InsertNewline.SetEnabled(multiline)
	// Terminals paste for themselves; this key would start a clipboard program.
	e.area.KeyMap.Paste.SetEnabled(false)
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
	e.area.InsertString(e.pictured(text))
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
	e.area.DynamicHeight = true
	e.area.SetWidth(max(width, 2))
	return e.area.Height()
}

func (e *editor) draw(c Canvas, placeholder string) {
	rows := e.height(c.W)
	e.area.DynamicHeight = false
	e.area.SetHeight(max(min(rows, c.H), 1))
	e.area, _ = e.area.Update(nil) // scrolls to the cursor
	c.PutLines(Lines(theme.Plain, e.area.View()))
	if e.area.Length() == 0 {
		c.Put(0, 0, Styled(theme.Dim|theme.Italic, placeholder))
	}
	if cursor := e.area.Cursor(); cursor != nil {
		c.Cursor(cursor.X, cursor.Y)
	}
}
