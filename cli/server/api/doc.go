// Package api owns the definition of the server's API, ruflo.proto, and the messages, client and handler that are
// generated from it.
package api

//go:generate ./generate.sh
