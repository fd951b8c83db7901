package store

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"iter"
	"slices"

	"go.etcd.io/bbolt"
)

const (
	// redoName names the log's bucket, and the one key in it.
	redoName = "redo"
	// redoSize is that of the key's value, which reserves the log's pages.
	redoSize = 256 << 10
	// largestFrame is the size from which logging a commit costs more than it saves.
	largestFrame = redoSize / 4

	// A frame begins with its checksum, the log's salt and its length.
	saltAt      = sumSize
	lengthAt    = saltAt + len(salt{})
	frameHeader = lengthAt + 4
)

// redoLog puts a small commit on disk with one write and one sync, where bbolt needs several writes and two syncs.
//
// It lies inside the store's file, so a copy of that is whole, in pages that bbolt never writes again. Each commit is
// a frame that starts on a page of its own.
type redoLog struct {
	// room is what follows the frames so far, and at is its place in the file. It is nil if the store has no log.
	room []byte
	at   int64
	salt salt
}

// salt ties a frame to the tree that it changes. Each commit of the tree picks a new one, and so empties the log. It is
// random, so that neither a frame of another copy of the store nor a user's data can pass for a frame.
type salt [8]byte

func (t *tx) renewSalt() {
	var fresh salt
	_, _ = rand.Read(fresh[:]) // It never fails.
	t.put(about, key(saltKey), fresh[:])
}

// createRedoLog also keeps out the releases that would overlook the log's commits.
func createRedoLog(bolt *bbolt.Tx) error {
	if err := stampFormat(bolt); err != nil {
		return err
	}
	bucket, err := bolt.CreateBucket([]byte(redoName))
	if err != nil {
		return err
	}
	return bucket.Put([]byte(redoName), make([]byte, redoSize))
}

// redoLeaf returns the page that the log lies behind, or nil if the store has none.
func (ps *pages) redoLeaf() page {
	name := key(redoName)
	ps.tables.verify(name, false)
	if ps.bolt.Bucket(name) == nil {
		return nil
	}
	leaf := ps.table(name).root
	if !leaf.isLeaf() || leaf.count() != 1 || !bytes.Equal(leaf.key(0), name) || leaf.size() < redoSize {
		fail(damaged("the layout of the redo log is wrong"))
	}
	return leaf
}

// openRedoLog returns the log at its start. It is valid as long as the transaction, which must not have changed anything.
func openRedoLog(bolt *bbolt.Tx) redoLog {
	ps := pagesOf(bolt)
	leaf := ps.redoLeaf()
	if leaf == nil {
		return redoLog{}
	}
	stored, _ := (&tx{bolt: bolt, pages: ps}).get(about, key(saltKey))
	if len(stored) != len(salt{}) {
		fail(damaged("the redo log has no salt"))
	}
	return redoLog{
		room: leaf[pageSize:redoSize], // The first page has the leaf's header.
		at:   int64(leaf.number()+1) * pageSize,
		salt: salt(stored),
	}
}

// atFrame reports whether a frame was begun at the log's position.
func (l *redoLog) atFrame() bool { return len(l.room) > 0 && salt(l.room[saltAt:]) == l.salt }

// next returns the frame at the log's position and moves past it. It returns nil if there is none, or a torn one.
func (l *redoLog) next() frame {
	if !l.atFrame() {
		return nil
	}
	length := int64(binary.BigEndian.Uint32(l.room[lengthAt:]))
	if length <= int64(frameHeader) || length > int64(len(l.room)) {
		return nil
	}
	f := frame(l.room[:length])
	if f.checksum() != binary.BigEndian.Uint32(f) {
		return nil
	}
	l.skip(len(f))
	return f
}

// replay makes the log's changes in a transaction, and moves to its end.
func (l *redoLog) replay(t *tx) {
	if !l.atFrame() {
		return
	}
	for f := l.next(); f != nil; f = l.next() {
		for c := range f.changes() {
			t.make(c)
		}
	}
	// A crash can tear only the last frame.
	for rest := *l; len(rest.room) > 0; rest.skip(pageSize) {
		if rest.next() != nil {
			fail(damaged("a commit in the redo log is unreadable"))
		}
	}
}

// seal completes a frame that fits into the room, moves past it, and returns where in the file it is to be written.
func (l *redoLog) seal(f frame) (at int64) {
	copy(f[saltAt:], l.salt[:])
	binary.BigEndian.PutUint32(f[lengthAt:], uint32(len(f)))
	binary.BigEndian.PutUint32(f, f.checksum())
	at = l.at
	l.skip(len(f))
	return at
}

// skip moves past the pages that so many bytes take.
func (l *redoLog) skip(size int) {
	taken := (size + pageSize - 1) / pageSize * pageSize
	l.room = l.room[taken:]
	l.at += int64(taken)
}

// frame is one commit in the log. After its header come its changes, each as three entries of a pack.
type frame []byte

func (f frame) checksum() uint32 { return checksum(nil, f[sumSize:]) }

// change is a value that was put, as it is stored, or with none the removal of a key.
type change struct {
	in     table
	key    key
	stored []byte
}

// with adds a change. A frame that would be too large becomes nil, and stays so.
func (f frame) with(c change) frame {
	if f == nil || len(f)+len(c.key)+len(c.stored) > largestFrame {
		return nil
	}
	f = appendEntry(f, []byte{byte(c.in)})
	f = appendEntry(f, c.key)
	return appendEntry(f, c.stored)
}

// changes yields copies, which stay valid when the file is mapped anew.
func (f frame) changes() iter.Seq[change] {
	return func(yield func(change) bool) {
		for entries := range slices.Chunk(unpack(0, slices.Clone(f[frameHeader:])).entries, 3) {
			if !yield(change{table(entries[0][0]), entries[1], entries[2]}) {
				return
			}
		}
	}
}
