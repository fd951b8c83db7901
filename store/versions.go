package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/ruflo-go/ruflo/engine/flow"
	"github.com/ruflo-go/ruflo/engine/journal"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Version is one stored text of a flow.
type Version struct {
	Name   string
	Number int
	Saved  time.Time
	User   string
	// Path is the absolute file that it was imported from, or that its relative subflows start from.
	Path string
	// Text is exactly as it was saved. Files has the texts of the file subflows that it calls, by absolute path.
	Text  []byte
	Files map[string][]byte
	// Masked means that Text has *** in place of its secrets, and Files is empty, because the key is not at hand.
	Masked bool

	// sealed holds the real Text and Files, if secrets are written in them.
	sealed []byte
}

func (v *Version) code(c value.Coder) {
	c.Texts(&v.Name, &v.User, &v.Path)
	value.Signed(c, &v.Number)
	c.Time(&v.Saved)
	c.Bytes(&v.sealed)
	v.codeTexts(c)
}

func (v *Version) codeTexts(c value.Coder) {
	c.Bytes(&v.Text)
	paths := slices.Sorted(maps.Keys(v.Files))
	for path := range value.Each(c, &paths) {
		c.Texts(path)
		text := v.Files[*path]
		if c.Bytes(&text); c.Reading() {
			if v.Files == nil {
				v.Files = map[string][]byte{}
			}
			v.Files[*path] = text
		}
	}
}

// Ref returns name@number.
func (v *Version) Ref() string { return v.Name + "@" + strconv.Itoa(v.Number) }

// Doc parses the version, as [flow.ParseFile] does.
func (v *Version) Doc() (*flow.Doc, error) {
	return flow.ParseStored(flow.Doc{Name: v.Name, File: v.Ref(), Path: v.Path, Version: v.Number, Files: v.Files}, v.Text)
}

func (sp space) versionKey(name string, number int) key {
	return sp.flowKey(name).number(int64(number))
}

// Version returns a version of a flow; number 0 is the latest.
func (s *Store) Version(name string, number int) (*Version, error) {
	v := &Version{}
	err := s.view(func(sp space) error {
		f, err := sp.flow(name)
		if number == 0 {
			number = f.Version
		}
		if err == nil {
			err = f.has(number)
		}
		if err == nil && !sp.load(versions, sp.versionKey(name, number), v) {
			fail(damaged("version %d of the flow %q is missing", number, name))
		}
		return err
	})
	if err != nil || v.sealed == nil {
		return v, err
	}
	texts, err := s.Unseal(v.sealed)
	if v.Masked = errors.Is(err, journal.ErrNoKey); v.Masked {
		return v, nil
	}
	decoder := value.NewDecoder(texts)
	v.codeTexts(value.Coder{Decoder: decoder})
	return v, errors.Join(err, decoder.Err())
}

// History lists a flow's versions, newest first, without their texts.
func (s *Store) History(name string) (list []Version, err error) {
	err = s.view(func(sp space) error {
		_, err := sp.flow(name)
		for _, data := range sp.scan(versions, sp.flowKey(name), nil) {
			var v Version
			decode(data, v.code)
			list = append(list, Version{Name: v.Name, Number: v.Number, Saved: v.Saved, User: v.User, Path: v.Path})
		}
		return err
	})
	slices.Reverse(list)
	return list, err
}

// AnyBase is the base of a save that replaces whatever is the latest version.
const AnyBase = -1

// CheckName says why a text cannot name a stored flow, or returns nil.
func CheckName(name string) error {
	if name == "" || name != strings.TrimSpace(name) || flow.IsFile(name) || strings.Contains(name, "@") || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf(`%.80q cannot name a stored flow: a name has no "/" or "@", and does not end like a file's`, name)
	}
	return nil
}

// Import stores a document under its name. If nothing has changed it adds no version, and returns the latest.
func (s *Store) Import(doc *flow.Doc, user string) (v *Version, added bool, err error) {
	return s.Save(Version{Name: doc.Name, Path: doc.Path, Text: doc.Text, Files: doc.Files, User: user}, AnyBase)
}

