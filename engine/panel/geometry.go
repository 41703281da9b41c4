package panel

import (
	"math"

	"panelwatch/engine/gauss"
)

// Point is a position on the plate.
type Point struct {
	XMM float64 `json:"x_mm"`
	YMM float64 `json:"y_mm"`
}

// DistanceMM returns the distance to another point.
func (p Point) DistanceMM(q Point) float64 {
	dx, dy := p.XMM-q.XMM, p.YMM-q.YMM
	return math.Sqrt(dx*dx + dy*dy)
}

// Places returns where some items lie: each position once, in order of first appearance.
func Places[T any](items []T, at func(T) Point) (places []Point) {
	seen := map[Point]bool{}
	for _, item := range items {
		if place := at(item); !seen[place] {
			seen[place], places = true, append(places, place)
		}
	}
	return places
}

// ChiSquared90 is the squared Mahalanobis distance that holds 90% of a
// two-dimensional Gaussian.
const ChiSquared90 = 4.605170185988092

// Estimate is a position with its covariance.
type Estimate struct {
	Point
	CovMM2 [2][2]float64 `json:"cov_mm2"`
}

// Mahalanobis2 returns the squared Mahalanobis distance to a point.
func (e Estimate) Mahalanobis2(to Point) float64 {
	cov := gauss.Sym{XX: e.CovMM2[0][0], XY: e.CovMM2[0][1], YY: e.CovMM2[1][1]}
	return gauss.Normal{Mean: e.XY(), Cov: cov}.Mahalanobis2(to.XY())
}

// Ellipse90 returns the semi-axes of the 90% region, and the major axis's
// angle anticlockwise from x.
func (e Estimate) Ellipse90() (majorMM, minorMM, angleRad float64) {
	a, b, c := e.CovMM2[0][0], e.CovMM2[0][1], e.CovMM2[1][1]
	mean, spread := (a+c)/2, math.Hypot((a-c)/2, b)
	return math.Sqrt(ChiSquared90 * (mean + spread)), math.Sqrt(ChiSquared90 * max(mean-spread, 0)), math.Atan2(2*b, a-c) / 2
}

// DiagonalMM returns the plate's size, as the distance between opposite corners.
func (p *Panel) DiagonalMM() float64 { return math.Hypot(p.WidthMM, p.HeightMM) }
