package kit

import "github.com/ruflo-go/ruflo/exports"

// Services are what the screens share. They do not change while the program runs.
type Services struct {
	// User is the name that answers are given under, until the user chooses another.
	User string
	// SVG draws the diagrams of exports.
	SVG exports.Renderer
}
