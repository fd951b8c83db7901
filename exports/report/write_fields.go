package report

import (
	"cmp"
	"reflect"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// line is JSON being appended to. Each key comes with the punctuation before it.
type line []byte

func (l line) text(key, text string) line {
	l, _ = jsontext.AppendQuote(append(l, key...), text) // Its only error reports bytes that it has replaced.
	return l
}

func (l line) optional(key, text string) line {
	if text == "" {
		return l
	}
	return l.text(key, text)
}

func (l line) number(key string, n float64) line {
	return strconv.AppendFloat(append(l, key...), n, 'f', -1, 64)
}

func (l line) integer(key string, n int) line {
	return strconv.AppendInt(append(l, key...), int64(n), 10)
}

func (l line) datum(key string, d *datum) line {
	if d == nil {
		return l
	}
	return value.AppendJSON(append(l, key...), d.Value)
}

// openSummary writes what the report says of the whole run, without the closing brace.
func (w *writer) openSummary() {
	t := w.trace
	l := line(w.AvailableBuffer()).integer(`{"format":`, Format).integer(`,"run":`, int(t.Run)).text(`,"flow":`, t.Flow)
	if t.Version != 0 {
		l = l.integer(`,"version":`, t.Version)
	}
	l = append(l.text(`,"status":`, t.Status.String()), `,"started_at":"`...)
	l = line(append(t.StartedAt.UTC().AppendFormat(l, time.RFC3339Nano), '"')).number(`,"duration_ms":`, float64(durationOf(t))/1e6)
	if t.ForkOf != 0 {
		l = l.integer(`,"fork_of":`, int(t.ForkOf))
	}
	l = l.optional(`,"fork_at":`, t.ForkAt).datum(`,"input":`, &datum{t.Input()}).datum(`,"context":`, &datum{t.Context()}).
		datum(`,"result":`, &datum{t.Result()}).datum(`,"error":`, &datum{t.Error().Value()})
	if failures := mapped(t.UndoErrors(), (*trace.Error).Value); failures != nil {
		l = l.datum(`,"undo_errors":`, &datum{value.NewList(failures...)})
	}
	_, _ = w.Write(l) // Flush reports it.
}

// openEntry writes the current entry without its closing brace. The fields that every step has are most of a report,
// and are appended directly; the details go by their tags.
func (w *writer) openEntry() {
	e := &w.entry
	l := line(w.AvailableBuffer()).text(`{"name":`, e.Name).text(`,"path":`, e.Path).text(`,"kind":`, e.Kind).
		optional(`,"branch":`, e.Branch).text(`,"status":`, e.Status.String()).optional(`,"reason":`, e.Reason).
		number(`,"start_ms":`, float64(e.Start)/1e6).number(`,"duration_ms":`, float64(e.Duration)/1e6).
		number(`,"share":`, e.Share).integer(`,"attempts":`, e.Attempts)
	if !reflect.ValueOf(&e.details).Elem().IsZero() {
		w.scratch.Reset()
		if w.err = cmp.Or(w.err, json.MarshalWrite(&w.scratch, &e.details, w.options)); w.err == nil && w.scratch.Len() > len("{}") {
			l = append(append(l, ','), w.scratch.Bytes()[1:w.scratch.Len()-1]...)
		}
	}
	before := `,"diff":[{"op":`
	for _, op := range e.Diff {
		l = append(l.text(before, op.Op).text(`,"path":`, op.Path).datum(`,"value":`, op.Value).datum(`,"old":`, op.Old), '}')
		before = `,{"op":`
	}
	if len(e.Diff) > 0 {
		l = append(l, ']')
	}
	l, before = l.integer(`,"def":`, int(e.Def)), `,"moments":[`
	for _, moment := range e.Moments {
		l, before = l.integer(before, int(moment)), ","
	}
	_, _ = w.Write(append(l, ']')) // Flush reports it.
}
