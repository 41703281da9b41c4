package panel

import "panelwatch/engine/gauss"

// XY returns the point as a vector.
func (p Point) XY() [2]float64 { return [2]float64{p.XMM, p.YMM} }

// PointAt returns the point that a vector ends at.
func PointAt(xy [2]float64) Point { return Point{xy[0], xy[1]} }

// EstimateOf returns a Gaussian over the plate as an estimate.
func EstimateOf(n gauss.Normal) Estimate {
	return Estimate{PointAt(n.Mean), [2][2]float64{{n.Cov.XX, n.Cov.XY}, {n.Cov.XY, n.Cov.YY}}}
}
