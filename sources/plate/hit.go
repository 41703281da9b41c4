package plate

import (
	"cmp"
	"math"
	"math/rand/v2"

	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// Tip is an impactor's Hertz stiffness against the laminate, in N/m^1.5.
type Tip float64

// Some tips. Any positive stiffness will do.
const (
	Steel Tip = 1e9
	Nylon Tip = 2e8
	Soft  Tip = 5e6 // rubber
)

// Hit is a dropped mass. Every field but At may be left zero.
type Hit struct {
	At       panel.Point
	MassKG   float64      // default 0.1
	HeightMM float64      // default 100
	AngleDeg float64      // default 90, which is upright
	Tip      Tip          // default Steel
	WarmerC  float64      // how far the panel is above room temperature
	Class    impact.Class // only copied to the label
	Take     int          // repeats of one hit differ in their noise and scatter
}

const gravity = 9.81

func (h Hit) withDefaults() Hit {
	h.MassKG = cmp.Or(h.MassKG, 0.1)
	h.HeightMM = cmp.Or(h.HeightMM, 100)
	h.AngleDeg = cmp.Or(h.AngleDeg, 90)
	h.Tip = cmp.Or(h.Tip, Steel)
	return h
}

// Label returns the truth about the hit, with the place that it was aimed at.
func (h Hit) Label() impact.Label {
	h = h.withDefaults()
	return impact.Label{
		At: h.At, EnergyJ: h.MassKG * gravity * h.HeightMM / 1000,
		AngleDeg: h.AngleDeg, MassKG: h.MassKG, Class: h.Class,
	}
}

// random returns the hit's own stream of random numbers.
func (h Hit) random(seed uint64) *rand.Rand {
	h = h.withDefaults()
	var hash uint64
	for _, v := range []float64{h.At.XMM, h.At.YMM, h.MassKG, h.HeightMM, h.AngleDeg, float64(h.Tip), h.WarmerC, float64(h.Take)} {
		hash = rand.NewPCG(hash, math.Float64bits(v)).Uint64()
	}
	return rand.New(rand.NewPCG(seed, hash))
}

// Graded returns a light, a medium and a hard drop, of 0.05, 0.1 and 0.2 J,
// labelled Safe, Warning and Danger.
func Graded() []Hit {
	return []Hit{
		{MassKG: 0.1, HeightMM: 51, Class: impact.Safe},
		{MassKG: 0.1, HeightMM: 102, Class: impact.Warning},
		{MassKG: 0.2, HeightMM: 102, Class: impact.Danger},
	}
}

// Campaign repeats each kind of hit at each place. With no kinds it uses the default Hit.
func Campaign(places []panel.Point, repeats int, kinds ...Hit) []Hit {
	if len(kinds) == 0 {
		kinds = []Hit{{}}
	}
	var hits []Hit
	for _, at := range places {
		for _, h := range kinds {
			h.At = at
			for range repeats {
				hits = append(hits, h)
				h.Take++
			}
		}
	}
	return hits
}

// Grid returns columns×rows places over the middle half of the panel's width and height.
func Grid(p *panel.Panel, columns, rows int) []panel.Point {
	along := func(i, n int) float64 {
		if n == 1 {
			return 0.5
		}
		return float64(i) / float64(n-1)
	}
	var places []panel.Point
	for row := range rows {
		for column := range columns {
			places = append(places, within(p, along(column, columns), along(row, rows)))
		}
	}
	return places
}

// Anywhere returns n random places within the bounds of a Grid.
func Anywhere(p *panel.Panel, n int, seed uint64) []panel.Point {
	random := rand.New(rand.NewPCG(seed, 2))
	places := make([]panel.Point, n)
	for i := range places {
		places[i] = within(p, random.Float64(), random.Float64())
	}
	return places
}

// within maps the unit square on to the middle of the panel, to a tenth of a millimetre.
func within(p *panel.Panel, u, v float64) panel.Point {
	return panel.Point{XMM: math.Round(p.WidthMM*(2.5+5*u)) / 10, YMM: math.Round(p.HeightMM*(2.5+5*v)) / 10}
}
