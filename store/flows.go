package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/engine/value"
	"github.com/ruflo-go/ruflo/internal/spell"
)

// The errors about stored flows.
var (
	ErrNoFlow  = errors.New("there is no stored flow")
	ErrChanged = errors.New("someone else has changed it meanwhile")
)

// Catalog is the stored flows of a namespace, with their versions. A [Store] has its methods.
type Catalog struct{ store *Store }

// Flow is a stored flow, as lists show it.
type Flow struct {
	Name, Description string
	// Version is the latest, and Saved when it was stored.
	Version int
	Saved   time.Time
	// Scheduled means that the latest version has a schedule, and Paused that servers do not fire it.
	Scheduled, Paused bool
	Rollout           Rollout

	// A deleted flow keeps its row, so that its version numbers are not used again.
	deleted bool
	// first is the oldest version that it has.
	first int
}

// Rollout sends Percent of the server's new runs to Version and the rest to Base. The zero Rollout sends all to the latest.
type Rollout struct{ Version, Base, Percent int }

func (f *Flow) code(c value.Coder) {
	c.Texts(&f.Name, &f.Description)
	for _, n := range []*int{&f.Version, &f.first, &f.Rollout.Version, &f.Rollout.Base, &f.Rollout.Percent} {
		value.Signed(c, n)
	}
	c.Time(&f.Saved)
	c.Flags(&f.Scheduled, &f.deleted, &f.Paused)
}

func (sp space) flowKey(name string) key { return sp.key().text(name) }

func (sp space) listFlows() (list []Flow) {
	for _, f := range decodeAll(sp.tx, flows, sp.key(), (*Flow).code) {
		if !f.deleted {
			list = append(list, f)
		}
	}
	slices.SortFunc(list, func(a, b Flow) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func (sp space) flow(name string) (f Flow, err error) {
	if sp.load(flows, sp.flowKey(name), &f) && !f.deleted {
		return f, nil
	}
	var names []string
	for _, other := range sp.listFlows() {
		names = append(names, other.Name)
	}
	return Flow{}, fmt.Errorf("%w named %q%s", ErrNoFlow, name, spell.Hint(name, names))
}

// Flows lists the stored flows by name.
func (c Catalog) Flows() ([]Flow, error) { return query(c.store, space.listFlows) }

// Flow returns a stored flow, or an error that wraps [ErrNoFlow] and suggests the nearest name.
func (c Catalog) Flow(name string) (f Flow, err error) {
	if c.store.err != nil {
		return f, c.store.err
	}
	err = c.store.db.peek(func(t *tx) error {
		f, err = space{t, c.store}.flow(name)
		return err
	})
	return f, err
}

// Delete removes a flow with all its versions. Recorded runs have their own copies.
func (c Catalog) Delete(name string) error {
	return c.store.change(func(sp space) error {
		f, err := sp.flow(name)
		if err == nil {
			sp.removeAll(versions, sp.flowKey(name))
			sp.save(flows, sp.flowKey(name), &Flow{Name: name, Version: f.Version, deleted: true})
		}
		return err
	})
}

// SetRollout replaces a flow's rollout.
func (c Catalog) SetRollout(name string, rollout Rollout) error {
	if rollout.Percent < 0 || rollout.Percent > 100 {
		return fmt.Errorf("a rollout takes a percentage from 0 to 100, not %d", rollout.Percent)
	}
	return c.update(name, func(f *Flow) error {
		f.Rollout = rollout
		if rollout == (Rollout{}) {
			return nil
		}
		return errors.Join(f.checkVersion(rollout.Version), f.checkVersion(rollout.Base))
	})
}

// update stores what edit makes of a flow's row, unless edit refuses.
func (c Catalog) update(name string, edit func(*Flow) error) error {
	return c.store.change(func(sp space) error {
		f, err := sp.flow(name)
		if err != nil {
			return err
		}
		if err := edit(&f); err != nil {
			return err
		}
		sp.save(flows, sp.flowKey(name), &f)
		return nil
	})
}

func (f *Flow) checkVersion(version int) error {
	if version < f.first || version > f.Version {
		return fmt.Errorf("%w %s@%d: it has versions %d to %d", ErrNoFlow, f.Name, version, f.first, f.Version)
	}
	return nil
}
