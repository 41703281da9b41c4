package field

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"panelwatch/engine/panel"
)

// Hyper shapes the process. Variances are relative to that of the shared part.
type Hyper struct {
	StepMM      float64 // the shared part's length scale along the path
	Directional float64 // variance of its dependence on direction
	LengthMM    float64 // the length scale of each sensor's own part
	Local       float64 // variance of that part
	Offset      float64 // variance of a constant for each sensor
	Noise       float64 // variance of one hit about its place's mean
}

// Place is the mean of the hits at one position.
type Place struct {
	At     panel.Point
	Hits   int
	Values []float64 // a run of columns for each sensor in turn
}

// Data is all that defines a field.
type Data struct {
	Layout
	Hyper
	Places []Place
}

// Without returns the data less the places that a test picks out.
func (d Data) Without(drop func(panel.Point) bool) Data {
	all := d.Places
	d.Places = nil
	for _, place := range all {
		if !drop(place.At) {
			d.Places = append(d.Places, place)
		}
	}
	return d
}

// Field is Data conditioned for prediction. It is safe for concurrent use.
type Field struct {
	Data
	Columns int
	Scales  []float64 // for each column, the variance that Hyper's are relative to

	knots       int        // bumps along the path that make up the shared part
	shared      *mat.Dense // features × columns
	local       *mat.Dense // places × (sensors · columns)
	offsets     []float64  // the constant's share of local, summed over places
	localInv    *mat.SymDense
	whitened    *mat.Dense // localInv times each sensor's features: places × (sensors · features)
	sharedInv   *mat.SymDense
	logEvidence float64
}

// Each knot has a plain feature, and one for each of cos 2θ and sin 2θ.
const perKnot = 3

// reach is how many steps from its knot a bump is negligible.
const reach = 4

// features calls use for each feature that is not negligible on a path.
func (f *Field) features(from panel.Point, sensor int, use func(feature int, value float64)) {
	const unitVariance = 0.7511 // π^(−1/4) makes the squares of the bumps sum to one
	lengthMM, direction := f.Path(from, sensor)
	along, directional := lengthMM/f.StepMM+1, math.Sqrt(f.Directional)
	first := max(int(along)-reach, 0)
	away := along - float64(first)
	// The ratio of neighbouring bumps falls by e a knot, so two exponentials give them all.
	bump, ratio := unitVariance*math.Exp(-away*away/2), math.Exp(away-0.5)
	for knot := first; knot <= min(int(along)+1+reach, f.knots-1); knot++ {
		use(perKnot*knot, bump)
		use(perKnot*knot+1, bump*directional*direction[0])
		use(perKnot*knot+2, bump*directional*direction[1])
		bump, ratio = bump*ratio, ratio*(1/math.E)
	}
}

// nearness is the covariance of a sensor's own part between two points, less the constant.
func (h Hyper) nearness(a, b panel.Point) float64 {
	const negligible = 40 // squared length scales
	dx, dy := a.XMM-b.XMM, a.YMM-b.YMM
	if squared := (dx*dx + dy*dy) / (h.LengthMM * h.LengthMM); squared < negligible {
		return h.Local * math.Exp(-squared/2)
	}
	return 0
}

// longestPathMM returns the longest path from any place to any sensor.
func (d Data) longestPathMM() (longest float64) {
	for _, place := range d.Places {
		for j := range d.Sensors {
			lengthMM, _ := d.Path(place.At, j)
			longest = max(longest, lengthMM)
		}
	}
	return longest
}

