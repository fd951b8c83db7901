package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/ruflo-go/ruflo/engine/value"
)

// key is a key, or the start of one. Its methods append, so clip a key before extending it in two ways.
type key []byte

const (
	numberSize = 8
	sumSize    = 4
	// longText is the length from which a text in a key is replaced by its hash.
	longText = 128
)

func (k key) tag(b byte) key { return append(k, b) }

// number keeps the order of numbers that are not negative.
func (k key) number(n int64) key { return binary.BigEndian.AppendUint64(k, uint64(n)) }

// text appends any text so that it is no prefix of another.
func (k key) text(text string) key {
	if len(text) >= longText {
		sum := sha256.Sum256([]byte(text))
		return append(k.tag(longText), sum[:]...)
	}
	return append(k.tag(byte(len(text))), text...)
}

// last returns the number that k ends in, and stem what comes before it.
func (k key) last() int64 { return int64(binary.BigEndian.Uint64(k[len(k)-numberSize:])) }
func (k key) stem() key   { return slices.Clip(k[:len(k)-numberSize]) }

// tx is a transaction. Its methods [fail] on damage, and what they return is valid only until it ends.
type tx struct {
	db *DB
	// bolt is nil when there is no store, which reads as empty.
	bolt    *bbolt.Tx
	buckets [tableCount]*bbolt.Bucket
	// arena holds the values put, which bbolt refers to until the commit.
	arena   []byte
	encoder value.Encoder
	dirty   bool

	// driven is the session's, in a transaction that writes.
	driven map[runRef]drivenRow
	heads  map[string]*head
	living map[uint64]bool
	// plan is the key of the plan last seen to be stored.
	plan key
}

func (db *DB) view(read func(*tx) error) error {
	s, err := db.file.acquire(reading)
	if err != nil {
		return db.fault(err)
	}
	if s == nil {
		return read(&tx{db: db})
	}
	var refusal error
	err = guard(func() error {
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

func (t *tx) bucket(in table) *bbolt.Bucket {
	if t.buckets[in] == nil {
		b := t.bolt.Bucket([]byte(tableNames[in]))
		if b == nil {
			fail(damaged("it has no table %q, so it may not be a ruflo store", tableNames[in]))
		}
		// Run numbers only grow, so a full page stays as it is. Other keys arrive in any order.
		if in == runs || in == records || in == feed || in == finished {
			b.FillPercent = 1
		}
		t.buckets[in] = b
	}
	return t.buckets[in]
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
	c := t.bucket(in).Cursor()
	found, stored := c.Seek(k)
	if bytes.Equal(found, k) {
		return verified(in, k, stored), true
	}
	// A key that damage has changed would pass for absent; it would lie on one side of the gap.
	if found != nil {
		verified(in, found, stored)
	}
	if found, stored = c.Prev(); found != nil {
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
	t.dirty = true
	if err := t.bucket(in).Put(k, slices.Clip(t.arena[start:])); err != nil {
		fail(err)
	}
}

func (t *tx) remove(in table, k key) {
	t.dirty = true
	if err := t.bucket(in).Delete(k); err != nil {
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

func encode(code func(value.Coder)) []byte {
	var encoder value.Encoder
	code(value.Coder{Encoder: &encoder})
	return encoder.Bytes
}

func decode(data []byte, code func(value.Coder)) {
	decoder := value.NewDecoder(data)
	if code(value.Coder{Decoder: decoder}); decoder.Err() != nil {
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
		c := t.bucket(in).Cursor()
		for k, stored := c.Seek(slices.Concat(prefix, from)); k != nil; k, stored = c.Next() {
			if data := verified(in, k, stored); !bytes.HasPrefix(k, prefix) || !yield(k, data) {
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
	c := t.bucket(in).Cursor()
	if k, stored := c.Seek(slices.Clip(prefix).number(before)); k != nil {
		verified(in, k, stored)
	}
	return func() int64 {
		k, stored := c.Prev()
		if k == nil {
			return 0
		}
		if verified(in, k, stored); !bytes.HasPrefix(k, prefix) {
			return 0
		}
		return key(k).last()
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
			if highest = slices.Max(tops); highest == 0 || !yield(highest) {
				return
			}
		}
	}
}
