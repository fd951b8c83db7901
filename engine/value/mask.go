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

// Text hides the secrets in a text.
func (m *Masker) Text(text string) string {
	if m == nil || m.known == nil {
		return text
	}
	if len(text) <= m.longest && m.known[text] {
		return Masked
	}
	var masked strings.Builder
	copied := 0
	for i := 0; i+inText <= len(text); i++ {
		if !m.starts[startHash(text[i:])] {
			continue
		}
		for _, length := range m.lengths[text[i:i+inText]] {
			if end := i + length; end > copied && end <= len(text) && m.known[text[i:end]] {
				if i >= copied {
					masked.WriteString(text[copied:i])
					masked.WriteString(Masked)
				}
				copied = end
			}
		}
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// Value hides the secrets in v. It returns v itself when there are none, so == tells whether any was hidden.
// A nil Masker hides nothing.
func (m *Masker) Value(v Value) Value {
	if m == nil {
		return v
	}
	seen := m.shown.open(v)
	defer seen.close()
	return m.hide(v, seen)
}

func (m *Masker) hide(v Value, seen *memo) Value {
	earlier, whole := seen.recall(v)
	if whole {
		if earlier.result == earlier.of {
			return v
		}
		return earlier.result
	}
	shown := v
	switch typed := v.(type) {
	case nil, bool:
	case string:
		// Where the beginning has no secret, one can only lie near or after its end.
		rest := typed
		if _, clean := origin(earlier.of); earlier.result == earlier.of {
			rest = typed[max(0, clean-m.longest):]
		}
		if masked := m.Text(rest); masked != rest {
			shown = typed[:len(typed)-len(rest)] + masked
		}
	case *List:
		shown = m.list(typed, earlier, seen)
	case *Object:
		shown = m.object(typed, seen)
	default:
		if m.known != nil && m.known[Text(v)] {
			return Masked
		}
	}
	seen.keep(v, shown)
	return shown
}

func (m *Masker) list(list *List, earlier walk, seen *memo) *List {
	_, done := origin(earlier.of)
	rest, hidden := list.items[done:], false
	for i, item := range rest {
		if masked := m.hide(item, seen); masked != item {
			if !hidden {
				rest, hidden = slices.Clone(rest), true
			}
			rest[i] = masked
		}
	}
	switch beginning, _ := earlier.result.(*List); {
	case !hidden && earlier.result == earlier.of:
		return list
	case beginning == nil:
		return NewList(rest...)
	case earlier.result == earlier.of: // Its room to grow is the real list's.
		return NewList(slices.Concat(beginning.items, rest)...)
	default:
		return beginning.Append(rest...)
	}
}

func (m *Masker) object(object *Object, seen *memo) *Object {
	masked := object
	for key, field := range object.All() {
		shown := Value(Masked)
		if field == nil || !m.SecretKey(key) {
			shown = m.hide(field, seen)
		}
		if shownKey := m.key(key); shownKey != key {
			masked = masked.Without(key).With(shownKey, shown)
		} else if shown != field {
			masked = masked.With(key, shown)
		}
	}
	return masked
}

// key hides a long secret used as a key. A short one that equals a key is a coincidence.
func (m *Masker) key(key string) string {
	if len(key) < inText {
		return key
	}
	return m.Text(key)
}

// At is [Masker.Value] for a value at a place in the context; the empty path means the whole context.
func (m *Masker) At(path Path, v Value) Value {
	if m == nil || v == nil {
		return v
	}
	if m.secretPart(path) != "" {
		return Masked
	}
	v = m.Value(v)
	for _, secret := range m.pathsStarting(path) {
		if path.Contains(secret) {
			inner := Path(strings.TrimPrefix(string(secret[len(path):]), "."))
			if found, _ := inner.Lookup(v); found != nil && found != Masked {
				v, _ = edited(v, Replace, inner, Masked) // It cannot fail where the lookup worked.
			}
		}
	}
	return v
}

// Context hides the secrets in a whole context.
func (m *Masker) Context(context *Object) *Object {
	masked, _ := m.At("", context).(*Object)
	return masked
}

// Change hides the secrets in a change, so that it applies to the masked context.
func (m *Masker) Change(change Change) Change {
	if m == nil {
		return change
	}
	if part := m.secretPart(change.Path); part != "" && part != change.Path {
		change = Change{Op: Replace, Path: part, Old: Masked, New: Masked}
	}
	change.Old, change.New = m.At(change.Path, change.Old), m.At(change.Path, change.New)
	if m.known != nil {
		var shown Path
		for rest := change.Path; rest != ""; {
			var segment Segment
			segment, rest = rest.Cut()
			shown = shown.Join(Segment{m.key(segment.Key), segment.Index})
		}
		change.Path = shown
	}
	return change
}
