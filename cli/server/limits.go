package server

import (
	"sync/atomic"
	"time"
)

// The limits that a [Config] can change.
const (
	// DefaultMaxRuns is how many runs requests can have under way. Timers, answers and schedules have a quarter more,
	// so that requests cannot shut them out. A parked run does not count.
	DefaultMaxRuns = 1024
	// DefaultMaxBody is the size of a request's body, in bytes. As values, records and a report it takes many times that.
	DefaultMaxBody = 1 << 20
	// DefaultWait is how long POST /flows/NAME waits for its run.
	DefaultWait = 30 * time.Second
	// DefaultPatience is how long a client may take to send a request, or to take a piece of the response.
	DefaultPatience = 10 * time.Second
)

// The limits that are fixed.
const (
	// BodiesHeld is how many bodies of the largest size the requests and runs under way may hold together.
	BodiesHeld = 16
	// SpareRequests is how many more requests than runs can be under way.
	SpareRequests = 1024
	// MaxConnections is how many connections are open at once. Further ones wait to be accepted.
	MaxConnections = 8192
	// MaxSubscribers is how many event streams are open at once.
	MaxSubscribers = 128
	// MaxHeader is the size of a request's line and headers, in bytes.
	MaxHeader = 32 << 10
	// MaxName is the size of a request id, or of any name in a request, in bytes.
	MaxName = 1024
	// MaxWait is how long a request waits for a run, whatever it asks for.
	MaxWait = 10 * time.Minute
	// DefaultPage is the number of items in a page of a list, unless the request asks for another.
	DefaultPage = 50
	// MaxPage is the most items in a page.
	MaxPage = 1000
	// MaxSeries is how many flows and steps of a namespace have metrics of their own.
	MaxSeries = 2000
)

const idleTimeout = 2 * time.Minute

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
