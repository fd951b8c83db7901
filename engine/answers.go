package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/spell"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// ErrNoJournal means that the engine has no journal to find a run in.
var ErrNoJournal = errors.New("the engine has no journal")

// AnswerError means that a run does not take an answer: the person may not decide, nothing is open, and so on.
type AnswerError struct{ Err error }

func (e *AnswerError) Error() string { return e.Err.Error() }
func (e *AnswerError) Unwrap() error { return e.Err }

// Answer records a decision, a delegation, a signal or a cancellation for a run, whichever process drives it, if any.
// Of answers that race, one is recorded and the rest are refused. Call [Engine.Resume] next to carry a parked run on.
//
// A refusal is an [*AnswerError], which wraps [wait.ErrLate] for a decision after the deadline. Other errors wrap
// [journal.ErrRepeated] for a request id that the run has had, [journal.ErrFinished] and [journal.ErrNoRun].
func (e *Engine) Answer(id int64, answer wait.Answer) error {
	if e.journal == nil {
		return ErrNoJournal
	}
	if answer.User == "" {
		answer.User = LoginName()
	}
	sealer, err := e.prepareSignal(id, &answer)
	if answer.Verb != wait.Send && answer.Comment != "" {
		sealer = e.commentSealer(id)
	}
	if err == nil {
		err = e.journal.Post(id, answer.RequestID, func(run journal.Run, unread []journal.Mail) ([]byte, error) {
			if run.Status.Finished() {
				return nil, fmt.Errorf("%w (%s)", journal.ErrFinished, run.Status)
			}
			if run.Imported {
				return nil, ErrImported
			}
			answer.Sent = e.Now()
			answer.At = run.Clock(answer.Sent)
			if err := address(&answer, run.Waits, unread); err != nil {
				return nil, &AnswerError{err}
			}
			return journal.EncodeAnswer(answer, sealer)
		})
	}
	return aboutRun(id, err)
}

// prepareSignal checks a signal against the run's flow, and returns the sealer if its payload must be sealed.
func (e *Engine) prepareSignal(id int64, answer *wait.Answer) (journal.Sealer, error) {
	if answer.Verb != wait.Send {
		return nil, nil
	}
	run, err := e.journal.Run(id)
	if err != nil {
		return nil, err
	}
	program, err := e.pinned(run)
	if err != nil {
		return nil, err
	}
	if err := program.checkSignal(answer); err != nil {
		return nil, &AnswerError{err}
	}
	secrets := program.secrecy().written.Clone()
	if secrets.Learn(answer.Payload); !run.Sensitive && !secrets.Active() && len(program.secrecy().sources) == 0 {
		return nil, nil
	}
	return e.journal, e.checkKey(run)
}

// commentSealer returns the sealer for a comment, which may quote a secret of the run, or nil. Someone without the
// run's key cannot have been shown its secrets, and may still decide.
func (e *Engine) commentSealer(id int64) journal.Sealer {
	if run, err := e.journal.Run(id); err == nil && run.Sensitive && e.checkKey(run) == nil {
		return e.journal
	}
	return nil
}

// checkKey fails unless this process has a run's key. Mail sealed with another could never be read.
func (e *Engine) checkKey(run journal.Run) error {
	return e.journal.Records(run.ID, run.Records-1, func(record []byte) error {
		_, err := journal.ReadSecrets(record, e.journal)
		return err
	})
}

// checkSignal refuses a signal that no step of the flow could ever wait for, and makes its payload a value.
func (p *Program) checkSignal(answer *wait.Answer) (err error) {
	if answer.Payload, err = value.From(answer.Payload); err != nil {
		return fmt.Errorf("the payload is not JSON: %w", err)
	}
	var names []string
	for _, step := range p.plan.Steps[1:] {
		if step.Kind == flow.Wait {
			name, constant := step.Args.Constant()
			if !constant || value.Text(name) == answer.Signal {
				return nil
			}
			names = append(names, value.Text(name))
		}
	}
	return fmt.Errorf("no step of %s waits for the signal %q%s", p.Name(), answer.Signal, spell.Hint(answer.Signal, names))
}

