package energy

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
)

var (
	tFloor  = 0.08
	tSlope  = 0.12
	tNarrow = 0.35
	tShare  = 0.7
	tNu     = 6.0
	tInterp = 0.5
	tMass   = 0.0
)

// The library's impactors lie on a grid of mass and dwell, a factor of √2 apart.
const (
	gridStep     = math.Ln2 / 2
	masses       = 31
	dwells       = 17
	lightestMass = 1.0 / 128
	hardestDwell = 3.0
	subdivisions = 3
)

// anchors are where the surrogate is struck, as fractions of its sides, from the middle outwards.
var anchors = [][2]float64{{0.46, 0.43}, {0.36, 0.31}, {0.24, 0.21}}

// Impactor is a position on the library's grid, which need not be whole.
type Impactor struct{ Mass, Dwell float64 }

func (i Impactor) mass() float64 { return lightestMass * math.Exp(i.Mass*gridStep) }

// Library is what every impactor would do to the panel.
type Library struct {
	WidthMM, HeightMM float64
	Tables            []Table  // one an anchor
	Reference         Impactor // the one most like the references'
}

// Table is a blow for each mass and dwell, at one place.
type Table [masses][dwells]Blow

// newLibrary takes the references' mean log spectrum, finely and in bands.
func newLibrary(ctx context.Context, p *panel.Panel, logPower *fine, level, variance bands, places []Place) Library {
	l := Library{WidthMM: p.WidthMM, HeightMM: p.HeightMM}
	l.Tables = parallel.Map(ctx, anchors, func(at [2]float64) (t Table) {
		plate := newSurrogate(p, lowestOmega(logPower), at[0], at[1])
		for m := range t {
			for d := range t[m] {
				t[m][d] = plate.strike(Impactor{Mass: float64(m)}.mass(), hardestDwell*math.Exp(float64(d)*gridStep))
			}
		}
		return t
	})
	shares := make([]float64, len(anchors))
	for _, place := range places {
		for a, share := range l.shares(&place.At) {
			shares[a] += share / float64(len(places))
		}
	}
	for band := range variance {
		variance[band] += 0.25 * 0.25 // where the sensors sit on each mode
	}
	var weights, mass, dwell []float64
	l.blend(shares).each(func(by Impactor, b Blow) {
		_, misfit := match(level, b.Level, variance)
		weights, mass, dwell = append(weights, likelihood(misfit)), append(mass, by.Mass), append(dwell, by.Dwell)
	})
	for i, w := range weights {
		weights[i] = w * w * w
	}
	l.Reference = Impactor{stat.Mean(mass, weights) + tMass, stat.Mean(dwell, weights)}
	return l
}

// shares returns each anchor's part in a place; nil stands for anywhere.
func (l Library) shares(at *panel.Point) []float64 {
	shares := make([]float64, len(anchors))
	if at == nil {
		shares[1] = 1
		return shares
	}
	here := shape2(at.XMM/l.WidthMM, at.YMM/l.HeightMM)
	inner := 0
	if here < shape2(anchors[1][0], anchors[1][1]) {
		inner = 1
	}
	a, b := shape2(anchors[inner][0], anchors[inner][1]), shape2(anchors[inner+1][0], anchors[inner+1][1])
	shares[inner] = min(max((here-b)/(a-b), 0), 1)
	shares[inner+1] = 1 - shares[inner]
	return shares
}

func (l Library) blend(shares []float64) *Table {
	var t Table
	for a, share := range shares {
		for m := range t {
			for d := range t[m] {
				t[m][d].add(share, &l.Tables[a][m][d])
			}
		}
	}
	return &t
}

func (b *Blow) add(scale float64, other *Blow) {
	for band, v := range &other.Level {
		b.Level[band] += scale * v
	}
	b.LogContact += scale * other.LogContact
	b.LogPeak += scale * other.LogPeak
}

func (t *Table) at(by Impactor) (b Blow) {
	m, d := min(max(int(by.Mass), 0), masses-2), min(max(int(by.Dwell), 0), dwells-2)
	u, v := by.Mass-float64(m), by.Dwell-float64(d)
	b.add((1-u)*(1-v), &t[m][d])
	b.add(u*(1-v), &t[m+1][d])
	b.add((1-u)*v, &t[m][d+1])
	b.add(u*v, &t[m+1][d+1])
	return b
}

func (t *Table) each(visit func(Impactor, Blow)) {
	for m := range (masses-1)*subdivisions + 1 {
		for d := range (dwells-1)*subdivisions + 1 {
			by := Impactor{float64(m) / subdivisions, float64(d) / subdivisions}
			visit(by, t.at(by))
		}
	}
}

// match returns by how much heard exceeds a shape, and the χ² that is left.
func match(heard, shape, variance bands) (level, misfit float64) {
	var total, squares float64
	for band, v := range variance {
		excess, weight := heard[band]-shape[band], 1/v
		total, level, squares = total+weight, level+weight*excess, squares+weight*excess*excess
	}
	return level / total, max(squares-level*level/total, 0)
}

// likelihood is heavy-tailed, so that a hit that fits nothing well leaves many impactors in play.
func likelihood(misfit float64) float64 {
	return math.Pow(1+misfit/tNu, -(tNu+bandCount)/4)
}

// explanation is what the library makes of a hit.
type explanation struct {
	energy  interval
	contact float64 // in steps
	peak    float64 // the force for a unit of energy, in the surrogate's units
	strange float64 // how far the impactor is from the references', in log mass and dwell
}

// explain weighs every impactor by how well it accounts for a hit's excess over the baseline.
func (l Library) explain(t *Table, excess, variance bands) explanation {
	reference := t.at(l.Reference)
	var weights, logJ, logContact, logPeak, apart []float64
	t.each(func(by Impactor, b Blow) {
		b.Level.add(-1, reference.Level)
		top, v := b.Level[0], variance
		for _, level := range b.Level {
			top = max(top, level)
		}
		volume := 1.0
		for band, level := range b.Level {
			v[band] += tFloor*tFloor + tSlope*tSlope*(top-level)*(top-level)
			volume *= v[band]
		}
		level, misfit := match(excess, b.Level, v)
		heavier, softer := (by.Mass-l.Reference.Mass)*gridStep, (by.Dwell-l.Reference.Dwell)*gridStep
		prior := tShare*bell(heavier, tNarrow) + (1-tShare)*bell(heavier, 2.5)
		weights = append(weights, prior*likelihood(misfit)/math.Sqrt(math.Sqrt(volume)))
		logJ, logContact, logPeak = append(logJ, 2*level), append(logContact, b.LogContact), append(logPeak, b.LogPeak+level)
		apart = append(apart, math.Hypot(heavier, softer))
	})
	e := explanation{contact: math.Exp(stat.Mean(logContact, weights)), strange: stat.Mean(apart, weights)}
	peak := stat.Mean(logPeak, weights)
	stat.SortWeighted(logJ, weights)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, logJ, weights) }
	e.energy = interval{quantile(0.5), quantile(0.5) - quantile(0.05), quantile(0.95) - quantile(0.5)}
	e.peak = math.Exp(peak - e.energy.logJ/2)
	return e
}

func bell(x, width float64) float64 { return math.Exp(-x*x/(2*width*width)) / width }
