package energy

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
)

// The library's impactors lie on a grid of mass and dwell, a factor of √2 apart.
const (
	gridStep     = math.Ln2 / 2
	masses       = 31
	dwells       = 17
	lightestMass = 1.0 / 128
	hardestDwell = 3.0
	subdivisions = 2
)

// Impactor is a position on the library's grid, which need not be whole.
type Impactor struct{ Mass, Dwell float64 }

func (i Impactor) mass() float64 { return lightestMass * math.Exp(i.Mass*gridStep) }

func (i Impactor) dwell() float64 { return hardestDwell * math.Exp(i.Dwell*gridStep) }

// Library is what every impactor would do to the panel, at a typical place.
type Library struct {
	Blows       [masses][dwells]Blow
	Histories   [masses][dwells]history
	LowestOmega float64  // the plate's first resonance, in radians a step
	Reference   Impactor // the one most like the references'
	Lighter     float64  // the log mass of the lighter references, less Reference's
}

// newLibrary strikes the surrogate at an inner, a middling and an outer place, and takes the mean.
func newLibrary(ctx context.Context, p *panel.Panel, lowestOmega float64, places []Place) *Library {
	l := &Library{LowestOmega: lowestOmega}
	places = slices.Clone(places)
	slices.SortStableFunc(places, func(a, b Place) int { return cmp.Compare(openness(p, a.At), openness(p, b.At)) })
	n := len(places)
	plates := parallel.Map(ctx, []Place{places[n/6], places[n/2], places[5*n/6]}, func(place Place) *surrogate {
		// Off the lines of symmetry, where a grid lies and half the modes stand still.
		off := func(x float64) float64 { return min(max(min(x, 1-x), 0.1), 0.44) }
		return newSurrogate(p, lowestOmega, off(place.At.XMM/p.WidthMM), off(place.At.YMM/p.HeightMM))
	})
	rows := make([]int, masses)
	for m := range rows {
		rows[m] = m
	}
	parallel.Each(ctx, rows, func(m int) {
		for d := range dwells {
			for _, plate := range plates {
				by := Impactor{float64(m), float64(d)}
				blow, h := plate.strike(by.mass(), by.dwell())
				l.Blows[m][d].add(1/float64(len(plates)), &blow)
				floats.AddScaled(l.Histories[m][d][:], 1/float64(len(plates)), h[:])
			}
		}
	})
	return l
}

// openness is 1 in the middle of the plate and 0 on its edges and beyond.
func openness(p *panel.Panel, at panel.Point) float64 {
	return shape2(min(max(at.XMM/p.WidthMM, 0), 1), min(max(at.YMM/p.HeightMM, 0), 1))
}

// recognise sets Reference from the references' log amplitudes, and their variance from noise.
func (l *Library) recognise(level, noise bands) {
	const (
		sigma    = 0.25 // of a band, from where the sensors sit on each mode
		leakCost = 0.3  // in χ², for each step up in the corner
		fadeBin  = steps / fadeSteps / (2 * math.Pi)
	)
	noise.add(1, uniform(sigma*sigma))
	weights, least := inverse(noise), math.Inf(1)
	// Charge amplifiers leak, which takes an unknown share off the lowest bands.
	for n, cornerBin := range []float64{0, 0.2, 0.4, 0.7, 1.2, 2, 4, 8} {
		heard := level
		for band := range heard {
			bin := topBin(band - 1)
			heard[band] += math.Log(math.Hypot(fadeBin+cornerBin, bin) / math.Hypot(fadeBin, bin))
		}
		l.each(func(by Impactor, b *Blow) {
			if _, misfit := match(&heard, &b.Level, &weights); misfit+leakCost*float64(n) < least {
				l.Reference, least = by, misfit+leakCost*float64(n)
			}
		})
	}
}

func (b *Blow) add(scale float64, other *Blow) {
	for band, v := range &other.Level {
		b.Level[band] += scale * v
	}
	b.LogContact += scale * other.LogContact
	b.LogPeak += scale * other.LogPeak
}

// at interpolates the grid.
func (l *Library) at(by Impactor) (b Blow) {
	m, d := min(max(int(by.Mass), 0), masses-2), min(max(int(by.Dwell), 0), dwells-2)
	u, v := by.Mass-float64(m), by.Dwell-float64(d)
	b.add((1-u)*(1-v), &l.Blows[m][d])
	b.add(u*(1-v), &l.Blows[m+1][d])
	b.add((1-u)*v, &l.Blows[m][d+1])
	b.add(u*v, &l.Blows[m+1][d+1])
	return b
}

func (l *Library) each(visit func(Impactor, *Blow)) {
	var b Blow
	for m := range (masses-1)*subdivisions + 1 {
		for d := range (dwells-1)*subdivisions + 1 {
			by := Impactor{float64(m) / subdivisions, float64(d) / subdivisions}
			b = l.at(by)
			visit(by, &b)
		}
	}
}

// At one energy, a heavier impactor with the same tip dwells as the root of its mass.
var moreMass, moreDwell = Impactor{Mass: 1, Dwell: 0.5}, Impactor{Dwell: 1}

// slope returns how the log amplitudes change as the references' impactor gets heavier or softer, by a factor of e.
func (l *Library) slope(step Impactor) (change bands) {
	by := l.Reference
	change.add(0.5/gridStep, l.at(Impactor{by.Mass + step.Mass, by.Dwell + step.Dwell}).Level)
	change.add(-0.5/gridStep, l.at(Impactor{by.Mass - step.Mass, by.Dwell - step.Dwell}).Level)
	return change
}

// match returns by how much heard exceeds a shape, and the χ² that is left.
func match(heard, shape, weights *bands) (level, misfit float64) {
	var total, squares float64
	for band, weight := range weights {
		excess := heard[band] - shape[band]
		total, level, squares = total+weight, level+weight*excess, squares+weight*excess*excess
	}
	return level / total, max(squares-level*level/total, 0)
}

func inverse(b bands) bands {
	for band, v := range b {
		b[band] = 1 / v
	}
	return b
}
