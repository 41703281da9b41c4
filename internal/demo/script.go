package demo

import (
	"iter"
	"math/rand/v2"

	"panelwatch/engine/panel"
	"panelwatch/sources/plate"
)

// script is one round of hits. The references put the limits near 0.07 and 0.14 J.
var script = []plate.Hit{
	{MassKG: 0.1, HeightMM: 40},                   // safe
	{MassKG: 0.1, HeightMM: 100},                  // warning
	{MassKG: 0.1, HeightMM: 25},                   // safe: the warning stays up
	{MassKG: 0.2, HeightMM: 115},                  // danger
	{MassKG: 0.05, HeightMM: 45},                  // safe, and lighter than any reference
	{MassKG: 0.1, HeightMM: 110, Tip: 2e7},        // a rubber mallet: quiet, but not safe
	{MassKG: 0.1, HeightMM: 70, AngleDeg: 45},     // glancing: only half of it is normal
	{MassKG: 0.1, HeightMM: 68},                   // too near the limit to call safe
	{MassKG: 0.1, HeightMM: 35, WarmerC: 30},      // a warm panel
	{MassKG: 0.3, HeightMM: 1800},                 // a spanner from a gantry: clips
	{MassKG: 0.1, HeightMM: 20, Tip: plate.Nylon}, // safe
	{MassKG: 0.2, HeightMM: 50},                   // warning
}

const (
	firstS    = 0.7
	shortestS = 1.2 // between hits, at first; they slow down to be read
	longestS  = 4.0
)

// events repeats the script for ever, at new places and with the heights varied after the first round.
func events(p *panel.Panel) iter.Seq[plate.Event] {
	return func(yield func(plate.Event) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for n, timeS := 0, firstS; ; n++ {
			hit := script[n%len(script)]
			hit.At = plate.Anywhere(p, 1, uint64(n))[0]
			if n >= len(script) {
				hit.HeightMM *= 0.8 + 0.4*random.Float64()
			}
			if !yield(plate.Event{TimeS: timeS, Hit: hit}) {
				return
			}
			timeS += min(shortestS+0.4*float64(n), longestS) * (0.8 + 0.4*random.Float64())
		}
	}
}
