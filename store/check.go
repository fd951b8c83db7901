package store

import (
	"bytes"
	"errors"
	"os"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/ruflo-go/ruflo/engine/journal"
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
// Writers wait meanwhile, however long it takes.
func (db *DB) Check() (report Report, err error) {
	err = db.file.exclusively(reading, func(s *session) (err error) {
		report, err = db.check(s)
		return err
	})
	if err != nil && !errors.Is(err, errNoStore) {
		return Report{}, db.fault(err)
	}
	return report, nil
}

func (db *DB) check(s *session) (report Report, err error) {
	err = s.bolt.View(func(bolt *bbolt.Tx) error {
		report = (&tx{db: db, bolt: bolt}).check()
		return nil
	})
	return report, err
}

func (t *tx) check() Report {
	used := checkPages(t.bolt)
	counts := t.verifyValues()
	report := Report{Namespaces: counts[heads], Runs: counts[runs]}
	var expected [tableCount]int
	for _, sp := range t.spaces() {
		report.Records += sp.checkRuns(&expected)
		report.Flows += sp.checkFlows(&expected)
	}
	for _, in := range []table{runs, records, mailbox, finished, active, requests, flows, versions} {
		if counts[in] != expected[in] {
			fail(damaged("table %q has %d entries where %d belong", tableNames[in], counts[in], expected[in]))
		}
	}
	if info, err := os.Stat(t.db.file.path); err == nil {
		report.Size = info.Size()
		report.Free = max(0, info.Size()-used-fixedPages*pageSize)
	}
	return report
}

// verifyValues checks every checksum, and that every key can be found. It returns the size of each table.
func (t *tx) verifyValues() (counts [tableCount]int) {
	for in := range tableCount {
		var previous key
		seeker := t.cursor(in)
		for k := range t.scan(in, nil, nil) {
			if found, _ := seeker.seek(k); !bytes.Equal(found, k) || bytes.Compare(previous, k) >= 0 {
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
		f := sp.indexing(r)
		counted.add(f, 1)
		for _, e := range f.entries {
			expected[e.in]++
			if !sp.has(e.in, e.key) {
				fail(damaged("run %d is missing from an index", id))
			}
		}
		if plan := sp.planKey(r.run.Plan); !bytes.Equal(plan, sp.plan) && r.run.Plan != (journal.PlanID{}) {
			sp.plan = plan
			if !sp.has(plans, plan) {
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
		expected[mailbox] += sp.count(mailbox, sp.environmentKey(id))
		if r.waitsApart {
			expected[mailbox] += sp.count(mailbox, sp.waitsKey(id))
		}
	}
	if counted != h.tally {
		fail(damaged("the counts of namespace %s are wrong", sp.store.name))
	}
	return total
}

// checkFlows adds what the namespace's flows account for to expected, and returns their number.
func (sp space) checkFlows(expected *[tableCount]int) int {
	expected[flows] += sp.count(flows, sp.key())
	list := sp.listFlows()
	for _, f := range list {
		for number := f.first; number <= f.Version; number++ {
			expected[versions]++
			if !sp.has(versions, sp.versionKey(f.Name, number)) {
				fail(damaged("version %d of the flow %q is missing", number, f.Name))
			}
		}
	}
	return len(list)
}

// checkPages makes sure that every page is sound, and either free or in one place. It returns the bytes in use.
// bbolt's own check will not do: it runs on a goroutine where a bad pointer would end the process.
func checkPages(bolt *bbolt.Tx) (used int64) {
	ps := pagesOf(bolt)
	claimed := make([]bool, len(ps.file)/pageSize)
	claim := func(first uint64, overflow int) {
		for number := first; number <= first+uint64(overflow); number++ {
			if claimed[number] {
				fail(damaged("page %d is in two places, or both in use and free", number))
			}
			claimed[number] = true
		}
	}
	var walk func(p page, depth int)
	walk = func(p page, depth int) {
		if p.number() != 0 {
			claim(p.number(), p.overflow())
			used += int64(p.overflow()+1) * pageSize
		}
		for i := 0; !p.isLeaf() && i < p.count(); i++ {
			walk(ps.child(p, i, depth), depth+1)
		}
	}
	walk(ps.tables.root, 1)
	for _, name := range tableNames {
		walk(ps.table(key(name)).root, 1)
	}
	if leaf := ps.redoLeaf(); leaf != nil {
		walk(leaf, 1)
	}
	claim(0, metaCount-1)
	list := ps.freelist()
	claim(list.number(), list.overflow())
	if err := ps.eachFree(func(free uint64) { claim(free, 0) }); err != nil {
		fail(err)
	}
	if lost := slices.Index(claimed, false); lost >= 0 {
		fail(damaged("page %d is neither in use nor free", lost))
	}
	return used
}
