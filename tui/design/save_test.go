package design_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func (d *desk) drafts() (texts string) {
	blobs, err := d.Store.Blobs("draft")
	d.must(err)
	for _, listed := range blobs {
		if blob, _ := d.Store.Blob("draft", listed.Name); blob != nil {
			texts += string(blob.Data)
		}
	}
	return texts
}

func TestAKilledTerminalLeavesADraft(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			d, term := openFile(t, "steps: []\n")
			term.Type("alog\r\thalf typed")
			if term.Wait("half typed"); signal == syscall.SIGKILL {
				term.WaitFor("the draft", func(string) bool { return strings.Contains(d.drafts(), "half typed") })
			}
			term.Signal(signal)
			term.WaitExit()

			term = d.open("flow.yaml")
			term.Wait("Restore the draft?")
			term.Press("r")
			d.expectSaved(term, "steps:\n  - log: half typed\n")
			if d.drafts() != "" {
				t.Error("a draft outlives the save")
			}
		})
	}
}

func TestQuittingWithChangesAsks(t *testing.T) {
	d, term := openFile(t, three)
	term.Type("dq")
	term.Wait("Save the changes to flow.yaml?")
	term.Press("esc", "q", "d")
	if term.WaitExit(); d.read("flow.yaml") != three || d.drafts() != "" {
		t.Error("discarding changed the file, or left a draft")
	}
}

func TestAFileChangedMeanwhileIsNotOverwritten(t *testing.T) {
	d, term := openFile(t, three)
	theirs := strings.Replace(three, "done", "theirs", 1)
	d.write("flow.yaml", theirs)
	term.Press("J", "ctrl+s")
	term.Wait("Changed by someone else")
	term.Press("d")
	term.Wait("log: theirs")
	if d.read("flow.yaml") != theirs {
		t.Error("their change is gone")
	}
	term.Press("esc", "l", "G", "k", "enter")
	term.Type("!\r")
	d.expectSaved(term, strings.Replace(theirs, "theirs", "theirs!", 1))
}

func TestStoredVersionsConflictAndHistory(t *testing.T) {
	d := newDesk(t)
	d.store("order", three)
	term := d.open("order")
	d.store("order", strings.Replace(three, "done", "theirs", 1))
	term.Press("J", "ctrl+s")
	term.Wait("Changed by someone else")
	term.Press("o")
	term.Wait("as version 3")
	term.Press("H")
	term.Wait("What v3 changed", "moved")
	term.Press("j")
	term.Wait("What v2 changed", "+     log: theirs")
	term.Press("enter", "ctrl+s")
	term.Wait("as version 4")
	if latest, err := d.Store.Version("order", 0); err != nil || !strings.Contains(string(latest.Text), "theirs") {
		t.Errorf("%v: %s", err, latest.Text)
	}
}

func TestAFileThatDoesNotParseOpensOnItsError(t *testing.T) {
	d, term := openFile(t, "steps:\r\n  - log: 'open\r\n")
	term.Wait("flow.yaml:2:", "does not parse")
	term.Type("\r'")
	term.Wait("It parses")
	term.Press("enter")
	term.Wait("¶ log")
	d.expectSaved(term, "steps:\r\n  - log: 'open'\r\n")
	term.Press("u")
	term.Wait("does not parse")
}
