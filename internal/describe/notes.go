package describe

import (
	"fmt"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
	"github.com/ruflo-go/ruflo/internal/plural"
)

// Note is one thing to know about a step, and the mood to paint it in.
type Note struct {
	Text string
	Mood trace.Mood
}

// Notes are in the order to show them.
type Notes []Note

// String joins the notes with commas.
func (n Notes) String() string {
	texts := make([]string, len(n))
	for i, note := range n {
		texts[i] = note.Text
	}
	return strings.Join(texts, ", ")
}

func (n *Notes) add(mood trace.Mood, text string) {
	if text != "" {
		*n = append(*n, Note{text, mood})
	}
}

// NotesOn says what there is to know about a step beside its label, mark and duration, at a time on the run's clock.
// It takes the same time however many steps are inside.
func NotesOn(step *trace.Step, now time.Duration) (notes Notes) {
	detail := step.Detail()
	notes.add(trace.Quiet, iterations(step))
	if failed := detail.Iterations.Failed; failed > 0 {
		notes.add(trace.Bad, fmt.Sprintf("%d failed", failed))
	}
	notes.add(trace.Pending, Source(step.Marks))
	if len(detail.Retries) > 0 && !Pausing(step) {
		notes.add(trace.Pending, Attempts(len(step.Attempts())))
	}
	notes.add(trace.Pending, Waiting(step, now))
	for _, delegation := range Delegations(detail.Wait) {
		notes.add(trace.Quiet, delegation)
	}
	if !step.Ended() {
		notes.add(trace.Quiet, detail.Progress)
	}
	switch step.Status {
	case trace.Skipped:
		notes.add(trace.Quiet, "skipped: "+detail.Reason)
	case trace.Cancelled:
		notes.add(trace.Quiet, "cancelled")
	default:
		notes.add(trace.Quiet, detail.Reason)
	}
	if failure := OwnFailure(step); failure != nil {
		notes.add(trace.Bad, failure.Message)
	}
	if step.Status == trace.Failed && ToleratedBy(step) > 0 {
		notes.add(trace.Quiet, "allowed to fail")
	}
	return notes
}

// OwnFailure returns the error that began at a step; nil if it did not fail, or only passed on that of a step inside.
func OwnFailure(step *trace.Step) *trace.Error {
	failure := step.Detail().Error
	// A view that forgets the steps inside a block can tell only by the path in the error.
	if !step.Origin() || len(step.Children) == 0 && (step.Role != trace.Plain || failure.Step != step.Path()) {
		return nil
	}
	return failure
}

// Progress returns how many iterations of a loop have ended, and how many it has items for; 0 if that is not known.
func Progress(step *trace.Step) (ended, total int) {
	if items, ok := step.Detail().Args.(*value.List); ok && IsLoop(step) {
		total = items.Len()
	}
	return int(step.Detail().Iterations.Ended), total
}

// IsLoop reports whether a step is a loop, as against one of its iterations.
func IsLoop(step *trace.Step) bool { return step.Role == trace.Plain && step.Def.Kind.Loop() }

func iterations(step *trace.Step) string {
	switch ended, total := Progress(step); {
	case total > 0:
		return fmt.Sprintf("%d/%d", ended, total)
	case ended > 0 || IsLoop(step) && step.Status.Good():
		return plural.Count(ended, "iteration")
	}
	return ""
}

// Attempts counts the tries at a step that was retried.
func Attempts(count int) string { return plural.Count(count, "attempt") }

// Retry tells of a step's latest failed attempt, for a log.
func Retry(step *trace.Step) string {
	retries := step.Detail().Retries
	last := retries[len(retries)-1]
	return fmt.Sprintf("attempt %d failed: %s; trying again in %s", len(retries), last.Error.Message, Ticking(last.Delay))
}

// Source says where the outcome of a step came from if it was not executed: "mocked", "reused" or "".
func Source(marks trace.Marks) string {
	switch {
	case marks&trace.Mocked != 0:
		return "mocked"
	case marks&trace.Reused != 0:
		return "reused"
	}
	return ""
}

// Pausing reports whether a step is between a failed attempt and the next.
func Pausing(step *trace.Step) bool {
	retries := step.Detail().Retries
	return !step.Ended() && len(retries) > 0 && retries[len(retries)-1].Next == 0
}

// Waiting says what a step waits for at a time on the run's clock: its next attempt, an answer, or nothing ("").
func Waiting(step *trace.Step, now time.Duration) string {
	switch detail := step.Detail(); {
	case Pausing(step):
		last := detail.Retries[len(detail.Retries)-1]
		text := fmt.Sprintf("attempt %d in %s", len(detail.Retries)+1, Ticking(last.End+last.Delay-now))
		if last.Error != nil {
			text += ", after: " + last.Error.Message
		}
		return text
	case step.Status == trace.Waiting && detail.Wait != nil:
		return Awaited(detail.Wait, now)
	}
	return ""
}

// Delegations tells who has handed an approval over, to whom, when and why. The wait may be nil.
func Delegations(w *wait.Wait) (lines []string) {
	if w == nil {
		return nil
	}
	for _, d := range w.Delegations {
		line := fmt.Sprintf("%s delegated to %s at %s", d.From, d.To, d.At.UTC().Format("2006-01-02 15:04 UTC"))
		if d.Comment != "" {
			line += " (" + d.Comment + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// Awaited says what a wait is for, at a time on its run's clock.
func Awaited(w *wait.Wait, now time.Duration) string {
	switch pending := w.Pending(now); {
	case w.Kind == wait.Signal:
		return "waits for the signal " + w.Signal
	case w.Kind == wait.Sleep:
		return "sleeps for " + Ticking(w.Deadline-now)
	case w.Outcome() != "":
		return w.Outcome()
	case len(pending) == 0:
		return "waits for approval"
	case w.Need-len(w.Votes) > 1:
		return fmt.Sprintf("waits for approval by %d of %s", w.Need-len(w.Votes), strings.Join(pending, ", "))
	default:
		return "waits for approval by " + strings.Join(pending, " or ")
	}
}

// FirstLine returns a text up to its first line break.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// List joins the first few of so many names with commas, and counts the rest: "a, b and 3 more".
func List(first []string, total int) string {
	list := strings.Join(first, ", ")
	if total > len(first) {
		list += fmt.Sprintf(" and %d more", total-len(first))
	}
	return list
}
