package energy

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/panel"
)

// Place is what one joule, struck as the references were, gives at one position.
type Place struct {
	At    panel.Point
	Hits  int
	Power []bands // one a sensor: the geometric mean over the hits
}

// Baseline interpolates the places over the plate, with one Gaussian process for all bands.
type Baseline struct {
	Places    []Place
	LengthMM  float64
	Precision []float64 // the inverse of the places' covariance
	Doubt     float64   // the mean predictive variance of a place left out
}

const (
	maxPlaces    = 120 // beyond this, neighbours are pooled
	meanVariance = 4   // of the constant term, relative to the rest
)

// pool gathers samples by place, and notes each one's place.
func pool(samples []sample, p *panel.Panel) []Place {
	for radiusMM := math.Hypot(p.WidthMM, p.HeightMM) / 200; ; radiusMM *= 1.4 {
		var places []Place
		for i, s := range samples {
			n := 0
			for n < len(places) && places[n].At.DistanceMM(s.at) > radiusMM {
				n++
			}
			if n == len(places) {
				places = append(places, Place{At: s.at, Power: make([]bands, len(p.Sensors))})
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
		place.At.XMM += s.at.XMM / float64(place.Hits)
		place.At.YMM += s.at.YMM / float64(place.Hits)
		for sensor, signal := range s.signal {
			for band, power := range signal {
				place.Power[sensor][band] += math.Log(power/s.joules+1e-300) / float64(place.Hits)
			}
		}
	}
	for _, place := range places {
		for sensor := range place.Power {
			for band, logPower := range place.Power[sensor] {
				place.Power[sensor][band] = math.Exp(logPower)
			}
		}
	}
}

// fitBaseline chooses the length scale and noise that best predict each place from the others.
func fitBaseline(places []Place, p *panel.Panel) Baseline {
	levels, _ := Baseline{Places: places}.levels(nil)
	var best Baseline
	least := math.Inf(1)
	for _, length := range []float64{0.1, 0.2, 0.4, 0.8} {
		for _, noise := range []float64{0.003, 0.03, 0.3} {
			b := condition(places, length*math.Sqrt(p.WidthMM*p.HeightMM), noise)
			var loss float64
			for _, miss := range b.misses(levels) {
				for _, v := range miss {
					loss += math.Abs(v)
				}
			}
			if loss < least {
				best, least = b, loss
			}
		}
	}
	return best
}

func condition(places []Place, lengthMM, noise float64) Baseline {
	n := len(places)
	b := Baseline{Places: places, LengthMM: lengthMM}
	cov := mat.NewSymDense(n, nil)
	for i, place := range places {
		for j, other := range places[:i] {
			cov.SetSym(j, i, b.kernel(place.At, other.At))
		}
		cov.SetSym(i, i, 1+meanVariance+noise/float64(place.Hits))
	}
	var precision mat.Dense
	_ = precision.Inverse(cov) // the noise keeps it well conditioned
	b.Precision = precision.RawMatrix().Data
	for i, place := range places {
		b.Doubt += (1/precision.At(i, i) - noise/float64(place.Hits)) / float64(n)
	}
	return b
}

// kernel is Matérn's of order 3/2, plus a constant.
func (b Baseline) kernel(from, to panel.Point) float64 {
	r := math.Sqrt(3) * from.DistanceMM(to) / b.LengthMM
	return (1+r)*math.Exp(-r) + meanVariance
}

// levels returns each place's log amplitudes over the sensors in use, less their mean.
func (b Baseline) levels(use []bool) (levels []bands, mean bands) {
	for _, place := range b.Places {
		level := logAmplitude(sum(place.Power, use))
		levels = append(levels, level)
		mean.add(1/float64(len(b.Places)), level)
	}
	for i := range levels {
		levels[i].add(-1, mean)
	}
	return levels, mean
}

// misses returns by how much each place exceeds what the others predict for it.
func (b Baseline) misses(levels []bands) []bands {
	n := len(b.Places)
	misses := make([]bands, n)
	for i := range misses {
		for j, precision := range b.Precision[i*n:][:n] {
			misses[i].add(precision/b.Precision[i*n+i], levels[j])
		}
	}
	return misses
}

// weights returns each place's share in the prediction at a point, and the
// predictive variance there as a multiple of Doubt.
func (b Baseline) weights(at panel.Point) (weights []float64, doubt float64) {
	n := len(b.Places)
	near, out := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	for i, place := range b.Places {
		near.SetVec(i, b.kernel(at, place.At))
	}
	out.MulVec(mat.NewDense(n, n, b.Precision), near)
	return out.RawVector().Data, (1 + meanVariance - mat.Dot(near, out)) / b.Doubt
}

// predict returns the log amplitudes of one joule. With no weights it is the mean over the places.
func (b Baseline) predict(weights []float64, use []bool) bands {
	levels, level := b.levels(use)
	for i, weight := range weights {
		level.add(weight, levels[i])
	}
	return level
}

func (b *bands) add(scale float64, other bands) {
	for band, v := range other {
		b[band] += scale * v
	}
}
