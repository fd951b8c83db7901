// Package tui owns the way into the terminal interface: it joins the screens to one another and runs them.
package tui

import "github.com/ruflo-go/ruflo/tui/kit"

// Start says which screen opens first. The zero Start opens the home screen.
type Start struct {
	Design *kit.DesignRequest
	Debug  *kit.DebugRequest
}

// Run shows the interface until the user quits. If the first screen cannot be opened, it returns why.
func Run(services kit.Services, start Start) error {
	return kit.Run(services, routes(), func(app *kit.App) {
		switch {
		case start.Design != nil:
			app.Design(*start.Design)
		case start.Debug != nil:
			app.Debug(*start.Debug)
		}
	})
}
