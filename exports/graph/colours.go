package graph

// colour has a value for light pages and one for dark. No two colours may have the same light value, by which the
// SVG's style sheet finds them.
type colour struct{ light, dark string }

var (
	paper     = colour{"#ffffff", "#0d1117"}
	ink       = colour{"#1f2328", "#e6edf3"}
	faintInk  = colour{"#59636e", "#9da7b3"}
	line      = colour{"#6e7781", "#8b949e"}
	faintLine = colour{"#b6bfc9", "#484f58"}
	takenLine = colour{"#0969da", "#58a6ff"}
	boxFill   = colour{"#f9fafb", "#12171f"}
	asideFill = colour{"#fffaf3", "#1a1610"}
	asideLine = colour{"#bc6c1c", "#c98a45"}
	errorLine = colour{"#cf222e", "#ff7b72"}
)

type look struct {
	tone         tone
	fill, stroke colour
}

var looks = [...]look{
	{plainTone, colour{"#f3f5f8", "#1c222b"}, line},
	{effectTone, colour{"#e7f1ff", "#12263f"}, colour{"#3b78c9", "#4c8fe0"}},
	{controlTone, colour{"#f4eeff", "#241a3a"}, colour{"#8250df", "#a982f0"}},
	{successTone, colour{"#e3f9e8", "#10281a"}, colour{"#1a7f37", "#3fb950"}},
	{failedTone, colour{"#ffebe9", "#36151a"}, errorLine},
	{waitingTone, colour{"#fff6cc", "#2e2510"}, colour{"#9a6700", "#d29922"}},
	{runningTone, colour{"#ddf4ff", "#0f2a40"}, takenLine},
	{stoppedTone, colour{"#e9ecf0", "#262c36"}, faintInk},
	{skippedTone, paper, faintLine},
}

func (t tone) look() look {
	for _, l := range looks {
		if l.tone == t {
			return l
		}
	}
	return looks[0]
}

// stroke returns the colour and width of an edge.
func (g *Graph) stroke(e edge) (colour, float64) {
	switch {
	case g.run != nil && !e.taken:
		return faintLine, 1
	case e.aside:
		return asideLine, 1.4
	case g.run != nil:
		return takenLine, 1.8
	}
	return line, 1.2
}
