package report

import (
	"hash/maphash"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruflo-go/ruflo/engine/value"
)

// sharedFrom is the size from which a value is looked for among those read before it.
const sharedFrom = 1 << 10

// sharer makes the large values that a report repeats take memory once, as they did in the run: an argument that each
// iteration has, or a text that each adds to.
type sharer struct {
	seed maphash.Seed
	// texts has the latest text for each beginning, by its hash, and others the latest list or object of each size.
	texts  map[uint64]string
	others map[int]value.Value
}

// sharing returns the option that reads the data of one report.
func sharing() json.Options {
	s := sharer{maphash.MakeSeed(), map[uint64]string{}, map[int]value.Value{}}
	return json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, d *datum) error {
		text, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		parsed, err := value.ParseJSON(text)
		if err == nil {
			d.Value = s.share(parsed)
		}
		return err
	}))
}

func (s sharer) share(v value.Value) value.Value {
	if text, ok := v.(string); ok {
		return s.shareText(text)
	}
	size := value.Size(v)
	if size < sharedFrom {
		return v
	}
	if known := s.others[size]; value.Equal(known, v) {
		return known
	}
	if object, ok := v.(*value.Object); ok {
		for key, field := range object.All() {
			if value.Size(field) >= sharedFrom {
				v = v.(*value.Object).With(key, s.share(field))
			}
		}
	}
	s.others[size] = v
	return v
}

func (s sharer) shareText(text string) string {
	if len(text) < sharedFrom {
		return text
	}
	beginning := maphash.String(s.seed, text[:sharedFrom])
	switch known := s.texts[beginning]; {
	case strings.HasPrefix(known, text):
		return known[:len(text)]
	case known != "" && strings.HasPrefix(text, known):
		text = value.Join(known, text[len(known):])
	}
	s.texts[beginning] = text
	return text
}
