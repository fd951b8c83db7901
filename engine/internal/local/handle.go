package local

import (
	"sync"

	"github.com/ruflo-go/ruflo/engine/internal/core"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// Handle reaches a run from other goroutines. What is asked of a run that is over is never done or answered.
type Handle struct {
	// ID is the run's number, or 0 without a journal.
	ID int64

	mutex sync.Mutex
	// host is nil once the run is over, when it may serve another.
	host *Host
}

func (h *Handle) post(letter message) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.host != nil {
		h.host.post(letter)
	}
}

func (h *Handle) detach() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.host = nil
}

// Cancel cancels the run, and the second time its undos too.
func (h *Handle) Cancel() { h.post(message{do: (*Host).cancel, leaves: true}) }

// Suspend lets the attempts in flight finish, and gives the run up. One that could not be resumed is cancelled.
func (h *Handle) Suspend() { h.post(message{do: (*Host).suspend, leaves: true}) }

// Answer gives the run an answer, behind any that were left for it before. Reply is called once that is on record.
func (h *Handle) Answer(answer wait.Answer, reply func(error)) {
	h.post(message{do: func(h *Host) {
		h.storage.FetchMail()
		h.run.Answers.Receive(answer, func(refusal error) {
			if refusal != nil {
				reply(refusal)
			} else {
				h.storage.SaveSoon(reply)
			}
		})
	}})
}

// Do has the run's driver do something to it.
func (h *Handle) Do(do func(*core.Run)) {
	h.post(message{do: func(h *Host) {
		h.shared = true // It may keep what it is given.
		do(&h.run)
	}})
}
