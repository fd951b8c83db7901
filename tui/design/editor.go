package design

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ruflo-go/ruflo/designer"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/tui/kit"
	"github.com/ruflo-go/ruflo/tui/theme"
)

// runEditor lets the user's editor change a text, in a file of this name that only the user can read. It starts at a
// line if it knows how. Done is not called if the editor fails or changes nothing.
func (s *screen) runEditor(name string, text []byte, line int, done func(edited []byte)) {
	kit.Await(s.app, "Starting the editor", func() (string, error) {
		dir, err := os.MkdirTemp("", "ruflo-edit-")
		if err != nil {
			return "", err
		}
		file := filepath.Join(dir, name)
		return file, os.WriteFile(file, text, 0o600)
	}, func(file string) {
		editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
		arguments := []string{"-c", editor + ` "$@"`, "editor"}
		if slices.Contains([]string{"vi", "vim", "nvim", "nano", "emacs", "micro", "kak"}, filepath.Base(strings.Fields(editor)[0])) {
			arguments = append(arguments, "+"+strconv.Itoa(max(line, 1)))
		}
		s.app.Exec(exec.Command("sh", append(arguments, file)...), func(failure error) {
			kit.Await(s.app, "Editing", func() ([]byte, error) {
				defer os.RemoveAll(filepath.Dir(file))
				if failure != nil {
					return nil, errors.New(editor + " ended with " + failure.Error() + ", so nothing was changed; $EDITOR chooses the editor")
				}
				return os.ReadFile(file)
			}, func(edited []byte) {
				if !bytes.Equal(edited, text) {
					done(edited)
				}
			})
		})
	})
}

func (s *screen) editFlow() {
	s.known(func(a *designer.Analysis) {
		line := s.faultLine()
		if notes := a.Notes(s.selected()); notes != nil && notes.Step != nil {
			line = notes.Step.Node.Line
		}
		name := "flow" + cmp.Or(filepath.Ext(s.origin.File), ".yaml")
		s.runEditor(name, a.Bytes, line, func(edited []byte) { s.replaceText("editing the text", edited, func() {}) })
	})
}

func (s *screen) editSteps() {
	span := s.span()
	if span.Role != designer.Step {
		s.editFlow()
		return
	}
	text, err := designer.StepsText(span.Written())
	if err != nil {
		s.refuse(err)
		return
	}
	var take func(edited []byte)
	take = func(edited []byte) {
		steps, err := designer.ParseSteps("step.yaml", edited)
		if err == nil {
			s.apply("editing "+s.spanName(span), span.Replace(steps...))
			return
		}
		s.app.Ask("That does not parse", faultLines(err),
			kit.Option{Key: "e", Label: "Edit it again", Do: func() { s.runEditor("step.yaml", edited, lineOf(err), take) }},
			kit.Option{Key: "esc", Label: "Discard the change"})
	}
	s.runEditor("step.yaml", text, 1, take)
}

func lineOf(err error) int {
	if problems, ok := errors.AsType[flow.Problems](err); ok {
		return problems[0].Line
	}
	return 0
}

func (s *screen) faultLine() int { return lineOf(s.session.Fault) }

func faultLines(err error) []kit.Line {
	problems, ok := errors.AsType[flow.Problems](err)
	if !ok {
		return kit.Lines(theme.Bad, "✗ "+err.Error())
	}
	problem := problems[0]
	problem.File = filepath.Base(problem.File)
	return slices.Concat(kit.Lines(theme.Bad, "✗ "+problem.Error()), []kit.Line{nil}, kit.Lines(theme.Plain, problem.Excerpt()))
}

func (s *screen) drawFault(c kit.Canvas) {
	s.detail.shown = detailKey{}
	s.detail.view.SetLines(append(slices.Insert(faultLines(s.session.Fault), 0, nil), nil,
		kit.Hint("enter", "mends the lines around the error here"), kit.Hint("e", "opens the text in $EDITOR")))
	s.detail.view.Draw(kit.Pane{Title: kit.Plain("The text cannot be shown as steps")}.Draw(c, true))
}

// mendReach is how many lines on each side of a syntax error are offered for editing.
const mendReach = 4

// mend edits the lines around a syntax error, one field each.
func (s *screen) mend() {
	text, _ := s.session.Text() // A text with a fault is returned as it is.
	if !utf8.Valid(text) || s.faultLine() == 0 {
		s.editFlow()
		return
	}
	lines := strings.Split(string(text), "\n")
	at := min(s.faultLine(), len(lines)) - 1
	first, end := max(at-mendReach, 0), min(at+mendReach+1, len(lines))
	form := &kit.Form{Title: "Mend the text"}
	edited := func() []byte {
		result := slices.Clone(lines)
		for i, field := range form.Fields {
			result[first+i] = field.Value + lines[first+i][len(strings.TrimSuffix(lines[first+i], "\r")):]
		}
		return []byte(strings.Join(result, "\n"))
	}
	for i := first; i < end; i++ {
		form.Fields = append(form.Fields, &kit.Field{Label: strconv.Itoa(i + 1), Value: strings.TrimSuffix(lines[i], "\r")})
	}
	state, checks := faultLines(s.session.Fault)[:1], background{app: s.app}
	for _, field := range form.Fields {
		field.Preview = func(string) []kit.Line { return state }
	}
	form.Changed = func(*kit.Field) {
		text := edited()
		checks.run(func() func() {
			lines := kit.Lines(theme.Good, "✓ It parses")
			if fault := s.origin.Read(text).Fault; fault != nil {
				lines = faultLines(fault)[:1]
			}
			return func() { state = lines; form.Refresh() }
		})
	}
	form.Submit = func() error { s.replaceText("mending the text", edited(), func() {}); return nil }
	s.app.Form(form)
	form.Focus(form.Fields[at-first])
}
