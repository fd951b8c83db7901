package debug

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/debugger"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/tui/keys"
	"github.com/ruflo-go/ruflo/tui/kit"
	"github.com/ruflo-go/ruflo/tui/theme"
)

// logPane shows the log of the whole run, and scrolls to the part of the selected step.
type logPane struct {
	screen *screen
	text   *kit.TextView
	// lines are those of the first pieces of the log in trace.
	trace   *trace.Trace
	lines   []logLine
	pieces  int
	subject node
	serial  int
}

type logLine struct {
	text string
	at   time.Duration
	step int32
}

func newLogPane(s *screen) *logPane {
	p := &logPane{screen: s, text: kit.NewTextView(s.app)}
	p.text.Follow = true
	return p
}

func (p *logPane) catchUp(v *debugger.View) {
	if p.trace != v.Trace {
		p.trace, p.lines, p.pieces = v.Trace, nil, 0
	}
	for _, piece := range v.Log()[p.pieces:] {
		entry := v.Trace.Step(piece.Step).Detail().Log[piece.Entry]
		for text := range strings.Lines(entry.Text) {
			p.lines = append(p.lines, logLine{strings.TrimRight(text, "\r\n"), entry.At, piece.Step})
		}
	}
	p.pieces = len(v.Log())
}

func (p *logPane) draw(c kit.Canvas, _ bool) {
	s, v := p.screen, p.screen.view
	if p.catchUp(v); len(p.lines) == 0 {
		c.Centre(kit.Styled(theme.Dim, "Nothing has been logged. The lines of log steps, and what scripts print, show here as they come."))
		return
	}
	subject, _ := s.tree.Selected()
	selected := s.selected().step
	if subject != p.subject || p.serial != v.Stop.Serial {
		p.subject, p.serial = subject, v.Stop.Serial
		if s.tracking && (v.At.Moment == debugger.Now || v.At.When == debugger.After) || selected == nil {
			p.text.Follow = true
		} else {
			p.text.Show(max(sort.Search(len(p.lines), func(i int) bool { return p.lines[i].at >= selected.Start })-1, 0))
		}
	}
	column := min(c.W/4, 22)
	p.text.SetSource(len(p.lines), func(index int) kit.Line {
		return ask(s, func(v *debugger.View) kit.Line { return p.line(v, index, column) })
	})
	p.text.Draw(c)
}

// line names its step where that changes, and marks the lines of the selected step.
func (p *logPane) line(v *debugger.View, index, column int) kit.Line {
	step, name, rule, text := v.Trace.Step(p.lines[index].step), "", theme.Border.Of("│"), theme.Plain
	if index == 0 || p.lines[index-1].step != step.ID {
		name = step.Path()
	}
	for outer := step; outer.Parent != nil; outer = outer.Parent {
		if p.subject == (node{step: outer.ID}) {
			rule = theme.Accent.Of("┃")
		}
	}
	if stillAhead(v, step) {
		text = theme.Dim
	}
	return slices.Concat(kit.Styled(theme.Info, name).Pad(column), kit.Line{rule, theme.Plain.Of(" ")}, kit.Lines(text, p.lines[index].text)[0])
}

func (p *logPane) keys() []keys.Group { return []keys.Group{p.text.Keys()} }
