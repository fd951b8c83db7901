//go:build !go1.26 || go1.27 || !gc

package deferred

// Initialise has nothing to do: with this toolchain, importing the libraries has initialised them.
func Initialise() {}
