package build

import (
	"context"

	"github.com/ruflo-go/ruflo/engine"
)

// Expression is a condition, the list of a loop, or a value that is worked out while the flow runs. It may stand
// anywhere in a value made of map[string]any and []any.
type Expression struct {
	source   string
	function *function
}

type function struct {
	name string
	run  engine.Func
}

// Expr returns an expression of the flow language, such as "total > 100".
func Expr(source string) Expression { return Expression{source: source} }

// Func returns an expression that calls a Go function. Its result is recorded, so a replay does not call it again.
// The name is how a stored flow or a parked run finds the function later; two functions of a flow cannot share one.
func Func[T any](name string, run func(ctx context.Context, view *engine.View) (T, error)) Expression {
	return Expression{function: &function{name, func(ctx context.Context, view *engine.View) (any, error) {
		return run(ctx, view)
	}}}
}

// bare marks an expression that is written without ${{ }}.
type bare Expression

// literal marks a value whose strings are not templates.
type literal struct{ value any }

// Literal returns v as a value in which ${{ }} is only text.
func Literal(v any) any { return literal{v} }
