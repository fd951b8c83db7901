package store

import (
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"
)

// Format is the version of the layout that this release writes, and the newest that it reads. Format 2 is
// format 1 with a redo log.
const Format = 2

// table is a top-level bucket. Namespaces share the tables, and begin their keys with their name.
type table uint8

// The tables, with what follows the namespace in their keys.
const (
	about    table = iota // no namespace: formatKey or saltKey
	heads                 // nothing: the namespace's counters
	runs                  // run: its row
	records               // run, then as in a log
	feed                  // as in a log
	finished              // byStatus index of finished runs
	active                // every index of unfinished runs
	requests              // request id, run: an index
	mailbox               // run, then mailLetter and a number, mailRequest and a request id, mailWaits and a group, or mailEnvironment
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

const (
	formatKey = "format"
	saltKey   = "salt"
)

func initialize(db *bbolt.DB) error {
	return db.Update(func(bolt *bbolt.Tx) error {
		for _, name := range tableNames {
			if _, err := bolt.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return stampFormat(bolt)
	})
}

func stampFormat(bolt *bbolt.Tx) error {
	format := key(nil).number(Format)
	stored := binary.BigEndian.AppendUint32(format, checksum(key(formatKey), format))
	return bolt.Bucket([]byte(tableNames[about])).Put(key(formatKey), stored)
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
