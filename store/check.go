package store

import (
	"bytes"
	"os"

	"go.etcd.io/bbolt"
)

// fixedPages are those that every store has beside its tables: two meta pages, the free list and a spare.
const fixedPages = 4

// Report is what a sound store holds.
type Report struct {
	Namespaces, Flows, Runs int
	Records                 int64
	// Size is that of the file. Free is the part of it that holds nothing, most of which [DB.Compact] gives back.
	Size, Free int64
}

// Check reads the whole store and returns the first fault in its pages, checksums or indexes. It changes nothing.
// Writers wait meanwhile.
func (db *DB) Check() (report Report, err error) {
	err = db.view(func(t *tx) error {
		if t.bolt != nil {
			report = t.check()
		}
		return nil
	})
	return report, err
}

func (t *tx) check() Report {
	// bbolt's own check runs on a goroutine where a bad pointer would end the process, so it comes after the others.
	counts := t.verifyValues()
	report := Report{Namespaces: counts[heads], Runs: counts[runs]}
	var expected [tableCount]int
	for k := range t.scan(heads, nil, nil) {
		sp := space{t, t.db.Namespace(string(k[1:]))}
		report.Records += sp.checkRuns(&expected)
		report.Flows += sp.checkFlows(&expected)
	}
	for _, in := range []table{runs, records, mailbox, finished, active, requests, flows, versions} {
		if counts[in] != expected[in] {
			fail(damaged("table %q has %d entries where %d belong", tableNames[in], counts[in], expected[in]))
		}
	}
	used := t.checkPages()
	if info, err := os.Stat(t.db.file.path); err == nil {
		report.Size, report.Free = info.Size(), max(0, info.Size()-used-fixedPages*pageSize)
	}
	return report
}

// verifyValues checks every checksum, and that every key can be found. It returns the size of each table.
func (t *tx) verifyValues() (counts [tableCount]int) {
	for in := range tableCount {
		var previous key
		seeker := t.bucket(in).Cursor()
		for k := range t.scan(in, nil, nil) {
			if found, _ := seeker.Seek(k); !bytes.Equal(found, k) || bytes.Compare(previous, k) >= 0 {
				fail(damaged("the keys of table %q are out of order", tableNames[in]))
			}
			previous = k
			counts[in]++
		}
	}
	return counts
}

func (t *tx) count(in table, prefix key) (n int) {
	for range t.scan(in, prefix, nil) {
		n++
	}
	return n
}

// checkRuns adds what the namespace's runs account for to expected, and returns their number of records.
func (sp space) checkRuns(expected *[tableCount]int) (total int64) {
	var counted tally
	h := sp.head()
	for k := range sp.scan(runs, sp.key(), nil) {
		id := k.last()
		r := sp.indexed(id)
		f := sp.footprint(r)
		counted.add(f, 1)
		for _, e := range f.entries {
			if expected[e.in]++; !sp.has(e.in, e.key) {
				fail(damaged("run %d is missing from an index", id))
			}
		}
		if plan := sp.planKey(r.run.Plan); !bytes.Equal(plan, sp.plan) && r.run.Plan != [len(r.run.Plan)]byte{} {
			if sp.plan = plan; !sp.has(plans, plan) {
				fail(damaged("the plan of run %d is missing", id))
			}
		}
		if id > h.lastRun {
			fail(damaged("run %d is beyond the last number given", id))
		}
		for next := int64(0); next < r.records.count; {
			next += int64(len(sp.readRecords(r, next, r.records.count)))
		}
		total += r.records.count
		expected[runs]++
		expected[records] += sp.count(records, k)
		expected[mailbox] += len(sp.unread(r)) + sp.count(mailbox, sp.key().number(id).tag(mailRequest))
	}
	if counted != h.tally {
		fail(damaged("the counts of namespace %s are wrong", sp.store.name))
	}
	return total
}

// checkPages runs bbolt's check, and returns the bytes in use.
func (t *tx) checkPages() (used int64) {
	stats := t.bolt.Cursor().Bucket().Stats()
	// bbolt would note each of the billions of pages that a damaged header can claim.
	if used = int64(stats.BranchAlloc + stats.LeafAlloc); used > t.bolt.Size() {
		fail(damaged("a page is longer than the file"))
	}
	var first error
	for err := range t.bolt.Check(bbolt.WithKVStringer(unprinted{})) {
		if first == nil {
			first = err
		}
	}
	if first != nil {
		fail(damaged("%.200v", first))
	}
	return used
}

// unprinted keeps bbolt's check from reading all of a key whose length is damaged.
type unprinted struct{}

func (unprinted) KeyToString([]byte) string   { return "" }
func (unprinted) ValueToString([]byte) string { return "" }
