// Package deferred owns putting off the initialisation of Prometheus and of parts of protobuf, which only the server
// uses. It is for ruflo's own binary: another program may use those libraries while it initialises.
package deferred
