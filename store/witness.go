package store

import (
	"encoding/binary"
	"hash/crc32"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// witness is a checksum of the page numbers that only the whole file can bear out: those of the free pages, and of
// the tables' roots. A wrong one would have a writer overwrite a page that is in use. They are settled in the course of
// a commit, too late to be stored in it, so a writer leaves the witness in the lock file for the next.
type witness [sumSize]byte

func witnessOf(bolt *bbolt.Tx) (w witness) {
	ps := pagesOf(bolt)
	sum := checksum(ps.meta(), ps.freelist())
	for _, name := range tableNames {
		sum = crc32.Update(sum, crc32.IEEETable, ps.entry(key(name))[:numberSize])
	}
	binary.BigEndian.PutUint32(w[:], sum)
	return w
}

// hearWitness checks every page unless the file is as the last writer left it. So that also happens once after a
// crash, and in a copy.
func (s *session) hearWitness(f *file, bolt *bbolt.Tx) {
	_, _ = unix.Pread(int(s.lock), s.witness[:], 0) // One that cannot be read does not match.
	if witnessOf(bolt) != s.witness {
		defer f.showProgress()()
		checkPages(bolt)
	}
	s.trusted = true
}

func (s *session) leaveWitness() {
	// If this fails, the next writer checks the pages.
	_ = guard(func() error {
		return s.bolt.View(func(bolt *bbolt.Tx) (err error) {
			if w := witnessOf(bolt); w != s.witness {
				_, err = unix.Pwrite(int(s.lock), w[:], 0)
			}
			return err
		})
	})
}
