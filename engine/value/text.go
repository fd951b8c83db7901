package value

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unsafe"
	"weak"
)

// roomyFrom is the length from which a text that is added to gets room to grow.
const roomyFrom = 1 << 10

// room is the allocation behind texts that [Join] made. Its first used bytes never change, and only the text that
// is exactly those may grow into the rest.
type room struct {
	start    weak.Pointer[byte]
	capacity int
	used     atomic.Int64
}

// rooms finds the room of a text, since a string cannot carry it. Losing a slot to another costs one copy.
var (
	rooms    [256]atomic.Pointer[room]
	roomSeed = maphash.MakeSeed()
)

func roomSlot(start *byte) *atomic.Pointer[room] {
	return &rooms[maphash.Comparable(roomSeed, start)%uint64(len(rooms))]
}

// Join returns the pieces as one text. Adding to the latest result again and again costs only what is added.
func Join(pieces ...string) string {
	if len(pieces) == 0 || len(pieces[0]) < roomyFrom {
		return strings.Join(pieces, "")
	}
	first, total := pieces[0], 0
	for _, piece := range pieces {
		total += len(piece)
	}
	var text []byte
	start := unsafe.StringData(first)
	if r := roomSlot(start).Load(); r != nil && r.start.Value() == start && total <= r.capacity &&
		r.used.CompareAndSwap(int64(len(first)), int64(total)) {
		text = unsafe.Slice(start, total)[:len(first)]
	} else {
		text = append(make([]byte, 0, total+total/4), first...)
		r := &room{start: weak.Make(&text[0]), capacity: cap(text)}
		r.used.Store(int64(total))
		roomSlot(&text[0]).Store(r)
	}
	for _, piece := range pieces[1:] {
		text = append(text, piece...)
	}
	return unsafe.String(&text[0], total)
}
