package machine

import (
	"slices"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/trace"
)

// Mock supplies the outcome of the steps that a pattern covers, in place of their work.
type Mock struct {
	Pattern flow.Pattern
	// Results are used one for each attempt, and the last again after that. With none, the mock is removed.
	Results []Result
}

func (m *Machine) setMock(mock *Mock) {
	m.mocks = slices.DeleteFunc(m.mocks, func(old *Mock) bool {
		return old.Pattern.Def == mock.Pattern.Def && slices.Equal(old.Pattern.Indexes, mock.Pattern.Indexes)
	})
	if len(mock.Results) > 0 {
		m.mocks = append(m.mocks, new(*mock))
	}
}

func (m *Machine) mockFor(f *frame) (best *Mock) {
	for _, mock := range m.mocks {
		if mock.Pattern.Def == f.node.def && mock.Pattern.Matches(f.node.def, f.place.indexes()) &&
			(best == nil || mock.Pattern.Exactness() >= best.Pattern.Exactness()) {
			best = mock
		}
	}
	return best
}

func (m *Machine) useMock(f *frame, mock *Mock) {
	result := &mock.Results[0]
	if len(mock.Results) > 1 {
		mock.Results = mock.Results[1:]
	}
	f.marks |= trace.Mocked
	m.skipLists(f, len(f.node.lists), insideMocked)
	if result.Takes > 0 {
		f.phase, m.more(f).mocked = mocking, result
		f.alarm = m.startTimer(f, result.Takes)
		return
	}
	m.useResult(f, result)
}

func (m *Machine) continueMock(f *frame) bool {
	switch stop := f.stopped(); {
	case f.alarm == nil:
		m.useResult(f, f.mocked)
	case stop != nil:
		m.stopTimer(&f.alarm)
		m.settle(f, outcome{ending: aborted, err: stop})
	default:
		return false
	}
	return true
}
