package value

import (
	"slices"
	"sort"
	"strings"
)

// places is a masker's Paths as they last were, and a sorted copy: a flow may have thousands.
type places struct{ of, sorted []Path }

// pathsStarting returns, in order, those of Paths whose text starts with that of path.
func (m *Masker) pathsStarting(path Path) []Path {
	if len(m.Paths) == 0 {
		return nil
	}
	p := m.places.Load()
	if p == nil || len(p.of) != len(m.Paths) || &p.of[0] != &m.Paths[0] {
		p = &places{m.Paths, slices.Sorted(slices.Values(m.Paths))}
		m.places.Store(p)
	}
	from, _ := slices.BinarySearch(p.sorted, path)
	rest := p.sorted[from:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(string(rest[i]), string(path)) })]
}

func (m *Masker) inPaths(path Path) bool {
	found := m.pathsStarting(path)
	return len(found) > 0 && found[0] == path
}

func (m *Masker) underPaths(path Path) bool {
	for reached := range path.Beginnings() {
		if m.inPaths(reached) {
			return true
		}
	}
	return false
}

// secretPart returns the shortest beginning of path that is secret, or "".
func (m *Masker) secretPart(path Path) Path {
	for reached, segment := range path.Beginnings() {
		if m.SecretKey(segment.Key) || m.inPaths(reached) {
			return reached
		}
	}
	return ""
}
