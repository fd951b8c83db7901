package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/ruflo-go/ruflo/engine/value"
)

// sumSize is that of the checksum that ends every value.
const sumSize = 4

// tx is a transaction. Its methods [fail] on damage, and what they return is valid only until it ends.
type tx struct {
	db *DB
	// bolt is nil when there is no store, which reads as empty.
	bolt   *bbolt.Tx
	tables [tableCount]*openTable
	// pages is set once a table has been opened.
	pages *pages
	// arena holds the values put, which bbolt refers to until the commit.
	arena   []byte
	encoder value.Encoder
	dirty   bool
	// frame has the changes so far. It is nil if they are not to be written to the redo log.
	frame frame

	// driven is the session's, in a transaction that writes.
	driven map[runRef]drivenRow
	heads  map[string]*head
	living map[uint64]bool
	// plan is the key of the plan last seen to be stored.
	plan key
}

func (db *DB) view(read func(*tx) error) error { return db.viewAfter((*writer).checkpoint, read) }

// peek is view for what no run changes, such as flows and tokens. The tree always has that, so it needs no checkpoint.
func (db *DB) peek(read func(*tx) error) error {
	return db.viewAfter(func(*writer) error { return nil }, read)
}

func (db *DB) viewAfter(prepare func(*writer) error, read func(*tx) error) error {
	s, err := db.file.acquire(reading)
	if err != nil {
		return db.fault(err)
	}
	if s == nil {
		return read(&tx{db: db})
	}
	var refusal error
	err = guard(func() error {
		if err := prepare(&s.writer); err != nil {
			return err
		}
		return s.bolt.View(func(bolt *bbolt.Tx) error {
			refusal = read(&tx{db: db, bolt: bolt})
			return nil
		})
	})
	db.file.release(s, reading, err)
	if err != nil {
		return db.fault(err)
	}
	return refusal
}

// openTable is a table within a transaction. Before bbolt goes to a key, or steps on from it, the tree verifies it.
type openTable struct {
	bucket *bbolt.Bucket
	tree
}

func (t *tx) open(in table) *openTable {
	if t.tables[in] == nil {
		if t.pages == nil {
			t.pages = pagesOf(t.bolt)
		}
		name := key(tableNames[in])
		tree := t.pages.table(name)
		b := t.bolt.Bucket(name)
		if b == nil {
			fail(errNoTable(name))
		}
		// Run numbers only grow, so a full page stays as it is. Other keys arrive in any order.
		if in == runs || in == records || in == feed || in == finished {
			b.FillPercent = 1
		}
		t.tables[in] = &openTable{b, tree}
	}
	return t.tables[in]
}

// cursor is bbolt's, on verified pages.
type cursor struct {
	tree *tree
	bolt *bbolt.Cursor
}

func (t *tx) cursor(in table) cursor {
	table := t.open(in)
	return cursor{tree: &table.tree, bolt: table.bucket.Cursor()}
}

// seek goes to the first key that is not below k.
func (c *cursor) seek(k key) (key, []byte) {
	c.tree.verify(k, false)
	return c.arrive(c.bolt.Seek(k))
}

func (c *cursor) next() (key, []byte) { return c.arrive(c.bolt.Next()) }
func (c *cursor) prev() (key, []byte) { return c.arrive(c.bolt.Prev()) }

func (c *cursor) arrive(k key, stored []byte) (key, []byte) {
	if k != nil {
		c.tree.verify(k, false)
	}
	return k, stored
}

// checksum covers the key too, so that a value is never taken for another's.
func checksum(k key, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(k), crc32.IEEETable, data)
}

func verified(in table, k key, stored []byte) []byte {
	n := len(stored) - sumSize
	if n < 0 || checksum(k, stored[:n]) != binary.BigEndian.Uint32(stored[n:]) {
		fail(damaged("a checksum is wrong in table %q", tableNames[in]))
	}
	return stored[:n]
}

func (t *tx) get(in table, k key) ([]byte, bool) {
	if t.bolt == nil {
		return nil, false
	}
	c := t.cursor(in)
	found, stored := c.seek(k)
	if bytes.Equal(found, k) {
		return verified(in, k, stored), true
	}
	// A key that damage has changed would pass for absent; it would lie on one side of the gap.
	if found != nil {
		verified(in, found, stored)
	}
	found, stored = c.prev()
	if found != nil {
		verified(in, found, stored)
	}
	return nil, false
}

