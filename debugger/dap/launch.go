package dap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	protocol "github.com/google/go-dap"

	"github.com/ruflo-go/ruflo/debugger"
	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// launchArguments are the attributes of an editor's launch configuration.
type launchArguments struct {
	// Program is a flow, and Run the number of a recorded run to open in its place.
	Program string
	Run     int64
	// Input is an object, or the name of a file. Mocks are outputs by step path.
	Input                json.RawMessage
	Mocks                map[string]json.RawMessage
	Cwd                  string
	StopOnEntry, NoDebug bool
}

func (l *launchArguments) file(name string) string {
	if !filepath.IsAbs(name) {
		name, _ = filepath.Abs(filepath.Join(l.Cwd, name))
	}
	return name
}

func (l *launchArguments) input() (*value.Object, error) {
	if len(l.Input) == 0 {
		return value.Empty, nil
	}
	input, err := value.ParseJSON(l.Input)
	if name, isFile := input.(string); isFile {
		var text []byte
		if text, err = os.ReadFile(l.file(name)); err == nil {
			input, err = flow.ParseData(name, text)
		}
	}
	// Lua has one table for both, so Neovim sends an empty object as an empty list.
	if object, ok := input.(*value.Object); ok || err != nil || input == nil || value.Equal(input, value.NewList()) {
		return object, err
	}
	return nil, errors.New("input is an object, or the name of a file that holds one")
}

func (a *adapter) start(raw json.RawMessage) (err error) {
	if a.session != nil {
		return errors.New("a flow has already been launched")
	}
	a.launch = launchArguments{}
	if err := json.Unmarshal(raw, &a.launch); err != nil {
		return fmt.Errorf("in the launch configuration: %w", err)
	}
	config := debugger.Config{Engine: a.engine, AllowEffects: true}
	if a.launch.Run != 0 {
		a.session, err = debugger.Open(config, a.launch.Run)
	} else {
		a.session, err = a.launchProgram(config)
	}
	if err == nil {
		a.applyBreakpoints()
		a.afterwards = a.begin
	}
	return err
}

func (a *adapter) launchProgram(config debugger.Config) (*debugger.Session, error) {
	ref := a.launch.Program
	if ref == "" {
		return nil, errors.New("the launch configuration needs program: a flow's file, or the name of a stored flow")
	} else if flow.IsFile(ref) {
		ref = a.launch.file(ref)
	}
	start := debugger.Start{Dir: a.launch.Cwd, Mocks: map[string][]engine.Outcome{}, Options: []engine.RunOption{engine.Observe(a.narrator())}}
	var err error
	if start.Doc, err = a.engine.Loader()(ref, &flow.Doc{}); start.Doc == nil {
		return nil, err
	}
	if start.Input, err = a.launch.input(); err != nil {
		return nil, err
	}
	for path, text := range a.launch.Mocks {
		output, err := value.ParseJSON(text)
		if err != nil {
			return nil, fmt.Errorf("in the mock of %s: %w", path, err)
		}
		start.Mocks[path] = []engine.Outcome{{Output: output}}
	}
	return debugger.Launch(config, start)
}

// narrator returns an observer that sends logs to the editor, and says how to answer what waits.
func (a *adapter) narrator() func(engine.Update) {
	names := map[int32]string{}
	return func(update engine.Update) {
		for _, e := range update.Events {
			switch {
			case e.Type == trace.Started:
				names[e.ID] = update.Outline.Defs[e.Def].Name
			case e.Type == trace.Ended:
				delete(names, e.ID)
			case e.Type == trace.Logged:
				a.print("stdout", "%[1]s: %[2]s\n", names[e.ID], strings.ReplaceAll(strings.TrimSuffix(e.Data.Text, "\n"), "\n", "\n"+names[e.ID]+": "))
			case e.Type == trace.Awaiting && e.Data.Wait.Kind != wait.Sleep:
				a.print("console", "%s waits; answer run %d with approve, reject or signal on the command line\n", e.Data.Wait.Path, update.Header.Run)
			}
		}
	}
}

