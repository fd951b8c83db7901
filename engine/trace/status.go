package trace

import (
	"fmt"
	"slices"
	"strings"
)

// Status is how a run or a step stands. Only a step is Skipped; only a run is Halted or Interrupted.
type Status uint8

// The statuses. The numbers are stored.
const (
	Running Status = iota
	Waiting
	Success
	Halted
	Failed
	Cancelled
	Skipped
	Interrupted
)

var statusNames = []string{"running", "waiting", "success", "halted", "failed", "cancelled", "skipped", "interrupted"}

func (s Status) String() string { return statusNames[s] }

// Symbol is the one-cell mark that tells the status without colour.
func (s Status) Symbol() string {
	return [...]string{"◐", "◔", "✓", "■", "✗", "⊘", "–", "!"}[s]
}

// Mood is how a status should look, whatever the palette.
type Mood uint8

// The moods.
const (
	Quiet Mood = iota
	Busy
	Good
	Pending
	Bad
)

// Mood returns that of the status.
func (s Status) Mood() Mood {
	switch s {
	case Running:
		return Busy
	case Success, Halted:
		return Good
	case Waiting, Interrupted:
		return Pending
	case Failed:
		return Bad
	}
	return Quiet
}

// Finished reports whether nothing more can happen.
func (s Status) Finished() bool { return s != Running && s != Waiting && s != Interrupted }

// Good reports whether it ended well.
func (s Status) Good() bool { return s == Success || s == Halted }

// MarshalText returns the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status's name.
func (s *Status) UnmarshalText(name []byte) error {
	i := slices.Index(statusNames, string(name))
	if i < 0 {
		return fmt.Errorf("%.40q is not a status: use %s", name, strings.Join(statusNames, ", "))
	}
	*s = Status(i)
	return nil
}
