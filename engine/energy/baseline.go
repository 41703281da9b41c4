package energy

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/panel"
)

// Place is what one joule, struck as the references were, gives at one position.
type Place struct {
	At     panel.Point
	Hits   int
	Signal []bands // amplitudes, one a sensor: the geometric mean over the hits
}

// Baseline interpolates the places over the plate, with one Gaussian process for all bands.
type Baseline struct {
	Places    []Place
	LengthMM  float64
	Noise     float64   // the variance of one hit, relative to that over the plate
	Precision []float64 // the inverse of the places' covariance
}

const (
	maxPlaces    = 120 // beyond this, neighbours are pooled
	meanVariance = 4   // of the constant term, relative to the rest
)

// pool gathers samples by place, and notes each one's place.
func pool(samples []sample, p *panel.Panel) []Place {
	for radiusMM := p.DiagonalMM() / 200; ; radiusMM *= 1.4 {
		var places []Place
		for i, s := range samples {
			n := 0
			for n < len(places) && places[n].At.DistanceMM(s.label.At) > radiusMM {
				n++
			}
			if n == len(places) {
				places = append(places, Place{At: s.label.At, Signal: make([]bands, len(p.Sensors))})
			}
			samples[i].place = n
			places[n].Hits++
		}
		if len(places) <= maxPlaces {
			average(places, samples)
			return places
		}
	}
}

func average(places []Place, samples []sample) {
	for n := range places {
		places[n].At = panel.Point{}
	}
	for _, s := range samples {
		place := &places[s.place]
		share := 1 / float64(place.Hits)
		place.At.XMM += share * s.label.At.XMM
		place.At.YMM += share * s.label.At.YMM
		for sensor, signal := range s.signal {
			place.Signal[sensor].add(share, s.perJoule(signal))
			place.Signal[sensor].add(-share, s.own)
		}
	}
	for _, place := range places {
		for sensor := range place.Signal {
			for band, level := range place.Signal[sensor] {
				place.Signal[sensor][band] = math.Exp(level)
			}
		}
	}
}

// fitBaseline chooses the length scale and noise that best predict each place from the others.
func fitBaseline(places []Place, p *panel.Panel) Baseline {
	levels := Baseline{Places: places}.over(nil)
	var best Baseline
	least := math.Inf(1)
	for _, length := range []float64{0.15, 0.3, 0.6} {
		for _, noise := range []float64{0.003, 0.03, 0.2} {
			levels.Baseline = condition(places, length*math.Sqrt(p.WidthMM*p.HeightMM), noise)
			var loss float64
			for place := range places {
				miss, _ := levels.leftOut(place)
				for _, v := range miss {
					loss += math.Abs(v)
				}
			}
			if loss < least {
				best, least = levels.Baseline, loss
			}
		}
	}
	return best
}

func condition(places []Place, lengthMM, noise float64) Baseline {
	b := Baseline{Places: places, LengthMM: lengthMM, Noise: noise}
	cov := mat.NewSymDense(len(places), nil)
	for i, place := range places {
		for j, other := range places[:i] {
			cov.SetSym(j, i, b.kernel(place.At, other.At))
		}
		cov.SetSym(i, i, 1+meanVariance+noise/float64(place.Hits))
	}
	var precision mat.Dense
	_ = precision.Inverse(cov) // the noise keeps it well conditioned
	b.Precision = precision.RawMatrix().Data
	return b
}

// kernel is Matérn's of order 3/2, plus a constant.
func (b Baseline) kernel(from, to panel.Point) float64 {
	r := math.Sqrt(3) * from.DistanceMM(to) / b.LengthMM
	return (1+r)*math.Exp(-r) + meanVariance
}

// surface is the baseline's log amplitudes over some of the sensors.
type surface struct {
	Baseline
	mean  bands
	above []bands // each place less the mean
}

// over takes the sensors in use; nil means all.
func (b Baseline) over(use []bool) surface {
	s := surface{Baseline: b}
	for _, place := range b.Places {
		level := logOf(sum(place.Signal, use))
		s.above = append(s.above, level)
		s.mean.add(1/float64(len(b.Places)), level)
	}
	for i := range s.above {
		s.above[i].add(-1, s.mean)
	}
	return s
}

// leftOut returns by how much a place exceeds what the others predict for it,
// and the process's variance for that.
func (s surface) leftOut(place int) (miss bands, doubt float64) {
	row := s.Precision[place*len(s.Places):][:len(s.Places)]
	for other, precision := range row {
		miss.add(precision/row[place], s.above[other])
	}
	return miss, 1 / row[place]
}

// blend returns the log amplitudes of one joule, given each place's weight. With none it is their mean.
func (s surface) blend(weights []float64) bands {
	level := s.mean
	for place, weight := range weights {
		level.add(weight, s.above[place])
	}
	return level
}

// weights returns each place's part in the prediction at a point, and the process's variance there.
func (b Baseline) weights(at panel.Point) (weights []float64, doubt float64) {
	n := len(b.Places)
	near, weights := make([]float64, n), make([]float64, n)
	for i, place := range b.Places {
		near[i] = b.kernel(at, place.At)
		doubt += b.Noise / float64(n*place.Hits)
	}
	for i := range weights {
		weights[i] = floats.Dot(b.Precision[i*n:][:n], near)
	}
	return weights, doubt + 1 + meanVariance - floats.Dot(near, weights)
}
