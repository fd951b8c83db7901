//go:build go1.26 && !go1.27 && gc

package deferred

import (
	_ "unsafe" // for go:linkname

	"github.com/ruflo-go/ruflo/cli/inittask"
)

// These are the costly ones, and those whose init functions need them.

//go:linkname detrandTask google.golang.org/protobuf/internal/detrand..inittask
var detrandTask inittask.Task

//go:linkname jsonTask google.golang.org/protobuf/internal/encoding/json..inittask
var jsonTask inittask.Task

//go:linkname procfsTask github.com/prometheus/procfs..inittask
var procfsTask inittask.Task

//go:linkname prometheusTask github.com/prometheus/client_golang/prometheus..inittask
var prometheusTask inittask.Task

//go:linkname collectorsTask github.com/prometheus/client_golang/prometheus/collectors..inittask
var collectorsTask inittask.Task

//go:linkname promhttpTask github.com/prometheus/client_golang/prometheus/promhttp..inittask
var promhttpTask inittask.Task

//go:linkname apiTask github.com/ruflo-go/ruflo/cli/server/api..inittask
var apiTask inittask.Task

var initialise = inittask.Postpone(&detrandTask, &jsonTask, &procfsTask, &prometheusTask, &collectorsTask, &promhttpTask, &apiTask)

// Initialise must be called before the server starts. It is not safe for concurrent use.
func Initialise() { initialise() }
