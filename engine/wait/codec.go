package wait

import (
	"time"

	"github.com/ruflo-go/ruflo/engine/value"
)

// Code writes or reads the wait.
func (w *Wait) Code(c value.Coder) {
	value.Signed(c, &w.Step)
	for _, at := range []*time.Duration{&w.Since, &w.Deadline, &w.RemindAt, &w.EscalateAt} {
		value.Signed(c, at)
	}
	value.Name(c, &w.Kind)
	c.Texts(&w.Path, &w.Signal, &w.Message)
	for _, people := range []*[]string{&w.By, &w.Except, &w.CC, &w.Outcomes, &w.EscalateTo} {
		c.Strings(people)
	}
	value.Signed(c, &w.Need)
	for vote := range value.Each(c, &w.Votes) {
		vote.Code(c)
	}
}

// CodeAll writes or reads waits.
func CodeAll(c value.Coder, waits *[]*Wait) {
	for w := range value.Each(c, waits) {
		if c.Reading() {
			*w = &Wait{}
		}
		(*w).Code(c)
	}
}

// Code writes or reads the vote.
func (v *Vote) Code(c value.Coder) {
	c.Texts(&v.By, &v.Outcome, &v.Comment, &v.User)
	c.Time(&v.At)
	c.Flags(&v.Alone)
}

// Code writes or reads the answer.
func (a *Answer) Code(c value.Coder) {
	value.Name(c, &a.Verb)
	c.Texts(&a.RequestID, &a.As, &a.User, &a.Step, &a.Outcome, &a.Comment, &a.To, &a.Signal)
	c.Value(&a.Payload)
	c.Time(&a.Sent)
	value.Signed(c, &a.At)
}
