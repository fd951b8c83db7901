package local

import "runtime"

// Growing a new goroutine's stack while it has one frame costs a fraction of growing it from deep inside the machine.

// GrowStack gives a new goroutine the stack that a whole run takes, with its commits and its log.
func GrowStack() { reserveFrame[[10 << 10]byte](false) }

// growBranchStack gives it the stack that one of many branches takes.
func growBranchStack() { reserveFrame[[5 << 10]byte](false) }

// reserveFrame needs room for its frame on entry, whether or not it goes on to fill it.
//
//go:noinline
func reserveFrame[Frame any](fill bool) {
	if fill {
		var frame Frame
		runtime.KeepAlive(&frame)
	}
}
