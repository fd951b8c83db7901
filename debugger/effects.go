package debugger

import (
	"github.com/ruflo-go/ruflo/engine/expr"
	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/machine"
)

// permits reports whether a hold may be let go without asking about effects.
func (d *driver) permits(h *hold) bool { return h.Failure != nil || d.permitsAttempt(h) }

// permitsAttempt reports whether a held step may be tried, and notes it if that touches the world.
func (d *driver) permitsAttempt(h *hold) bool {
	if !h.Def.Kind.Effect() || d.effected && d.config.AllowEffects || d.mocked(h) || d.certainlySkipped(h) {
		return true
	}
	d.effected = d.effected || d.config.AllowEffects
	return d.config.AllowEffects
}

func (d *driver) mocked(h *hold) bool {
	for _, pattern := range d.patterns {
		if pattern.Def.ID == h.Def.ID && pattern.Matches(pattern.Def, h.View.Indexes()) {
			return true
		}
	}
	return false
}

func (d *driver) certainlySkipped(h *hold) bool {
	gives := func(condition *expr.Expr, skips bool) bool {
		if condition == nil {
			return false
		}
		holds, err := condition.Bool(liveEnv(h.View, nil))
		return err == nil && holds == skips
	}
	step := d.steps[h.Def.ID]
	return h.Failure == nil && (gives(step.When, false) || gives(step.Unless, true))
}

// mayBeCaught reports whether the flow has a way to go on after a failure of this step.
func (d *driver) mayBeCaught(def *flow.Def) bool {
	for arm := def.Arm; arm != nil && arm.Owner.Arm != nil && arm.Slot != flow.SlotUndo; arm = arm.Owner.Arm {
		block := d.steps[arm.Owner.ID]
		if block.Retry != nil || block.JoinAny || arm.Slot == flow.SlotTry && block.HasCatch || arm.Slot == flow.SlotNotify ||
			block.Tolerate.Fixed > 0 || block.Tolerate.Template != nil {
			return true
		}
	}
	return false
}

// AllowEffects lets steps touch the world from now on, also in forks. A move that stopped for this goes on.
func (s *Session) AllowEffects() {
	s.mutex.Lock()
	s.config.AllowEffects = true
	var release releases
	if s.driving() && s.present && s.driver.interrupted != nil {
		retry := s.place().When == Failing
		release = s.driver.proceed(s.driver.interrupted, machine.Directive{Retry: retry})
	}
	s.mutex.Unlock()
	release.carryOut()
}
