// Package remote shows a recorder to viewers in other processes, over a socket
// file beside its journal. Whoever may write the journal may attach; nothing
// listens on the network. Viewers pull, so one that stalls costs nothing.
package remote

import (
	"encoding/json"
	"fmt"

	"panelwatch/engine"
	"panelwatch/engine/impact"
)

// protocol changes whenever a viewer of one release would misread a recorder of another.
const protocol = 1

// Identity says what a recorder was started to do.
type Identity struct {
	Protocol int
	PID      int
	Source   string

	// Digests, since a command may hold a secret; empty where there is none.
	Model, OnAlarm, Publish string
}

// Frame is a snapshot on its way to a viewer. An impact is sent only once, and
// as JSON, because gob cannot tell an unknown value from zero.
type Frame struct {
	Snapshot   *engine.Snapshot // without its impacts; nil if nothing has changed
	Urgent     bool             // it should be drawn before the next tick
	Relisted   bool             // the lists below replace the last ones
	Impacts    []int64
	ToInspect  []int64
	NewImpacts [][]byte
	Farewell   string // why the recorder is about to exit
}

// held is the impacts that a viewer has, which both ends keep track of.
type held map[int64]*impact.Impact

// relist puts a snapshot's lists in the frame, and returns what the viewer will then hold.
func (h held) relist(f *Frame, s *engine.Snapshot) (held, error) {
	next := make(held, len(h))
	list := func(hits []*impact.Impact) (ids []int64, err error) {
		for _, hit := range hits {
			if h[hit.ID] == nil && next[hit.ID] == nil {
				text, err := json.Marshal(hit)
				if err != nil {
					return nil, err
				}
				f.NewImpacts = append(f.NewImpacts, text)
			}
			ids, next[hit.ID] = append(ids, hit.ID), hit
		}
		return ids, nil
	}
	var err error
	f.Relisted = true
	if f.Impacts, err = list(s.Impacts); err == nil {
		f.ToInspect, err = list(s.Alarms.ToInspect)
	}
	return next, err
}

// restore puts a frame's lists back in its snapshot, and returns what is then held.
func (h held) restore(f *Frame) (held, error) {
	for _, text := range f.NewImpacts {
		hit := new(impact.Impact)
		if err := json.Unmarshal(text, hit); err != nil {
			return nil, err
		}
		h[hit.ID] = hit
	}
	next := make(held, len(h))
	list := func(ids []int64) (hits []*impact.Impact, err error) {
		for _, id := range ids {
			if h[id] == nil {
				return nil, fmt.Errorf("impact %d was listed but never sent", id)
			}
			hits, next[id] = append(hits, h[id]), h[id]
		}
		return hits, nil
	}
	var err error
	if f.Snapshot.Impacts, err = list(f.Impacts); err == nil {
		f.Snapshot.Alarms.ToInspect, err = list(f.ToInspect)
	}
	return next, err
}
