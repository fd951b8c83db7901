package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"

	"go.etcd.io/bbolt"
)

// Format is the version of the layout that this release writes, and the newest that it reads.
const Format = 1

// table is a top-level bucket. Namespaces share the tables, and begin their keys with their name.
type table uint8

// The tables, with what follows the namespace in their keys.
const (
	about    table = iota // no namespace: formatKey
	heads                 // nothing: the namespace's counters
	runs                  // run: its row
	records               // run, then as in a log
	feed                  // as in a log
	finished              // byStatus index of finished runs
	active                // every index of unfinished runs
	requests              // request id, run: an index
	mailbox               // run, then mailLetter and a number, or mailRequest and a request id
	plans                 // plan id
	flows                 // name
	versions              // name, number
	blobs                 // kind, name
	tokens                // no namespace: the hash of the token
	tableCount
)

var tableNames = [tableCount]string{
	"about", "heads", "runs", "records", "feed", "finished", "active", "requests", "mailbox", "plans", "flows",
	"versions", "blobs", "tokens",
}

const formatKey = "format"

func initialize(db *bbolt.DB) error {
	return db.Update(func(bolt *bbolt.Tx) error {
		for _, name := range tableNames {
			if _, err := bolt.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		(&tx{bolt: bolt}).put(about, key(formatKey), key(nil).number(Format))
		return nil
	})
}

func checkFormat(bolt *bbolt.Tx) error {
	data, _ := (&tx{bolt: bolt}).get(about, key(formatKey))
	if len(data) != numberSize {
		return damaged("it has no format version")
	}
	if format := key(data).last(); format > Format {
		return fmt.Errorf("%w, in format %d, and this one reads up to %d; upgrade ruflo", ErrNewer, format, Format)
	}
	return nil
}

// The parts of bbolt's file format (its version 2) that are read directly. The file begins with two meta pages.
const (
	pageSize = 4096

	metaStart    = 16 // after the page's header
	metaFreelist = 48
	metaPages    = 56
	metaTx       = 64
	metaChecksum = 72
	metaEnd      = 80

	freelistFlag = 0x10
)

func readMetas(data *os.File) (metas [2][metaEnd]byte, err error) {
	for i := 0; i < len(metas) && err == nil; i++ {
		_, err = data.ReadAt(metas[i][:], int64(i)*pageSize)
	}
	return metas, err
}

// inspect refuses what bbolt would get wrong, and returns the file's size. bbolt would take an empty file for a new
// store, crash on a short one, and go back one commit without a word if the newer meta page is damaged.
// The free list can only be checked while locked.
func inspect(data *os.File, locked bool) (int64, error) {
	metas, err := readMetas(data)
	if errors.Is(err, io.EOF) {
		return 0, damaged("the file is empty or cut short, or is not a ruflo store")
	} else if err != nil {
		return 0, err
	}
	field := func(meta, at int) uint64 { return binary.NativeEndian.Uint64(metas[meta][at:]) }
	newer := 0
	for i := range metas {
		sum := fnv.New64a()
		_, _ = sum.Write(metas[i][metaStart:metaChecksum])
		if sum.Sum64() != field(i, metaChecksum) {
			return 0, damaged("its header is not that of a ruflo store")
		}
		if field(i, metaTx) > field(newer, metaTx) {
			newer = i
		}
	}
	info, err := data.Stat()
	if err != nil {
		return 0, err
	}
	pages := field(newer, metaPages)
	if uint64(info.Size()) < pages*pageSize {
		return 0, damaged("the file is cut short, at %d of %d bytes", info.Size(), pages*pageSize)
	}
	if locked {
		err = inspectFreelist(data, field(newer, metaFreelist), pages)
	}
	return info.Size(), err
}

// inspectFreelist checks the header of the page that bbolt.Open reads; a panic in there would leak the mapping.
func inspectFreelist(data *os.File, page, pages uint64) error {
	var header struct {
		ID           uint64
		Flags, Count uint16
		Overflow     uint32
	}
	err := binary.Read(io.NewSectionReader(data, int64(page)*pageSize, pageSize), binary.NativeEndian, &header)
	if err != nil || header.ID != page || header.Flags != freelistFlag || page+uint64(header.Overflow) >= pages ||
		metaStart+8*uint64(header.Count) > (uint64(header.Overflow)+1)*pageSize {
		return damaged("its list of free pages is unreadable")
	}
	return nil
}
