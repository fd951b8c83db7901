package server

import (
	"errors"
	"slices"
	"sync"
	"time"

	"connectrpc.com/connect"
	"golang.org/x/sync/errgroup"

	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/wait"
)

const (
	// The upkeep sweeps the store when it has changed or something is due, within these bounds.
	shortestRest, longestRest = 100 * time.Millisecond, time.Second
	// retryAfter is the pause before another try at a run, after a fault that may pass.
	retryAfter = 30 * time.Second
	// resumesAtOnce lets the claims of a backlog share commits.
	resumesAtOnce = 64
)

// upkeep carries on the runs that nobody drives, and starts those that are scheduled.
func (s *server) upkeep() {
	var complained time.Time
	for {
		changed, began := s.changed.next(), time.Now()
		next, err := s.sweep(began)
		if err != nil && time.Since(complained) > retryAfter {
			s.Logger.Error("timers and schedules are held up", "error", err)
			complained = time.Now()
		}
		// However many namespaces there are, a busy store does not keep the upkeep sweeping.
		rest := min(max(shortestRest, 10*time.Since(began)), time.Until(next))
		if !s.sleep(rest, nil) || !s.sleep(time.Until(next), changed) {
			return
		}
	}
}

// sweep returns when the next one is due.
func (s *server) sweep(now time.Time) (next time.Time, err error) {
	next = now.Add(longestRest)
	wake := func(at time.Time) {
		if at.Before(next) {
			next = at
		}
	}
	namespaces, err := s.DB.Namespaces()
	for _, namespace := range namespaces {
		if s.serves(namespace) && !s.draining() {
			t := s.tenant(namespace)
			err = errors.Join(err, t.fireSchedules(now, wake), t.carryOn(now, wake))
		}
	}
	return next, err
}

// standing tells whether a run has changed.
type standing struct {
	records int
	mail    int64
}

// attempt is the last try at a run. While the run stands as it did, no other follows before retry; none if that is zero.
type attempt struct {
	standing
	retry time.Time
}

// unattended returns the runs that have a timer due or an answer to take in, or whose process died.
func (t *tenant) unattended(now time.Time, wake func(time.Time)) (runs []journal.Run, hasMail map[int64]bool, err error) {
	// Runs that cannot go on stay at the head of the lists, so those are longer by their number.
	limit := t.upkeepRuns() + len(t.attempts)
	due, dueErr := t.store.Due(now.Add(longestRest), limit)
	answered, answeredErr := t.store.Answered(limit)
	interrupted, interruptedErr := t.store.Interrupted()
	if early := slices.IndexFunc(due, func(run journal.Run) bool { return run.Due.After(now) }); early >= 0 {
		wake(due[early].Due)
		due = due[:early]
	}
	hasMail = map[int64]bool{}
	for _, run := range answered {
		hasMail[run.ID] = true
	}
	slices.Reverse(interrupted)
	return slices.Concat(answered, due, interrupted), hasMail, errors.Join(dueErr, answeredErr, interruptedErr)
}

func (t *tenant) carryOn(now time.Time, wake func(time.Time)) error {
	runs, hasMail, err := t.unattended(now, wake)
	var (
		group errgroup.Group
		mutex sync.Mutex
	)
	group.SetLimit(resumesAtOnce)
	attempts, seen := map[int64]attempt{}, map[int64]bool{}
	for _, run := range runs {
		if seen[run.ID] {
			continue
		}
		seen[run.ID] = true
		group.Go(func() error {
			if made, keep := t.attempt(&run, hasMail[run.ID], now); keep {
				mutex.Lock()
				defer mutex.Unlock()
				attempts[run.ID] = made
			}
			return nil
		})
	}
	_ = group.Wait() // One run's trouble is logged, and stops no other.
	t.attempts = attempts
	return err
}

// attempt resumes a run, unless the last attempt says not to. The engine refuses what is not safe to resume.
func (t *tenant) attempt(run *journal.Run, hasMail bool, now time.Time) (_ attempt, keep bool) {
	made, cancelled := attempt{standing{records: run.Records}, now.Add(retryAfter)}, false
	if hasMail {
		mail, _ := t.store.Mail(run.ID) // Resuming meets the same fault, and reports it.
		for _, letter := range mail {
			answer, _ := letter.Answer(nil)
			made.mail, cancelled = letter.Number, cancelled || answer.Verb == wait.Cancel
		}
	}
	if last, tried := t.attempts[run.ID]; tried && last.standing == made.standing && (last.retry.IsZero() || now.Before(last.retry)) {
		return last, true
	}
	if run.Imported || heldByDebugger(run) && !cancelled {
		return attempt{standing: made.standing}, true
	}
	_, err := t.resume(run.ID, t.upkeepRuns(), parking(0))
	switch {
	case err == nil:
		t.log.Info("run resumed", "flow", run.Flow, "run", run.ID, "was", run.Status.String())
	case is[*connect.Error](err) || errors.Is(err, journal.ErrOwned) || errors.Is(err, journal.ErrFinished):
		return made, false // There is no room for it now, or another process came first.
	default:
		t.log.Warn("the run is left for a person to resume or cancel", "flow", run.Flow, "run", run.ID, "reason", err)
		if lasting(err) {
			made.retry = time.Time{}
		}
	}
	return made, true
}
