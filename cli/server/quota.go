package server

import "sync/atomic"

// quota is an amount that is shared out, and refused at once when it is used up.
type quota struct {
	limit int64
	used  atomic.Int64
}

func (q *quota) take(amount int) bool {
	if q.used.Add(int64(amount)) > q.limit {
		q.give(amount)
		return false
	}
	return true
}

func (q *quota) give(amount int) { q.used.Add(-int64(amount)) }

// lease is a part of a quota, which goes back when the last of its holders lets go.
type lease struct {
	quota  *quota
	amount int
	// sharers counts the holders besides the first.
	sharers atomic.Int32
}

func (l *lease) extend(amount int) bool {
	granted := l.quota.take(amount)
	if granted {
		l.amount += amount
	}
	return granted
}

func (l *lease) share() { l.sharers.Add(1) }

func (l *lease) release() {
	if l.sharers.Add(-1) < 0 {
		l.quota.give(l.amount)
	}
}
