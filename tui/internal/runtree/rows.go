package runtree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruflo-go/ruflo/debugger"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/internal/describe"
	"github.com/ruflo-go/ruflo/tui/internal/kit"
	"github.com/ruflo-go/ruflo/tui/internal/theme"
)

// The marks of a breakpoint and of the position.
var (
	BreakMark = theme.Bad.Of("●")
	HereMark  = (theme.Accent | theme.Bold).Of("▶")
)

var (
	// heldMark is where another branch is held.
	heldMark = theme.Accent.Of("▷")
	noMark   = theme.Plain.Of(" ")
	// quietFold marks a folded row whose number of children would tell nothing.
	quietFold = kit.Styled(theme.Dim, " +")
)

// rows draws the nodes of a shape.
type rows struct {
	*shape
	axis   *timeAxis
	folded func(Node) bool
}

func (r rows) Row(n Node) kit.Row {
	return debugger.Query(r.reader, func(v *debugger.View) kit.Row {
		switch {
		case n.group != nil:
			return r.groupRow(v, n.group)
		case n.arm != nil:
			return armRow(n.arm)
		case n.pending != nil:
			return pendingRow(v, n)
		}
		return r.stepRow(v, v.Trace.Step(n.step))
	})
}

type withoutGutter struct{ rows }

func (w withoutGutter) Row(n Node) kit.Row {
	row := w.rows.Row(n)
	row.Gutter = nil
	return row
}

func gutter(v *debugger.View, position theme.Span, def *flow.Def, indexes func() []int) kit.Line {
	breakpoint, breaks := v.BreakpointOn(def, indexes)
	switch {
	case !breaks:
		return kit.Line{position, noMark}
	case breakpoint.Condition+breakpoint.Hits != "":
		return kit.Line{position, BreakMark.Style.Of("◉")}
	}
	return kit.Line{position, BreakMark}
}

// label returns the text of a row: a mark, the list that the step is in if its parent does not tell, and a name.
func label(mark theme.Span, arm string, name theme.Span) kit.Line {
	if arm == "" {
		return kit.Line{mark, noMark, name}
	}
	return kit.Line{mark, (theme.Dim | theme.Italic).Of(" " + arm + " "), name}
}

