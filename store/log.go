package store

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/ruflo-go/ruflo/engine/value"
)

// partSize bounds the values of a log, because bbolt rewrites a value whenever one beside it changes. It leaves
// room for the key and the headers, which would else begin another page.
const partSize = 8*pageSize - 128

// log is a sequence of entries that only grows. The latest few, its tail, are kept inside the value that owns the
// log, so most appends write no page of their own. The rest are in packs, in a table, under the keys
// prefix + the count at the pack's end + the number of the part.
type log struct {
	count int64
	// tail, like a pack, is entries that each follow their length.
	tail []byte
}

// packTable is where a log keeps its packs.
type packTable struct {
	in     table
	prefix key
}

func (l *log) code(c value.Coder) {
	value.Signed(c, &l.count)
	c.Bytes(&l.tail)
}

func (l *log) push(entry []byte) {
	l.count++
	l.tail = appendEntry(l.tail, entry)
}

func appendEntry(pack, entry []byte) []byte {
	return append(binary.AppendUvarint(pack, uint64(len(entry))), entry...)
}

// flush stores the tail as a pack.
func (l *log) flush(t *tx, to packTable) { l.store(t, to, l.tail) }

// pushAndFlush is push and flush, without the copy that a large entry would cost in the tail.
func (l *log) pushAndFlush(t *tx, to packTable, entry []byte) {
	start := entry[:min(len(entry), partSize)]
	l.count++
	l.store(t, to, append(binary.AppendUvarint(l.tail, uint64(len(entry))), start...), entry[len(start):])
}

// store writes the pieces of a pack, and empties the tail.
func (l *log) store(t *tx, to packTable, pieces ...[]byte) {
	var n int64
	for _, piece := range pieces {
		for part := range slices.Chunk(piece, partSize) {
			t.put(to.in, slices.Clip(to.prefix).number(l.count).number(n), part)
			n++
		}
	}
	l.tail = nil
}

// pack is consecutive entries, of which the last has the number end-1.
type pack struct {
	end     int64
	entries [][]byte
}

func (p pack) first() int64 { return p.end - int64(len(p.entries)) }

func unpack(end int64, data []byte) pack {
	p := pack{end: end}
	for len(data) > 0 {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			fail(damaged("part of a record is missing"))
		}
		data = data[n:]
		p.entries = append(p.entries, data[:size:size])
		data = data[size:]
	}
	return p
}

// packs yields the packs that have entries from the number from on, and the tail last. They outlive the transaction.
func (l *log) packs(t *tx, on packTable, from int64) iter.Seq[pack] {
	return func(yield func(pack) bool) {
		var parts [][]byte
		var end int64
		for k, part := range t.scan(on.in, on.prefix, key(nil).number(from+1)) {
			if parts != nil && k.withoutLast().last() != end {
				if !yield(unpack(end, slices.Concat(parts...))) {
					return
				}
				parts = nil
			}
			end = k.withoutLast().last()
			parts = append(parts, part)
		}
		if parts != nil && !yield(unpack(end, slices.Concat(parts...))) {
			return
		}
		if len(l.tail) > 0 && from < l.count {
			yield(unpack(l.count, l.tail))
		}
	}
}