// Save stores the Text, which need not be valid, as the next version of Name, with its Path and User. The files that
// it calls are taken from Files, or else from the disk. It fails with [ErrChanged] unless the latest version is base,
// which is 0 for a new flow. If nothing has changed it adds no version, and returns the latest.
func (s *Store) Save(next Version, base int) (v *Version, added bool, err error) {
	if err := CheckName(next.Name); err != nil {
		return nil, false, err
	}
	stored, summary, err := s.prepare(&next)
	for err == nil {
		var latest *Version
		if latest, err = s.Version(next.Name, 0); err != nil && !errors.Is(err, ErrNoFlow) {
			break
		}
		if err == nil && base != 0 && !latest.Masked && bytes.Equal(latest.Text, next.Text) && maps.EqualFunc(latest.Files, next.Files, bytes.Equal) {
			return latest, false, nil
		}
		if base != AnyBase && base != latest.Number {
			return nil, false, fmt.Errorf("the flow %s: %w", next.Name, ErrChanged)
		}
		if err = s.appendVersion(stored, summary, latest.Number); err == nil {
			next.Number, next.Saved = stored.Number, stored.Saved
			return &next, true, nil
		} else if errors.Is(err, ErrChanged) {
			err = nil // Look at the version that came first.
		}
	}
	return nil, false, err
}

// prepare gathers the files that a version calls, and returns it as it is stored, with its row.
func (s *Store) prepare(v *Version) (stored *Version, summary Flow, err error) {
	stored = &Version{Name: v.Name, User: v.User, Path: v.Path, Text: v.Text}
	doc, _ := v.Doc()
	if v.Files = nil; doc == nil {
		return stored, summary, nil
	}
	bundle := flow.Link(doc, flow.Files)
	for _, called := range bundle.Docs[1:] {
		if v.Files == nil {
			v.Files = map[string][]byte{}
		}
		v.Files[called.Path] = called.Text
	}
	secrets := bundle.Secrets()
	summary = Flow{Description: secrets.Text(doc.Description), Scheduled: doc.Schedule != nil}
	if len(secrets.Secrets()) == 0 {
		stored.Files = v.Files
		return stored, summary, nil
	}
	stored.Text = doc.YAML(secrets)
	stored.sealed, err = s.Seal(encode(nil, v.codeTexts))
	return stored, summary, err
}

func (s *Store) appendVersion(v *Version, summary Flow, base int) error {
	return s.add(func(sp space) error {
		var old Flow
		exists := sp.load(flows, sp.flowKey(v.Name), &old) && !old.deleted
		if exists && old.Version != base || !exists && base != 0 {
			return ErrChanged
		}
		v.Number, v.Saved = old.Version+1, time.Now()
		summary.Name, summary.Version, summary.Saved, summary.first, summary.Rollout = v.Name, v.Number, v.Saved, old.first, old.Rollout
		if !exists {
			summary.first = v.Number
		}
		sp.save(versions, sp.versionKey(v.Name, v.Number), v)
		sp.save(flows, sp.flowKey(v.Name), &summary)
		return nil
	})
}

// Rollback stores an earlier version again as the latest.
func (s *Store) Rollback(name string, number int, user string) (v *Version, added bool, err error) {
	if v, err = s.usable(name, number); err != nil {
		return nil, false, err
	}
	v.User = user
	return s.Save(*v, AnyBase)
}

// usable is Version for one who needs the real text.
func (s *Store) usable(name string, number int) (*Version, error) {
	v, err := s.Version(name, number)
	if err == nil && v.Masked {
		err = fmt.Errorf("the flow %s: %w; set $RUFLO_KEY to the right key", v.Ref(), journal.ErrNoKey)
	}
	return v, err
}

// SplitRef reads name or name@3. The number is 0 for the first.
func SplitRef(ref string) (name string, number int, err error) {
	name, digits, numbered := strings.Cut(ref, "@")
	if number, err = strconv.Atoi(digits); numbered && (err != nil || number < 1) {
		return "", 0, fmt.Errorf("%.80q is not a flow such as order or order@3", ref)
	}
	return name, number, nil
}

// Resolve returns the flow that a user names: a file, or a stored name or name@3. Like [flow.ParseFile], it may
// return a document together with its problems.
func (s *Store) Resolve(ref string) (*flow.Doc, error) {
	if flow.IsFile(ref) {
		return flow.ReadFile(ref)
	}
	name, number, err := SplitRef(ref)
	if err != nil {
		return nil, err
	}
	v, err := s.usable(name, number)
	if err != nil {
		return nil, err
	}
	return v.Doc()
}

// Loader finds subflows: files, and the flows stored in this namespace.
func (s *Store) Loader() flow.Loader {
	return func(ref string, from *flow.Doc) (*flow.Doc, error) {
		if flow.IsFile(ref) {
			return flow.Files(ref, from)
		}
		return s.Resolve(ref)
	}
}