func (t *tx) has(in table, k key) bool {
	_, found := t.get(in, k)
	return found
}

func (t *tx) put(in table, k key, data []byte) {
	// What is in the arena stays in use where it is, so growing it would only add copies.
	if size := len(data) + sumSize; size > cap(t.arena)-len(t.arena) {
		t.arena = make([]byte, 0, max(size, min(2*cap(t.arena), keptArena)))
	}
	start := len(t.arena)
	t.arena = append(t.arena, data...)
	t.putSince(in, k, start)
}

// putSince stores what has been appended to the arena since start.
func (t *tx) putSince(in table, k key, start int) {
	t.arena = binary.BigEndian.AppendUint32(t.arena, checksum(k, t.arena[start:]))
	t.make(change{in, k, slices.Clip(t.arena[start:])})
}

func (t *tx) remove(in table, k key) { t.make(change{in: in, key: k}) }

func (t *tx) make(c change) {
	t.dirty = true
	t.frame = t.frame.with(c)
	removal := len(c.stored) == 0
	table := t.open(c.in)
	table.verify(c.key, removal)
	var err error
	if removal {
		err = table.bucket.Delete(c.key)
	} else {
		err = table.bucket.Put(c.key, c.stored)
	}
	if err != nil {
		fail(err)
	}
}

func (t *tx) removeAll(in table, prefix key) {
	var keys []key
	for k := range t.scan(in, prefix, nil) {
		keys = append(keys, slices.Clone(k))
	}
	for _, k := range keys {
		t.remove(in, k)
	}
}

// coded is a value that lists its fields.
type coded interface{ code(c value.Coder) }

func decode(data []byte, code func(value.Coder)) {
	if err := value.Unpack(data, code); err != nil {
		fail(damaged("a value cannot be decoded"))
	}
}

func (t *tx) load(in table, k key, v coded) bool {
	data, found := t.get(in, k)
	if found {
		decode(data, v.code)
	}
	return found
}

func (t *tx) save(in table, k key, v coded) {
	start := len(t.arena)
	t.encoder = value.Encoder{Bytes: t.arena}
	v.code(value.Coder{Encoder: &t.encoder})
	t.arena = t.encoder.Bytes
	t.putSince(in, k, start)
}

// scan yields the keys that have a prefix, in order, from prefix+from on. The table must not change meanwhile.
func (t *tx) scan(in table, prefix, from key) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		if t.bolt == nil {
			return
		}
		c := t.cursor(in)
		for k, stored := c.seek(slices.Concat(prefix, from)); k != nil; k, stored = c.next() {
			data := verified(in, k, stored)
			if !bytes.HasPrefix(k, prefix) || !yield(k, data) {
				return
			}
		}
	}
}

// first returns the first key that scan would yield, or nil.
func (t *tx) first(in table, prefix, from key) key {
	for k := range t.scan(in, prefix, from) {
		return k
	}
	return nil
}

// decodeAll yields the values of the keys that have a prefix, in order.
func decodeAll[T any](t *tx, in table, prefix key, code func(*T, value.Coder)) iter.Seq2[key, T] {
	return func(yield func(key, T) bool) {
		for k, data := range t.scan(in, prefix, nil) {
			var v T
			decode(data, func(c value.Coder) { code(&v, c) })
			if !yield(k, v) {
				return
			}
		}
	}
}

// descent walks down the run numbers that follow a prefix. Each call returns the next, and 0 at the end.
type descent func() int64

// descend starts below the number before, or at the top if that is 0.
func (t *tx) descend(in table, prefix key, before int64) descent {
	if t.bolt == nil {
		return func() int64 { return 0 }
	}
	if before <= 0 {
		before = math.MaxInt64
	}
	c := t.cursor(in)
	k, stored := c.seek(slices.Clip(prefix).number(before))
	if k != nil {
		verified(in, k, stored)
	}
	return func() int64 {
		k, stored := c.prev()
		if k == nil {
			return 0
		}
		verified(in, k, stored)
		if !bytes.HasPrefix(k, prefix) {
			return 0
		}
		return k.last()
	}
}

// merge yields the numbers of several descents, highest first, each once.
func merge(descents []descent) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		tops := make([]int64, len(descents)+1)
		for highest := int64(0); ; {
			for i, next := range descents {
				if tops[i] == highest {
					tops[i] = next()
				}
			}
			highest = slices.Max(tops)
			if highest == 0 || !yield(highest) {
				return
			}
		}
	}
}
