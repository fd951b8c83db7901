//go:build go1.26 && !go1.27 && gc && !eagergraphviz

package deferred

import "unsafe"

// go-graphviz compiles WebAssembly in its init functions, which costs every command 20 ms or more, and can panic
// before main. It has no option to wait, so this file edits the runtime's list of things to initialise.
//
// The linker gives each package with init work a record named "..inittask", which the runtime passes over if it is
// marked done. Packages are initialised as soon as their imports are, in the order of their paths. This one imports
// nothing, so it comes before go-graphviz, which waits for wazero, whose path sorts after this one's; a test holds
// that. The record's layout is private to the runtime (initTask in proc.go), hence the build constraint: check it
// before adding a version of Go.

type initTask struct {
	state, functions uint32
	// The addresses of the functions follow.
}

const done = 2

//go:linkname wasmTask github.com/goccy/go-graphviz/internal/wasm..inittask
var wasmTask initTask

//go:linkname cgraphTask github.com/goccy/go-graphviz/cgraph..inittask
var cgraphTask initTask

//go:linkname gvcTask github.com/goccy/go-graphviz/gvc..inittask
var gvcTask initTask

//go:linkname rootTask github.com/goccy/go-graphviz..inittask
var rootTask initTask

// pending are the tasks that were put off, in the order of their imports.
var pending []*initTask

func init() {
	for _, task := range []*initTask{&wasmTask, &cgraphTask, &gvcTask, &rootTask} {
		if task.state != done {
			task.state, pending = done, append(pending, task)
		}
	}
}

// Initialise does what importing go-graphviz would have done. It is not safe for concurrent use.
//
//go:nocheckptr
func Initialise() {
	for _, task := range pending {
		for i := range uintptr(task.functions) {
			// A func value is a pointer to a word that holds the address of the code.
			slot := unsafe.Add(unsafe.Pointer(task), unsafe.Sizeof(*task)+i*unsafe.Sizeof(uintptr(0)))
			(*(*func())(unsafe.Pointer(&slot)))()
		}
	}
	pending = nil
}
