package build

import (
	"reflect"
	"slices"
)

// mapping is an immutable mapping that keeps its order.
type mapping []pair

type pair struct {
	key   string
	value any
}

func (m mapping) index(key string) int {
	return slices.IndexFunc(m, func(p pair) bool { return p.key == key })
}

func (m mapping) get(key string) any {
	if at := m.index(key); at >= 0 {
		return m[at].value
	}
	return nil
}

// with returns a copy that has v at a path of keys.
func (m mapping) with(v any, path ...string) mapping {
	if len(path) > 1 {
		inner, _ := m.get(path[0]).(mapping)
		v = inner.with(v, path[1:]...)
	}
	at := m.index(path[0])
	if at < 0 {
		return append(slices.Clip(m), pair{path[0], v})
	}
	m = slices.Clone(m)
	m[at].value = v
	return m
}

// withGiven is with for a key whose zero or empty value means something, so that only nil leaves it out.
func (m mapping) withGiven(key string, v any) mapping {
	if v == nil {
		return m
	}
	return m.with(v, key)
}

// adding returns a copy with more items in the list at a key.
func (m mapping) adding(key string, items ...any) mapping {
	list, _ := m.get(key).([]any)
	return m.with(slices.Concat(list, items), key)
}

// present drops the keys of a new mapping whose values are zero or empty lists.
func present(m mapping) mapping {
	return slices.DeleteFunc(m, func(p pair) bool {
		v := reflect.ValueOf(p.value)
		return !v.IsValid() || v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
	})
}

func anys[T any](items []T) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}
