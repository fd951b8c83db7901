package tui

import (
	"github.com/ruflo-go/ruflo/tui/debug"
	"github.com/ruflo-go/ruflo/tui/design"
	"github.com/ruflo-go/ruflo/tui/diagram"
	"github.com/ruflo-go/ruflo/tui/home"
	"github.com/ruflo-go/ruflo/tui/keys"
	"github.com/ruflo-go/ruflo/tui/kit"
)

// routes connects the requests for other screens to the packages that make them.
func routes() kit.Routes {
	var routes kit.Routes
	routes.Design, routes.Debug = design.Route(), debug.Open
	return routes
}

// sections lists the key tables of each screen, in the order of docs/keys.md.
func sections() []section {
	return []section{
		{"Every screen", kit.CommonKeys()},
		{"The diagram", []keys.Group{diagram.New(nil).Keys()}},
		{"Home", home.KeyTables()},
		{"Designer", design.Keys()},
		{"Debugger", debug.Keys()},
	}
}
