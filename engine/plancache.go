package engine

import "github.com/ruflo-go/ruflo/engine/journal"

// recent remembers what was made from the plans used lately. The engine's mutex guards it.
type recent[T any] map[journal.PlanID]T

// fetch returns what the cache has for a plan, or makes it from the plan's data.
func fetch[T any](e *Engine, cache *recent[T], id journal.PlanID, build func(data []byte) (T, error)) (T, error) {
	return remember(e, cache, id, func() (made T, err error) {
		data, err := e.journal.Plan(id)
		if err != nil {
			return made, err
		}
		return build(data)
	})
}

func remember[T any](e *Engine, cache *recent[T], id journal.PlanID, build func() (T, error)) (T, error) {
	const most = 256
	e.mutex.Lock()
	found, ok := (*cache)[id]
	e.mutex.Unlock()
	if ok {
		return found, nil
	}
	found, err := build()
	if err != nil {
		return found, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if *cache == nil || len(*cache) >= most {
		*cache = recent[T]{}
	}
	(*cache)[id] = found
	return found, nil
}
