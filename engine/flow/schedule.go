package flow

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/ruflo-go/ruflo/engine/value"
)

// Schedule says when a server starts a stored flow.
type Schedule struct {
	// Timezone is "" for UTC.
	Cron, Timezone string
	// Input is never nil.
	Input *value.Object

	ticks cron.Schedule
	zone  *time.Location
}

// Next returns the first tick after a time, or the zero time if there is none. A schedule such as "@every 10m"
// ticks at multiples of its period, so that every server finds the same ticks.
func (s *Schedule) Next(after time.Time) time.Time {
	if every, ok := s.ticks.(cron.ConstantDelaySchedule); ok {
		return after.Truncate(every.Delay).Add(every.Delay)
	}
	return s.ticks.Next(after.In(s.zone))
}

func (p *parser) schedule(f field) *Schedule {
	if f.Node == nil {
		return nil
	}
	f = f.object(describe(flowFields, "schedule"))
	line, zone, input := f.get("cron"), f.get("timezone"), f.get("input")
	s := &Schedule{Cron: strings.TrimSpace(line.word()), Timezone: zone.word(), Input: value.Empty}
	before := p.errors
	var err error
	if s.zone, err = time.LoadLocation(s.Timezone); err != nil {
		zone.errorf("%.60q is not a time zone such as Europe/Berlin or UTC", s.Timezone)
	}
	if s.Cron == "" {
		return nil
	}
	if strings.Contains(s.Cron, "TZ=") {
		line.errorf("the time zone of a schedule goes in `timezone`")
	} else if s.ticks, err = cron.ParseStandard(s.Cron); err != nil {
		line.errorf("%.60q is not a schedule such as \"30 2 * * *\" (minute, hour, day, month, weekday) or @daily: %v", s.Cron, err)
	} else if s.ticks.Next(time.Unix(0, 0).UTC()).IsZero() {
		line.errorf("the schedule %q names a day that never comes", s.Cron)
	}
	if input.is(Mapping, "a mapping") {
		s.Input, _ = input.data().(*value.Object)
		for _, pair := range input.Pairs {
			if declared := p.doc.Input(pair.Key.Text); declared != nil && declared.Secret {
				p.noteSecrets(pair.Value, alwaysSecret, false)
			}
		}
		p.noteSecrets(input.Node, nil, false)
	}
	if _, err := p.doc.Admit(s.Input, false); err != nil {
		f.errorf("a scheduled run could not start, so mend `schedule.input`: %v", err)
	}
	if p.errors > before {
		return nil
	}
	return s
}
