// Ruflo designs, runs and debugs workflows in the terminal.
package main

import (
	"os"
	"slices"

	"github.com/ruflo-go/ruflo/cli"
	"github.com/ruflo-go/ruflo/cli/server/deferred"
)

func main() {
	// Flags may come before the command. If the word is something else, the only loss is a little time.
	if slices.Contains(os.Args, "serve") {
		deferred.Initialise()
	}
	cli.Main()
}