// needs names the branches that a branch starts after.
func needs(arm *flow.Arm) kit.Line {
	var names []string
	for _, index := range arm.Needs {
		if defs := arm.Owner.Arms[index].Defs; len(defs) > 0 {
			names = append(names, defs[0].Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return kit.Styled(theme.Dim, "after "+strings.Join(names, ", "))
}

// needsOf is needs for a step that is a whole branch.
func needsOf(def *flow.Def) kit.Line {
	if def.Arm == nil || len(def.Arm.Defs) != 1 {
		return nil
	}
	return needs(def.Arm)
}

func armRow(arm *flow.Arm) kit.Row {
	name := arm.Label()
	switch {
	case arm.Owner.Kind == flow.Foreach:
		name = "each " + arm.Owner.As
	case arm.Slot == flow.SlotDo:
		name = "each time"
	}
	return kit.Row{Gutter: kit.Line{noMark, noMark}, Text: label(theme.Dim.Of("○"), "", theme.Plain.Of(name)), Detail: needs(arm)}
}

func pendingRow(v *debugger.View, n Node) kit.Row {
	def := n.pending
	name := theme.Plain
	position := noMark
	if held, ok := heldBefore(v, n); ok {
		position = heldMark
		if held.Hold == v.At.Hold {
			name, position = theme.Bold, HereMark
		}
	}
	row := kit.Row{
		Gutter: gutter(v, position, def, nil),
		Text:   label(theme.Dim.Of("○"), describe.Arm(&trace.Step{Def: def}), name.Of(def.Name)),
		Detail: needsOf(def),
	}
	if _, mocked := v.MockOn(def); mocked {
		row.Detail = kit.Styled(theme.Warn, describe.Source(trace.Mocked))
	}
	if row.Detail == nil {
		row.Detail = kit.Styled(theme.Dim, def.Summary)
	}
	return row
}

// heldBefore returns the hold of a live run just before a step that is still to come.
func heldBefore(v *debugger.View, n Node) (debugger.Position, bool) {
	held, ok := v.HeldIn(n.step)
	return held, ok && held.Def == n.pending && held.Step == debugger.NoStep
}

func (r rows) groupRow(v *debugger.View, group *Group) kit.Row {
	row := kit.Row{Gutter: kit.Line{noMark, noMark}, FoldMark: quietFold}
	count := len(group.Members)
	if group.failed {
		row.Text = kit.Line{theme.Mark(trace.Failed), (theme.Bad | theme.Bold).Of(fmt.Sprintf(" %d× ", count)), theme.Bad.Of(describe.FirstLine(group.Message))}
		return row
	}
	row.Text = label(theme.Mark(trace.Success), "", theme.Plain.Of(fmt.Sprintf("%d succeeded", count)))
	if group.reused {
		row.Text = label(theme.Mark(trace.Success), "", theme.Plain.Of(fmt.Sprintf("%d %s", count, describe.Source(trace.Reused))))
	}
	row.Right = r.axis.span(v, group.Members[0].Start, group.end)
	return row
}

func (r rows) stepRow(v *debugger.View, step *trace.Step) kit.Row {
	row := kit.Row{Gutter: kit.Line{noMark, noMark}, Text: stepLabel(v, step), Detail: r.notes(v, step)}
	if step.Role == trace.Plain {
		position := noMark
		if step.ID == v.At.Step {
			position = HereMark
		}
		row.Gutter = gutter(v, position, step.Def, step.Indexes)
	}
	if step.Role == trace.Iteration {
		row.FoldMark = quietFold
	} else if step.Undone() && len(step.Children) == 1 {
		row.FoldMark = kit.Line{} // Its note says that it was undone.
	}
	if took := describe.Took(step, v.Clock()); took != "" {
		row.Right = slices.Concat(kit.Plain(" "+took), r.axis.bar(v, step, !r.folded(Node{step: step.ID})))
	}
	return row
}

// stepLabel returns a step's mark and name. The mark is faint if the step lies ahead of the position.
func stepLabel(v *debugger.View, step *trace.Step) kit.Line {
	symbol, mood := describe.Mark(step)
	mark := theme.Mood(mood).Of(symbol)
	name := theme.Plain
	switch {
	case v.HeldFailure(step) != nil:
		mark = theme.Mark(trace.Failed)
	case step.Status == trace.Running && v.Status == trace.Interrupted:
		mark = theme.Mark(trace.Interrupted)
	case v.IsAhead(step) && step.Status != trace.Failed:
		mark.Style = theme.Dim
	}
	if step.ID == v.At.Step {
		name = theme.Bold
	} else if step.Status == trace.Skipped {
		name = theme.Dim
	}
	return label(mark, describe.Arm(step), name.Of(describe.Label(step)))
}

// notes says what is unusual about a step.
func (r rows) notes(v *debugger.View, step *trace.Step) kit.Line {
	notes := describe.NotesOn(step, v.Clock())
	add := func(mood trace.Mood, text string) { notes = append(notes, describe.Note{Text: text, Mood: mood}) }
	_, conflicts := v.Conflict(step.ID)
	switch failure := v.HeldFailure(step); {
	case conflicts:
		add(trace.Pending, v.WaitsFor(step))
	case step.Status == trace.Skipped && step.Parent.Status == trace.Skipped:
		return nil
	case failure != nil:
		add(trace.Bad, failure.Message)
	case step.Role == trace.Edit && len(step.Changes) > 0:
		add(trace.Quiet, describe.Change(step.Changes[0]))
	case step.Undone() && step.Children[len(step.Children)-1].Status == trace.Success:
		add(trace.Pending, "undone")
	case step.Status == trace.Failed && step.Detail().Error != nil && isLongLoop(step.Parent) && r.summaryOf(step.Parent).groupOf(step) == nil:
		add(trace.Bad, step.Detail().Error.Message)
	case len(notes) > 0:
	case step.Role == trace.Branch && int(step.Index) < len(step.Def.Arms):
		return needs(step.Def.Arms[step.Index])
	case step.Role == trace.Plain:
		return needsOf(step.Def)
	}
	for i, note := range notes {
		notes[i].Text = withoutExitCode(note.Text)
	}
	return NoteLine(notes)
}

// withoutExitCode leaves what a script said of its failure, if it said anything. A row seldom has room for both.
func withoutExitCode(note string) string {
	if code, said, found := strings.Cut(note, ": "); found && strings.HasPrefix(code, "exit code ") {
		return said
	}
	return note
}

// NoteLine shows the first line of each note.
func NoteLine(notes describe.Notes) (line kit.Line) {
	for i, note := range notes {
		if i > 0 {
			line = append(line, theme.Dim.Of(" · "))
		}
		line = append(line, theme.Mood(note.Mood).Of(describe.FirstLine(note.Text)))
	}
	return line
}
