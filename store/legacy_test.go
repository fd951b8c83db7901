package store_test

import (
	"testing"

	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/engine/wait"
)

// The first release parked this run after steps that now give other values, or are refused: int(19.990 * 100),
// "0" != 0, a month before 31 March, the layout YYYY, and a wait of 100000d. The result is the one that it gave.
func TestARunOfTheFirstReleaseKeepsWhatItRecorded(t *testing.T) {
	e := engine.New(engine.WithJournal(unpacked(t, "testdata/legacy-run.db.gz")))
	check(e.Answer(1, wait.Answer{Verb: wait.Send, Signal: "go"}))
	result := must(must(e.Resume(t.Context(), 1)).Wait())
	equal(t, value.JSON(result.Value), `["1998 1.1","4.2e-07 0.15 2 0.30000000000000004","03 YYYY",true,`+
		`[0.1,0.2,0.30000000000000004],303,[1,0.6666666666666666,0.3333333333333333]]`)
}