// begin sets the run going once it has been both launched and configured.
func (a *adapter) begin() {
	if a.session == nil || !a.configured {
		return
	}
	switch state := a.session.State(); {
	case a.launch.Run != 0 || state.At.When == debugger.After:
		a.report(state)
	case a.onBreakpoint():
		a.stopped("breakpoint", "")
	case a.launch.StopOnEntry && !a.launch.NoDebug:
		a.stopped("entry", "")
	default:
		a.goOn()
	}
}

func (a *adapter) goOn() {
	if err := a.session.Move(debugger.Move{Stride: debugger.Continue}); err != nil {
		a.print("stderr", "%v\n", err)
	}
	a.awaitStop()
}

func (a *adapter) move(thread int, stride debugger.Stride, backwards bool) error {
	if place, current := a.placeOf(thread); !current {
		if err := a.session.Switch(place); err != nil {
			return err
		}
	}
	a.continuing = stride == debugger.Continue && !backwards
	err := a.session.Move(debugger.Move{Stride: stride, Backwards: backwards})
	if errors.Is(err, debugger.ErrRunning) {
		return err
	}
	// An editor takes a move for begun, so one that goes nowhere still ends in a stop.
	if a.frames, a.containers, a.afterwards = nil, nil, a.awaitStop; err != nil {
		a.print("console", "%v\n", err)
	}
	return nil
}

func (a *adapter) awaitStop() {
	session := a.session
	go func() {
		state, err := session.Wait(a.ctx)
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if err == nil && a.session == session && a.ctx.Err() == nil {
			a.report(state)
		}
	}()
}

func (a *adapter) report(state debugger.State) {
	if state.Stop.Err != nil {
		a.print("stderr", "the breakpoint's condition is broken: %v\n", state.Stop.Err)
	}
	switch reason := state.Stop.Reason; {
	case state.Err != nil, reason == debugger.AtEnd && a.launch.Run == 0:
		a.finish(state)
	case state.At.When == debugger.Failing && (a.launch.Run != 0 || state.Mode == debugger.History || a.breakpoints.stopOnFailure()):
		var failure *trace.Error
		a.session.Read(func(v *debugger.View) { failure = v.LastError(v.At) })
		a.stopped("exception", failure.Error())
	case reason == debugger.AtPresent && a.continuing && a.onBreakpoint():
		a.stopped("breakpoint", "")
	case reason == debugger.AtFailure, reason == debugger.AtPresent && a.continuing && state.Driving:
		a.goOn()
	case reason == debugger.AtBreakpoint || reason == debugger.Paused:
		a.stopped(string(reason), "")
	default:
		a.stopped("step", "")
	}
}

func (a *adapter) stopped(reason, text string) {
	a.frames, a.containers = nil, nil
	a.emit("stopped", protocol.StoppedEventBody{Reason: reason, Text: value.Printable(text), ThreadId: a.currentThread(), AllThreadsStopped: true})
}

func (a *adapter) finish(state debugger.State) {
	code := 0
	a.session.Read(func(v *debugger.View) {
		var cause error
		if failure := v.Trace.Error(); failure != nil {
			cause = failure
		}
		if cause = cmp.Or(state.Err, cause); cause != nil {
			code = 1
			a.print("stderr", "run %d: %s: %v\n", v.Trace.Run, v.Status, cause)
		} else {
			a.print("console", "run %d: %s: %s\n", v.Trace.Run, v.Status, value.Preview(v.Trace.Result(), longestValue))
		}
	})
	a.emit("exited", protocol.ExitedEventBody{ExitCode: code})
	a.emit("terminated", nil)
}

// terminate cancels the run, as an interrupt would, and reports its end.
func (a *adapter) terminate() {
	session := a.session
	going := session.State().Running
	go func() {
		err := session.Leave(debugger.Cancel)
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if state := session.State(); !going && a.ctx.Err() == nil {
			state.Err = cmp.Or(state.Err, err)
			a.finish(state)
		}
	}()
}

func (a *adapter) disconnect(arguments *protocol.DisconnectArguments) error {
	if a.session != nil && arguments != nil && arguments.TerminateDebuggee && a.session.State().Driving {
		return a.session.Leave(debugger.Cancel)
	}
	return nil
}
