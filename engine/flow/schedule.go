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

	// every is the period of an @every; any other schedule has ticks.
	every time.Duration
	ticks cron.Schedule
	zone  *time.Location
}

// Next returns the first tick after a time, or the zero time if there is none. A schedule such as "@every 10m"
// ticks at multiples of its period, so that every server finds the same ticks.
//
// When daylight saving moves the clock, a schedule that names hours still ticks once for each of its times: when the
// clock first shows that time, or jumps over it. One that ticks in every hour keeps its pace.
func (s *Schedule) Next(after time.Time) time.Time {
	if s.every > 0 {
		return after.Truncate(s.every).Add(s.every)
	}
	const everyHour = 1<<24 - 1
	if spec, ok := s.ticks.(*cron.SpecSchedule); !ok || spec.Hour&everyHour == everyHour {
		return s.ticks.Next(after.In(s.zone))
	}
	for shown := s.ticks.Next(onClock(after.In(s.zone))); !shown.IsZero(); shown = s.ticks.Next(shown) {
		if tick := firstShowing(shown, s.zone); tick.After(after) {
			return tick
		}
	}
	return time.Time{}
}

// onClock returns what a clock in a time's zone shows, as a time in UTC.
func onClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstShowing returns the first moment when a zone's clock shows a time, or a later one.
func firstShowing(shown time.Time, zone *time.Location) time.Time {
	// The zone's offset is that of the day before, or of the day after.
	by := func(day time.Duration) time.Time {
		_, offset := shown.Add(day).In(zone).Zone()
		return shown.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	before, after := by(-24*time.Hour), by(24*time.Hour)
	for _, t := range []time.Time{before, after} {
		if onClock(t).Equal(shown) {
			return t
		}
	}
	jump, _ := before.ZoneBounds()
	return jump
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
	} else if period, ok := strings.CutPrefix(s.Cron, "@every "); ok {
		// The library knows no days, and would quietly round any other period, even 0s, to a second or more.
		if s.every, err = value.ParseDuration(period); err != nil || s.every == 0 || s.every%time.Second != 0 {
			line.suspect("@every takes a duration of one or more whole seconds, such as 90s, 10m or 2d, not %.40q", period)
		}
	} else if s.ticks, err = cron.ParseStandard(s.Cron); err != nil {
		line.errorf("%.60q is not a schedule such as \"30 2 * * *\" (minute, hour, day, month, weekday from 0 for Sunday) or @daily: %v", s.Cron, err)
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