// address checks an answer against a run's waits as they will be once its unread mail has been taken in. It ties a
// decision to the approval that it fits now, since others may be open by the time that the run reads it.
func address(answer *wait.Answer, recorded []*wait.Wait, unread []journal.Mail) error {
	switch answer.Verb {
	case wait.Send, wait.Cancel:
		return nil
	case wait.Decide, wait.Delegate:
	default:
		return fmt.Errorf("%q is not a kind of answer", answer.Verb)
	}
	waits := make([]*wait.Wait, len(recorded))
	for i, w := range recorded {
		waits[i] = new(*w)
	}
	for _, mail := range unread {
		switch earlier, err := mail.Answer(nil); {
		case err != nil:
			return err
		case earlier.Verb == wait.Cancel:
			return errors.New("it has been cancelled")
		case earlier.Verb != wait.Send:
			if w, err := wait.Route(waits, earlier); err == nil {
				w.Take(earlier)
			}
		}
	}
	w, err := wait.Route(waits, *answer)
	if err == nil {
		answer.Step = w.Path
	}
	return err
}

// delivery is an answer on its way to the machine: a mail, or one whose sender waits for a reply.
type delivery struct {
	wait.Answer
	mail  int64
	reply chan<- error
}

func (r *runner) fetchMail() {
	if rec := r.recorder; rec != nil && rec.created() && r.broken == nil {
		var mail []journal.Mail
		mail, r.broken = rec.journal.Mail(rec.id)
		r.takeMail(mail)
	}
}

func (r *runner) takeMail(mail []journal.Mail) {
	rec := r.recorder
	for _, letter := range mail {
		if letter.Number > rec.fetched && r.broken == nil {
			var answer wait.Answer
			if answer, r.broken = letter.Answer(rec.journal); r.broken == nil {
				answer.At = min(answer.At, r.read())
				r.answers, rec.fetched = append(r.answers, delivery{Answer: answer, mail: letter.Number}), letter.Number
			}
		}
	}
}

// receive queues an answer from this process, behind any that were recorded before it.
func (r *runner) receive(answer wait.Answer, reply chan<- error) {
	if answer.Verb == wait.Send {
		if err := r.checkSignal(&answer); err != nil {
			reply <- &AnswerError{err}
			return
		}
	}
	r.fetchMail()
	answer.Sent, answer.At = r.engine.Now(), r.read()
	r.answers = append(r.answers, delivery{Answer: answer, reply: reply})
}

func (r *runner) askScript() bool {
	answer := r.script(r.machine.Waits(), r.read())
	if answer == nil {
		return false
	}
	scripted := delivery{Answer: *answer}
	scripted.Payload, _ = value.From(scripted.Payload) // A payload that is not JSON arrives as null.
	scripted.At = max(scripted.At, r.now)
	scripted.Sent = r.clock.startedAt.Add(r.clock.paused + scripted.At)
	r.answers = append(r.answers, scripted)
	return true
}

func (r *runner) deliver() {
	next := r.answers[0]
	r.answers = slices.Delete(r.answers, 0, 1)
	var err error
	// Only a second interrupt of the driving process stops cleanup; a cancellation sent twice is one cancellation.
	if next.Verb != wait.Cancel || !r.machine.Cancelled() {
		err = r.apply(&machine.Input{Type: machine.Answered, Answer: &next.Answer})
	}
	r.hasten()
	if next.mail > 0 {
		r.recorder.read = next.mail
	}
	switch {
	case err != nil && next.reply != nil:
		next.reply <- &AnswerError{err}
	case err != nil:
		r.logged(0, fmt.Sprintf("the answer of %s was not taken: %v\n", next.As, err))
	case next.reply != nil && r.recorder != nil:
		r.recorder.replies = append(r.recorder.replies, next.reply)
	case next.reply != nil:
		next.reply <- nil
	}
}
