package dap

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	protocol "github.com/google/go-dap"

	"github.com/ruflo-go/ruflo/debugger"
	"github.com/ruflo-go/ruflo/engine/flow"
)

// The filters for exception breakpoints.
const (
	uncaughtFailures = "uncaught"
	allFailures      = "all"
)

// breakpoints are the editor's, which it may set before it launches anything.
type breakpoints struct {
	// byFile has, by real path, those on lines. The Step of each is a name within that file.
	byFile  map[string][]debugger.Breakpoint
	filters []string
	// applied are those that the session has been given.
	applied []debugger.Breakpoint
}

func (b *breakpoints) stopOnFailure() bool { return len(b.filters) > 0 }

// onBreakpoint reports whether one holds where the session stands, which a move would leave without looking.
func (a *adapter) onBreakpoint() (holds bool) {
	a.session.Read(func(v *debugger.View) {
		if breakpoint, set := v.BreakpointOn(v.At.Def, nil); set && v.At.When == debugger.Before && (breakpoint.Hits == "" || breakpoint.Hits == "1") {
			result, err := v.Evaluate(v.At, cmp.Or(breakpoint.Condition, "true"))
			holds = err != nil || result != false
		}
	})
	return holds
}

func realPath(file string) string {
	path, _ := filepath.Abs(file)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// setBreakpoints replaces those of a file. Each goes to the step that its line is in.
func (a *adapter) setBreakpoints(arguments protocol.SetBreakpointsArguments) protocol.SetBreakpointsResponseBody {
	doc, readErr := flow.ReadFile(arguments.Source.Path)
	var outline *flow.Outline
	if doc != nil {
		outline, _ = flow.Link(doc, func(string, *flow.Doc) (*flow.Doc, error) { return nil, nil }).Outline()
	}
	body := protocol.SetBreakpointsResponseBody{Breakpoints: []protocol.Breakpoint{}}
	var set []debugger.Breakpoint
	for _, wanted := range arguments.Breakpoints {
		reply, err := protocol.Breakpoint{Line: wanted.Line}, cmp.Or(readErr, errors.New("there is no step on this line"))
		if def := stepOn(outline, wanted.Line+1-a.lineBase); def != nil {
			breakpoint := debugger.Breakpoint{Step: def.Name, Condition: wanted.Condition, Hits: wanted.HitCondition}
			if reply.Line, err = def.Line-1+a.lineBase, breakpoint.Check(outline); err == nil {
				set = append(set, breakpoint)
			}
		}
		if reply.Verified = err == nil; err != nil {
			reply.Message = err.Error()
		}
		body.Breakpoints = append(body.Breakpoints, reply)
	}
	if a.breakpoints.byFile == nil {
		a.breakpoints.byFile = map[string][]debugger.Breakpoint{}
	}
	a.breakpoints.byFile[realPath(arguments.Source.Path)] = set
	a.applyBreakpoints()
	return body
}

// stepOn returns the first of the steps that begin on a line, or on the nearest line above it.
func stepOn(outline *flow.Outline, line int) (found *flow.Def) {
	if outline == nil {
		return nil
	}
	for _, def := range outline.Defs[1:] {
		if def.Line <= line && (found == nil || def.Line > found.Line) {
			found = def
		}
	}
	return found
}

// applyBreakpoints gives the session the editor's breakpoints, in every place that a file's flow is called from.
func (a *adapter) applyBreakpoints() {
	b := &a.breakpoints
	if a.session == nil || a.launch.NoDebug {
		b.filters = slices.DeleteFunc(b.filters, func(string) bool { return a.launch.NoDebug })
		return
	}
	for _, old := range b.applied {
		_ = a.session.Unbreak(old) // Nothing is stored, so this cannot fail.
	}
	if b.applied = nil; slices.Contains(b.filters, allFailures) {
		b.applied = append(b.applied, debugger.Breakpoint{Failure: true})
	}
	a.session.Read(func(v *debugger.View) {
		paths := map[string]string{}
		for _, def := range v.Trace.Outline.Defs[1:] {
			if paths[def.File] == "" {
				paths[def.File] = realPath(def.File)
			}
			for _, breakpoint := range b.byFile[paths[def.File]] {
				if breakpoint.Step == def.Name {
					breakpoint.Step = def.Path()
					b.applied = append(b.applied, breakpoint)
				}
			}
		}
	})
	for _, breakpoint := range b.applied {
		if err := a.session.Break(breakpoint); err != nil {
			a.print("stderr", "%v\n", err)
		}
	}
}