// Condition solves for the field. Every sensor's own part has the same
// covariance C, so the Woodbury identity leaves only C and one matrix over the
// shared features to factorise.
func (d Data) Condition() *Field {
	places, sensors := len(d.Places), len(d.Sensors)
	f := &Field{Data: d, Columns: len(d.Places[0].Values) / sensors, knots: int(d.longestPathMM()/d.StepMM) + reach}
	width := perKnot * f.knots

	cov := mat.NewSymDense(places, nil)
	features, values := mat.NewDense(places, sensors*width, nil), mat.NewDense(places, sensors*f.Columns, nil)
	for p, place := range d.Places {
		for q, other := range d.Places[:p] {
			cov.SetSym(q, p, d.nearness(place.At, other.At)+d.Offset)
		}
		cov.SetSym(p, p, d.Local+d.Offset+d.Noise/float64(place.Hits))
		values.SetRow(p, place.Values)
		for j := range sensors {
			row := features.RawRowView(p)[j*width:]
			f.features(place.At, j, func(i int, v float64) { row[i] = v })
		}
	}
	// byPath views a matrix with a row a place as one with a row a path.
	byPath := func(m *mat.Dense) *mat.Dense {
		data := m.RawMatrix().Data
		return mat.NewDense(places*sensors, len(data)/(places*sensors), data)
	}

	var localLogDet, sharedLogDet float64
	f.localInv, localLogDet = invert(cov)
	f.whitened = product(f.localInv, features)
	precision := mat.NewSymDense(width, product(byPath(features).T(), byPath(f.whitened)).RawMatrix().Data)
	for i := range width {
		precision.SetSym(i, i, precision.At(i, i)+1)
	}
	f.sharedInv, sharedLogDet = invert(precision)
	f.shared = product(f.sharedInv, product(byPath(f.whitened).T(), byPath(values)))

	rest := mat.DenseCopyOf(values)
	byPath(rest).Sub(byPath(values), product(byPath(features), f.shared))
	f.local = product(f.localInv, rest)
	f.offsets = make([]float64, sensors*f.Columns)
	for p := range places {
		floats.AddScaled(f.offsets, d.Offset, f.local.RawRowView(p))
	}
	f.fitScales(values, float64(sensors)*localLogDet+sharedLogDet)
	return f
}

// fitScales finds each column's likeliest scale, and the evidence at those scales.
// logDet is that of the covariance over all the paths.
func (f *Field) fitScales(values *mat.Dense, logDet float64) {
	paths := float64(len(f.Places) * len(f.Sensors))
	f.Scales = make([]float64, f.Columns)
	for i, v := range values.RawMatrix().Data {
		f.Scales[i%f.Columns] += v * f.local.RawMatrix().Data[i] / paths
	}
	floor := 0.05*floats.Sum(f.Scales)/float64(f.Columns) + 1e-300 // so that empty columns have no say
	f.logEvidence = -logDet / 2
	for _, scale := range f.Scales {
		f.logEvidence -= paths / 2 * math.Log(scale+floor) / float64(f.Columns)
	}
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// invert takes a matrix that the bounds on Hyper keep positive definite.
func invert(m *mat.SymDense) (inverse *mat.SymDense, logDet float64) {
	var factor mat.Cholesky
	inverse = mat.NewSymDense(m.SymmetricDim(), nil)
	if !factor.Factorize(m) {
		return inverse, math.Inf(1)
	}
	_ = factor.InverseTo(inverse) // its only error is a warning about the condition number
	return inverse, factor.LogDet()
}

// Shared adds the shared part at a point to dst, laid out as Place.Values.
func (f *Field) Shared(dst []float64, at panel.Point) {
	for j := range f.Sensors {
		run := dst[j*f.Columns:][:f.Columns]
		f.features(at, j, func(i int, v float64) { floats.AddScaled(run, v, f.shared.RawRowView(i)) })
	}
}

// At sets dst to the field at a point, laid out as Place.Values.
func (f *Field) At(dst []float64, at panel.Point) {
	copy(dst, f.offsets)
	f.Shared(dst, at)
	for p, place := range f.Places {
		if near := f.nearness(at, place.At); near > 0 {
			floats.AddScaled(dst, near, f.local.RawRowView(p))
		}
	}
}

// Variance returns each sensor's predictive variance at a point, in the units of Hyper.
func (f *Field) Variance(at panel.Point) []float64 {
	near := mat.NewVecDense(len(f.Places), nil)
	for p, place := range f.Places {
		near.SetVec(p, f.nearness(at, place.At)+f.Offset)
	}
	own := max(f.Local+f.Offset-mat.Inner(near, f.localInv, near), 0) + f.Noise
	var explained mat.VecDense
	explained.MulVec(f.whitened.T(), near)
	width := perKnot * f.knots
	variances := make([]float64, len(f.Sensors))
	for j := range variances {
		open, beyondKnots := explained.RawVector().Data[j*width:][:width], 1.0
		f.features(at, j, func(i int, v float64) {
			if open[i] -= v; i%perKnot == 0 {
				beyondKnots -= v * v
			}
		})
		v := mat.NewVecDense(width, open)
		variances[j] = own + mat.Inner(v, f.sharedInv, v)
		// A path longer than any reference's runs out of knots, and keeps the variance that they would have had.
		if lengthMM, _ := f.Path(at, j); lengthMM/f.StepMM > float64(f.knots-reach) {
			variances[j] += max(beyondKnots, 0)
		}
	}
	return variances
}
