package travel

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"panelwatch/engine/dsp"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
)

// Example is a reference's place and picks.
type Example struct {
	At    panel.Point
	Picks Picks
}

// Fit learns a map, with the pickers that follow the geometry best.
// bandHz is the band that they picked at, or 0 for a table of arrival times.
func Fit(p *panel.Panel, examples []Example, bandHz float64) (*Map, error) {
	const (
		sample    = 100 // examples are enough to rank the pickers
		mostTerms = 5   // pickers are kept,
		worseBy   = 2.5 // if their error is within this factor of the best
		pickNoise = 0.2 // picks jump from one cycle to the next, which no smooth field follows
	)
	m := newMap(p)
	m.SpeedSpread = 0.06 // temperature and the impactor change the speed by this much

	if err := findSlip(p, m.Data.Sensors, examples); err != nil {
		return nil, err
	}
	few := dsp.Sample(examples, sample)
	var fits []straight
	for picker := range examples[0].Picks {
		if g, ok := fitStraight(m.Data.Sensors, few, picker); ok {
			fits = append(fits, g)
		}
	}
	if len(fits) == 0 {
		return nil, errors.New("the references do not reach far sensors later than near ones; check that the positions in the manifest and in panel.toml, and the order of the channels, are right")
	}
	slices.SortStableFunc(fits, func(a, b straight) int { return cmp.Compare(a.errorMM, b.errorMM) })
	m.Data.Anisotropy = fits[0].anisotropy
	for _, g := range fits[:min(mostTerms, len(fits))] {
		if g.errorMM <= worseBy*fits[0].errorMM {
			m.Terms = append(m.Terms, Term{Picker: g.picker, SlownessUSPerMM: g.slownessUSPerMM})
		}
	}

	// Each hit's moment is judged against the field, which is judged from them all.
	m.Data.Places = m.residuals(examples, nil)
	m.Data.Hyper = m.Data.Guess()
	m.Data.Noise = pickNoise
	m.Data.Places = m.residuals(examples, m.Data.Condition())
	m.Data.Hyper = m.Data.Tune()
	m.Data.Places = m.residuals(examples, m.Data.Condition())
	m.fitVariances(bandHz)
	return m, nil
}

// fitVariances sizes each picker's error. A few symmetric places fit any model,
// so the references' word is weighed against the hundredth of a wavelength that is usual.
func (m *Map) fitVariances(bandHz float64) {
	const fitted, usualWorth = 2 + field.Harmonics, 6 // in arrivals
	f := m.Data.Distinct().Condition()
	worth := float64(max(len(f.Places)*(len(f.Sensors)-1)-fitted, 0))
	for k, term := range m.Terms {
		usualMM := m.diagonalMM() / 200
		if bandHz > 0 {
			usualMM = 1e6 / bandHz / term.SlownessUSPerMM / 100
		}
		m.Terms[k].VarianceMM2 = (worth*f.Scales[k]*m.usualVariance() + usualWorth*usualMM*usualMM) / (worth + usualWorth)
	}
}

// residuals returns what the paths leave of each place's arrivals. Those that
// are missing, or wildly off, are drawn to the field's shared part. f may be nil.
func (m *Map) residuals(examples []Example, f *field.Field) []field.Place {
	const wild = 6 // times the median residual
	terms := len(m.Terms)
	at, shared, own := make([]panel.Point, len(examples)), make([][]float64, len(examples)), make([][]float64, len(examples))
	sizes := make([][]float64, terms)
	for i, example := range examples {
		at[i], shared[i], own[i] = example.At, make([]float64, len(m.Data.Sensors)*terms), make([]float64, len(m.Data.Sensors)*terms)
		if f != nil {
			f.Shared(shared[i], example.At)
		}
		for k, term := range m.Terms {
			excess := m.excessMM(example.Picks, term, example.At)
			for j := range excess {
				excess[j] -= shared[i][j*terms+k]
			}
			moment := robustMean(excess)
			for j, mm := range excess {
				if !math.IsNaN(mm) {
					own[i][j*terms+k], sizes[k] = mm-moment, append(sizes[k], math.Abs(mm-moment))
				}
			}
		}
	}
	for k := range m.Terms {
		limit := max(wild*dsp.Median(sizes[k]), 2*dsp.Quantile(sizes[k], 0.95))
		for i := range examples {
			for c := k; c < len(own[i]); c += terms {
				own[i][c] = shared[i][c] + min(max(own[i][c], -limit), limit)
			}
		}
	}
	places := field.Pool(at, own)
	for i := range places {
		places[i].Hits = 1 // repeats share their pickers' errors, so those do not average out
	}
	return places
}

// robustMean draws stray values in before it averages. It ignores NaN, and is NaN if there is nothing else.
func robustMean(values []float64) float64 {
	const stray = 4 // times the median distance from the median
	median := dsp.Median(values)
	away := make([]float64, len(values))
	for j, v := range values {
		away[j] = math.Abs(v - median)
	}
	limit := stray * dsp.Median(away)
	var sum, count float64
	for _, v := range values {
		if !math.IsNaN(v) {
			sum, count = sum+min(max(v-median, -limit), limit), count+1
		}
	}
	return median + sum/count
}
