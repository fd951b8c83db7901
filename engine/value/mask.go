package value

import (
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// Masked stands in the place of a secret.
const Masked = "***"

const (
	// inText is the length from which a secret is also masked inside other text.
	inText = 6
	// rareNumber is the length from which a secret number is masked wherever it is copied to. Shorter ones, such
	// as an exit code, are masked only in their own place.
	rareNumber = 4
)

// Masker knows the secrets of a run and hides them. The zero Masker knows only the keys that look secret.
// It is not safe for concurrent use while it learns.
type Masker struct {
	// Public are the key names that only look secret.
	Public []string
	// Paths are the places in the context that are secret whatever they hold. Replace or append to it; do not edit it.
	Paths []Path

	found bool
	texts []string
	known map[string]bool
	// lengths holds, for the first inText bytes of the long secrets, their lengths from longest to shortest, and
	// starts rules out most positions in a text before the map is asked.
	lengths map[string][]int
	starts  *[1 << 12]bool
	// longest is the length of the longest of known.
	longest int
	// learned and shown remember large values; a new secret empties shown.
	learned, shown memo
	places         atomic.Pointer[places]
}

var (
	secretNames   = []string{"token", "authorization", "cookie", "setcookie"}
	secretEndings = []string{"password", "passwd", "secret", "apikey", "accesstoken", "refreshtoken", "authtoken"}
)

// SecretKey reports whether the value under this key is secret.
func (m *Masker) SecretKey(key string) bool {
	var folded [len("authorization") + 1]byte
	start := len(folded)
	for i := len(key) - 1; i >= 0 && start > 0; i-- {
		if c := key[i]; c != '-' && c != '_' {
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			start--
			folded[start] = c
		}
	}
	end := string(folded[start:])
	secret := slices.Contains(secretNames, end)
	for _, ending := range secretEndings {
		secret = secret || strings.HasSuffix(end, ending)
	}
	return secret && !slices.ContainsFunc(m.Public, func(name string) bool { return strings.EqualFold(name, key) })
}

// Secrets returns the texts learned so far, in order. Adding them to another Masker teaches it the same.
func (m *Masker) Secrets() []string { return slices.Clip(m.texts) }

// Active reports whether there is anything to hide in the values that m has learned from.
func (m *Masker) Active() bool { return m != nil && (m.found || len(m.Paths) > 0) }

// Clone returns a Masker that knows what m knows now, for use on another goroutine.
func (m *Masker) Clone() *Masker {
	clone := &Masker{Public: m.Public, Paths: slices.Clone(m.Paths), found: m.found}
	for _, text := range m.texts {
		clone.addText(text)
	}
	return clone
}

// Add makes everything in v secret.
func (m *Masker) Add(v Value) {
	m.found = m.found || v != nil
	switch v := v.(type) {
	case nil, bool:
	case string:
		m.addText(v)
	case *List:
		for _, item := range v.items {
			m.Add(item)
		}
	case *Object:
		for _, field := range v.All() {
			m.Add(field)
		}
	default:
		if digits := Text(v); len(digits) >= rareNumber {
			m.addText(digits)
		}
	}
}

func (m *Masker) addText(text string) {
	if text == "" || text == Masked || m.known[text] {
		return
	}
	if m.known == nil {
		m.known, m.lengths, m.starts = map[string]bool{}, map[string][]int{}, new([1 << 12]bool)
	}
	m.texts = append(m.texts, text)
	m.known[text], m.longest, m.shown.walks = true, max(m.longest, len(text)), nil
	if utf8.RuneCountInString(text) < inText {
		return
	}
	// A secret also turns up quoted in JSON, escaped in a URL, line by line in a log, and without its scheme.
	quoted, escaped := JSON(text), url.QueryEscape(text)
	forms := []string{text, quoted[1 : len(quoted)-1], escaped, strings.ReplaceAll(escaped, "+", "%20"), url.PathEscape(text)}
	for line := range strings.Lines(text) {
		forms = append(forms, strings.TrimSpace(line))
	}
	if scheme, credentials, _ := strings.Cut(text, " "); strings.EqualFold(scheme, "bearer") || strings.EqualFold(scheme, "basic") {
		forms = append(forms, credentials)
	}
	for _, form := range forms {
		if utf8.RuneCountInString(form) >= inText {
			m.index(form)
		}
	}
}

func (m *Masker) index(form string) {
	m.known[form], m.longest = true, max(m.longest, len(form))
	m.starts[startHash(form)] = true
	lengths := m.lengths[form[:inText]]
	if i, found := slices.BinarySearchFunc(lengths, len(form), func(a, b int) int { return b - a }); !found {
		m.lengths[form[:inText]] = slices.Insert(lengths, i, len(form))
	}
}

func startHash(text string) uint32 {
	return (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[3])<<16 | uint32(text[5])<<24) * 2654435761 >> 20
}

// Learn finds the secrets in v: the values under keys that look secret.
func (m *Masker) Learn(v Value) {
	if _, depth := measure(v); depth > 0 {
		seen := m.learned.open(v)
		defer seen.close()
		m.learn(v, seen)
	}
}

func (m *Masker) learn(v Value, seen *memo) {
	if _, depth := measure(v); depth == 0 {
		return
	}
	earlier, whole := seen.recall(v)
	if whole {
		return
	}
	switch v := v.(type) {
	case *List:
		for _, i := origin(earlier.of); v.depth > 0 && i < v.Len(); i++ {
			m.learn(v.At(i), seen)
		}
	case *Object:
		for _, e := range v.entries {
			if !v.branch && m.SecretKey(e.key) {
				m.Add(e.value)
			} else {
				m.learn(e.value, seen)
			}
		}
	}
	seen.keep(v, v)
}

// LearnAt is [Masker.Learn] for a value at a place in the context.
func (m *Masker) LearnAt(path Path, v Value) {
	if m.secretPart(path) != "" && !m.underPaths(path) {
		m.Add(v)
	} else {
		m.Learn(v)
	}
}
