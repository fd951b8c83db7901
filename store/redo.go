package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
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
	// A frame begins with its checksum and its length.
	frameHeader = sumSize + 4
)

// redoLog puts a small commit on disk with one write and one sync, where bbolt needs several writes and two syncs.
//
// It lies inside the store's file, so a copy of that is whole, in pages that bbolt never writes again. Each commit is
// a frame that starts on a page of its own. A frame's checksum continues that of the one before, and the first one's
// that of the tree which it changes. So bbolt's next commit empties the log, and a torn frame ends it.
type redoLog struct {
	// room is what follows the frames so far, and at is its place in the file. It is nil if the store has no log.
	room []byte
	at   int64
	sum  uint32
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
	committed := bolt.ID()
	if bolt.Writable() {
		committed--
	}
	root := ps.tables.root
	return redoLog{
		room: leaf[pageSize:redoSize], // The first page has the leaf's header.
		at:   int64(leaf.number()+1) * pageSize,
		sum:  checksum(key(nil).number(int64(committed)), root[:root.size()]),
	}
}

// next returns the frame at the log's position and moves past it, or returns nil.
func (l *redoLog) next() frame {
	if len(l.room) == 0 {
		return nil
	}
	length := int64(binary.BigEndian.Uint32(l.room[sumSize:]))
	if length <= frameHeader || length > int64(len(l.room)) {
		return nil
	}
	f := frame(l.room[:length])
	if l.sumOf(f) != binary.BigEndian.Uint32(f) {
		return nil
	}
	l.pass(f)
	return f
}

// seal completes a frame that fits into the room, moves past it, and returns where in the file it is to be written.
func (l *redoLog) seal(f frame) (at int64) {
	binary.BigEndian.PutUint32(f[sumSize:], uint32(len(f)))
	binary.BigEndian.PutUint32(f, l.sumOf(f))
	at = l.at
	l.pass(f)
	return at
}

func (l *redoLog) sumOf(f frame) uint32 { return crc32.Update(l.sum, crc32.IEEETable, f[sumSize:]) }

func (l *redoLog) pass(f frame) {
	taken := (len(f) + pageSize - 1) / pageSize * pageSize
	l.room = l.room[taken:]
	l.at += int64(taken)
	l.sum = binary.BigEndian.Uint32(f)
}

// frame is one commit in the log. After its header come its changes, each as three entries of a pack.
type frame []byte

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
