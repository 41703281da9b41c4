// Package bima is the localisation paper's method: time differences of arrival
// (TDOA) go through a Gaussian process for each kernel, and Bayesian-inspired
// model averaging (BIMA) fuses their answers.
package bima

import (
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/arrival"
	"panelwatch/engine/dsp"
	"panelwatch/engine/gp"
	"panelwatch/engine/locate/field"
	"panelwatch/engine/panel"
	"panelwatch/engine/parallel"
)

// Scaling is how TDOA vectors are standardised.
type Scaling int

// The scalings that the paper compares.
const (
	BySample  Scaling = iota // each vector to unit length, which cancels the wave speed
	ByFeature                // each sensor's TDOA to zero mean and unit variance
)

// Options selects one of the paper's variants. The zero value is its best.
type Options struct {
	Inputs     Scaling
	RawOutputs bool // leave positions unstandardised
}

// Model is the fitted method. It is safe for concurrent use.
type Model struct {
	Options
	Sensors []int       // those that, all together, timed most references
	TDOAUS  [][]float64 // a row a reference, a column for each of Sensors
	At      [][2]float64
	Fitted  gp.Fitted

	mutex sync.Mutex
	views []*view // the latest used first
}

// view is the model as some of its sensors see it.
type view struct {
	columns      []int
	mean, spread []float64
	ensemble     *gp.Ensemble
}

// Fitting is cubic in the number of references. Past these counts, repeats are
// pooled, and the hyperparameters come from a sample.
const (
	mostUnpooled = 80
	mostFitted   = 120
)

// Fit learns from a row of arrivals for each reference, NaN where there is none.
func Fit(arrivalUS [][]float64, at []panel.Point, options Options) (*Model, error) {
	m := &Model{Options: options, Sensors: commonSensors(arrivalUS)}
	var tdoaUS [][]float64
	var points []panel.Point
	for i, row := range arrivalUS {
		if row = dsp.Pick(row, m.Sensors); !floats.HasNaN(row) {
			tdoaUS, points = append(tdoaUS, arrival.TDOA(row)), append(points, at[i])
		}
	}
	places := field.Pool(points, tdoaUS)
	if len(m.Sensors) < panel.MinSensors || len(places) < 3 {
		return nil, errors.New("fewer than three places have arrivals at the same three or more sensors")
	}
	if len(points) > mostUnpooled {
		tdoaUS, points = nil, nil
		for _, place := range places {
			tdoaUS, points = append(tdoaUS, place.Values), append(points, place.At)
		}
	}
	m.TDOAUS = tdoaUS
	for _, point := range points {
		m.At = append(m.At, point.XY())
	}

	_, inputs := m.see(parallel.Indices(len(m.Sensors)))
	m.Fitted = gp.FitAll(dsp.Sample(inputs, mostFitted), dsp.Sample(m.At, mostFitted), !m.RawOutputs)
	return m, nil
}

// commonSensors returns sensors that most rows have all of, since only whole rows
// can be used. It sheds those with most gaps, down to the fewest that can locate.
func commonSensors(arrivalUS [][]float64) []int {
	sensors := arrival.Dependable(arrivalUS)
	for len(sensors) > panel.MinSensors {
		whole, gaps := 0, make([]float64, len(sensors))
		for _, row := range arrivalUS {
			if row = dsp.Pick(row, sensors); !floats.HasNaN(row) {
				whole++
			}
			for column, us := range row {
				if math.IsNaN(us) {
					gaps[column]++
				}
			}
		}
		if 2*whole >= len(arrivalUS) {
			break
		}
		worst := floats.MaxIdx(gaps)
		sensors = slices.Delete(sensors, worst, worst+1)
	}
	return sensors
}

// Without returns the model less some places, with the same hyperparameters.
func (m *Model) Without(drop func(panel.Point) bool) *Model {
	rest := &Model{Options: m.Options, Sensors: m.Sensors, Fitted: m.Fitted}
	for i, at := range m.At {
		if !drop(panel.PointAt(at)) {
			rest.TDOAUS, rest.At = append(rest.TDOAUS, m.TDOAUS[i]), append(rest.At, at)
		}
	}
	return rest
}

// Predict places a hit by the sensors that have an arrival. It returns nil if they are too few.
func (m *Model) Predict(arrivalUS []float64) *gp.Prediction {
	columns := m.heard(arrivalUS)
	if len(columns) < panel.MinSensors || len(m.At) == 0 {
		return nil
	}
	v := m.viewOf(columns)
	if v.ensemble == nil {
		return nil
	}
	prediction := v.ensemble.Predict(m.scale(v, arrival.TDOA(dsp.Pick(dsp.Pick(arrivalUS, m.Sensors), columns))))
	return &prediction
}

// heard returns the columns that have an arrival.
func (m *Model) heard(arrivalUS []float64) (columns []int) {
	for column, sensor := range m.Sensors {
		if !math.IsNaN(arrivalUS[sensor]) {
			columns = append(columns, column)
		}
	}
	return columns
}

// viewOf conditions the processes on some columns, and remembers the last few.
func (m *Model) viewOf(columns []int) *view {
	const remembered = 8
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var v *view
	if i := slices.IndexFunc(m.views, func(v *view) bool { return slices.Equal(v.columns, columns) }); i >= 0 {
		v = m.views[i]
		m.views = slices.Delete(m.views, i, i+1)
	} else {
		var inputs [][]float64
		v, inputs = m.see(columns)
		v.ensemble, _ = m.Fitted.Condition(inputs, m.At) // a failure leaves the hit to the other stages
	}
	m.views = slices.Insert(m.views[:min(len(m.views), remembered-1)], 0, v)
	return v
}

// see returns the references' inputs as some columns give them.
func (m *Model) see(columns []int) (*view, [][]float64) {
	v, inputs := &view{columns: columns}, make([][]float64, len(m.TDOAUS))
	for i, row := range m.TDOAUS {
		inputs[i] = arrival.TDOA(dsp.Pick(row, columns))
	}
	feature := make([]float64, len(inputs))
	for c := range columns {
		for i, row := range inputs {
			feature[i] = row[c]
		}
		mean, spread := stat.PopMeanStdDev(feature, nil)
		v.mean, v.spread = append(v.mean, mean), append(v.spread, max(spread, 1e-9))
	}
	for _, row := range inputs {
		m.scale(v, row)
	}
	return v, inputs
}

// scale standardises a TDOA vector in place. A zero vector has no direction, and stays zero.
func (m *Model) scale(v *view, tdoaUS []float64) []float64 {
	switch length := floats.Norm(tdoaUS, 2); {
	case m.Inputs == BySample && length > 0:
		floats.Scale(1/length, tdoaUS)
	case m.Inputs == ByFeature:
		floats.Sub(tdoaUS, v.mean)
		floats.Div(tdoaUS, v.spread)
	}
	return tdoaUS
}
