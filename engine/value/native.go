package value

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
)

// From copies a Go value into a [Value], by the rules of encoding/json.
func From(native any) (Value, error) { return from(native, 0) }

func from(native any, depth int) (Value, error) {
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	switch v := native.(type) {
	case nil, bool, int64, string, BigInt:
		return native, nil
	case int:
		return int64(v), nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%v is not a JSON number", v)
		}
		return Number(v), nil
	case *Object:
		if v != nil {
			return native, nil
		}
	case *List:
		if v != nil {
			return native, nil
		}
	case []any:
		if v != nil {
			return fromSlice(v, depth)
		}
	case map[string]any:
		if v != nil {
			return fromMap(v, depth)
		}
	}
	text, err := json.Marshal(native)
	if err != nil {
		return nil, err
	}
	return ParseJSON(text)
}

func fromSlice(natives []any, depth int) (Value, error) {
	items := make([]Value, len(natives))
	for i, native := range natives {
		var err error
		if items[i], err = from(native, depth+1); err != nil {
			return nil, err
		}
	}
	return NewList(items...), nil
}

func fromMap(natives map[string]any, depth int) (Value, error) {
	entries := make([]entry, 0, len(natives))
	for key, native := range natives {
		v, err := from(native, depth+1)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{key, v})
	}
	return fromEntries(entries), nil
}

// Native copies v into plain Go values that the caller may change: map[string]any, []any, and json.Number for a
// [BigInt]. Whole numbers stay int64.
func Native(v Value) any {
	switch v := v.(type) {
	case BigInt:
		return json.Number(v)
	case *List:
		items := make([]any, v.Len())
		for i, item := range v.items {
			items[i] = Native(item)
		}
		return items
	case *Object:
		return v.Map()
	}
	return v
}

// Map is [Native] for an object.
func (o *Object) Map() map[string]any {
	fields := make(map[string]any, o.Len())
	if o != nil {
		o.fill(fields)
	}
	return fields
}

func (o *Object) fill(fields map[string]any) {
	for _, e := range o.entries {
		if o.branch {
			e.node().fill(fields)
		} else {
			fields[e.key] = Native(e.value)
		}
	}
}

// Decode stores v in the Go value that target points to, by the rules of encoding/json. Whole numbers that land
// in an `any` become json.Number, so that none is rounded.
func Decode(v Value, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(AppendJSON(nil, v)))
	decoder.UseNumber()
	return decoder.Decode(target)
}
