package theme

import "github.com/ruflo-go/ruflo/engine/flow"

// Icon returns the one-cell mark of a kind of step.
func Icon(kind flow.Kind) Span {
	switch kind {
	case flow.Task:
		return Accent.Of("ƒ")
	case flow.Run:
		return Accent.Of("$")
	case flow.HTTP:
		return Accent.Of("⇄")
	case flow.Log:
		return Dim.Of("¶")
	case flow.Set:
		return Info.Of("=")
	case flow.Unset:
		return Info.Of("≠")
	case flow.If:
		return Number.Of("◇")
	case flow.Switch:
		return Number.Of("◆")
	case flow.Parallel:
		return Number.Of("∥")
	case flow.Foreach, flow.While:
		return Number.Of("↻")
	case flow.Break:
		return Number.Of("↧")
	case flow.Continue:
		return Number.Of("↥")
	case flow.Try:
		return Number.Of("△")
	case flow.Subflow:
		return Number.Of("▣")
	case flow.Sleep:
		return Warn.Of("◷")
	case flow.Wait:
		return Warn.Of("⚑")
	case flow.Approval:
		return Warn.Of("✎")
	case flow.Fail:
		return Bad.Of("✗")
	case flow.Halt:
		return Good.Of("■")
	}
	return Number.Of("≡")
}
