package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"
	"slices"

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
	pageSize   = 4096
	headerSize = 16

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
func inspect(data *os.File, writable bool) (int64, error) {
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
		_, _ = sum.Write(metas[i][headerSize:metaChecksum])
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
	if !freelistSound(data, field(newer, metaFreelist), pages, writable) {
		return 0, damaged("its list of free pages is unreadable")
	}
	return info.Size(), nil
}

// freelistSound checks the list that bbolt loads on trust: its header, and for a writer, who would put data wherever
// it says, that its pages are in order and inside the file.
func freelistSound(data *os.File, page, pages uint64, writable bool) bool {
	var header [headerSize + numberSize]byte
	at := int64(page) * pageSize
	if _, err := data.ReadAt(header[:], at); err != nil {
		return false
	}
	order := binary.NativeEndian
	id, flags, overflow := order.Uint64(header[:]), order.Uint16(header[8:]), uint64(order.Uint32(header[12:]))
	count, start := uint64(order.Uint16(header[10:])), uint64(headerSize)
	if count == math.MaxUint16 { // Too many for the header: the number comes first in the list.
		count, start = order.Uint64(header[headerSize:]), start+numberSize
	}
	if id != page || flags != freelistFlag || page+overflow >= pages || count > ((overflow+1)*pageSize-start)/numberSize {
		return false
	}
	if !writable {
		return true
	}
	list, previous := make([]byte, count*numberSize), uint64(1)
	if _, err := data.ReadAt(list, at+int64(start)); err != nil {
		return false
	}
	for entry := range slices.Chunk(list, numberSize) {
		free := order.Uint64(entry)
		if free <= previous || free >= pages {
			return false
		}
		previous = free
	}
	return true
}
