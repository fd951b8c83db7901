package store

import (
	"fmt"
	"runtime/debug"
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s; restore a backup, or move the file away to start a new store", ErrDamaged, fmt.Sprintf(format, args...))
}

// abort carries a fault from the depths of a transaction to [guard]. bbolt reports damage by panicking, so every
// transaction has to be ready for that anyway, and reading a table need not return errors.
type abort struct{ err error }

func fail(err error) { panic(abort{err}) }

// panicError is a panic inside bbolt, or a fault on its mapped memory.
type panicError struct{ error }

func (e *panicError) Unwrap() error { return e.error }

// guard turns what a damaged file does to work into an error.
func guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.err
		default:
			err = &panicError{damaged("a page is unreadable (%.120v)", cause)}
		}
	}()
	return work()
}
