// Package simulate writes and sends what a simulated panel would give, for
// trying out a set-up with no hardware.
package simulate

import (
	"iter"
	"math"
	"math/rand/v2"

	"panelwatch/engine/panel"
	"panelwatch/sources/plate"
)

// Scene is a rig and the hits that fall on it, at random places and of each class in turn.
type Scene struct {
	Rig     *plate.Plate
	Hits    int     // negative for no end
	EveryS  float64 // between hits
	LengthS float64 // 0 ends a while after the last hit
	Seed    uint64  // of the places
}

// NewRig returns a simulated rig on a panel. It is the same rig whenever the
// panel is, so a model from one campaign suits every recording and stream.
func NewRig(p *panel.Panel, rateHz float64) *plate.Plate {
	return plate.New(plate.Config{
		Panel: p, RateHz: rateHz, PeakVolts: p.FullScaleVolts / 5, ScatterMM: 0.5,
		OffsetVolts: p.FullScaleVolts / 500, Seed: 1,
	})
}

// quietS lets a receiver hear the noise before the first hit, and the ringing after the last.
const quietS = 0.5

// Events returns the hits, in order.
func (s Scene) Events() iter.Seq[plate.Event] {
	return func(yield func(plate.Event) bool) {
		random, kinds := rand.New(rand.NewPCG(s.Seed, 0)), plate.Graded()
		for i := 0; i != s.Hits; i++ {
			event := plate.Event{TimeS: quietS + float64(i)*s.EveryS, Hit: kinds[i%len(kinds)]}
			event.At = plate.Anywhere(s.Rig.Panel, 1, random.Uint64())[0]
			if event.TimeS+plate.RecordingS > s.lengthS() || !yield(event) {
				return
			}
		}
	}
}

func (s Scene) lengthS() float64 {
	switch {
	case s.LengthS > 0:
		return s.LengthS
	case s.Hits < 0:
		return math.Inf(1)
	}
	return 2*quietS + float64(max(s.Hits-1, 0))*s.EveryS
}

// Stream returns the scene as a source that runs flat out.
func (s Scene) Stream() plate.Stream {
	stream := plate.Stream{Plate: s.Rig, Events: s.Events()}
	if length := s.lengthS(); !math.IsInf(length, 1) {
		stream.LengthS = length
	}
	return stream
}
