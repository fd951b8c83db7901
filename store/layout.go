package store

import (
	"hash/crc32"

	"go.etcd.io/bbolt"
)

// layoutSumOf returns a checksum of the list of free pages and of the tables' root pages. If one of those numbers is
// damaged, a writer overwrites a page that is in use, and only reading the whole file would show it. bbolt settles them
// during a commit, too late to store their checksum in it, so each commit leaves that in the lock file.
func layoutSumOf(bolt *bbolt.Tx) uint32 {
	ps := pagesOf(bolt)
	sum := checksum(ps.meta(), ps.freelist())
	for _, name := range tableNames {
		sum = crc32.Update(sum, crc32.IEEETable, ps.entry(key(name))[:numberSize])
	}
	return sum
}

// verifyLayout checks every page, unless the checksum shows that the file is as the last writer left it. It does not
// in a copy, or after a crash in the middle of a commit.
func (s *session) verifyLayout(f *file, bolt *bbolt.Tx) error {
	sum := layoutSumOf(bolt)
	if sum == s.lock.noted(layoutSumAt) {
		return nil
	}
	defer f.showProgress()()
	checkPages(bolt)
	// The last checkpoint may not have reached the disk, and the frames that it replaces are about to be written over.
	if err := s.bolt.Sync(); err != nil {
		return err
	}
	s.lock.note(layoutSumAt, sum)
	return nil
}
