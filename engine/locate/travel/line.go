package travel

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"panelwatch/engine/gauss"
)

// evidence is one picker's arrivals of one hit. Its errors follow a
// multivariate t distribution, so a picker that suits this hit badly has little say.
type evidence struct {
	column, stride int       // where its values lie among the expected arrivals
	mm             []float64 // 0 where there is none
	weights        []float64 // 0 where there is none
	count          int
	varianceMM2    float64
	speedSpread    float64
}

const (
	freedom = 3 // of the t distribution
	// blunder is the cost of calling one arrival wrong: about 1 hit in 100, over 10 times the usual error.
	blunder = 6
	// leastToSpare is the fewest arrivals among which a wrong one can be told.
	leastToSpare = 5
)

// line is the regression of the arrivals' errors on the expected arrivals,
// which takes out the unknown moment and speed.
type line struct {
	skipped             int // the sensor left out as a blunder, or -1
	weight              float64
	meanMM, meanErrorMM float64
	spread, slope       float64 // slope is δ; spread is its precision, prior and all, in mm²
	squares, cost       float64
}

// fit returns the cheaper of the line through all arrivals, and the line without the worst.
func (e *evidence) fit(expected []float64) line {
	all := e.regress(expected, -1)
	if e.count < leastToSpare || all.cost < blunder {
		return all
	}
	worst, most := 0, 0.0
	for j, w := range e.weights {
		away, residual := e.split(all, expected, j)
		// How much the squares fall without this arrival, which allows for its leverage.
		if gain := w * residual * residual / (1 + 1e-9 - w*(1/all.weight+away*away/all.spread)); gain > most {
			worst, most = j, gain
		}
	}
	if spared := e.regress(expected, worst); spared.cost < all.cost {
		return spared
	}
	return all
}

// regress fits the line without one sensor, or through all of them if skipped is -1.
func (e *evidence) regress(expected []float64, skipped int) line {
	l := line{skipped: skipped}
	var mm, me, ee float64 // weighted sums of products of the expected millimetres and their errors
	for j, w := range e.weights {
		if j != skipped {
			want := expected[j*e.stride+e.column]
			off := e.mm[j] - want
			l.weight, l.meanMM, l.meanErrorMM = l.weight+w, l.meanMM+w*want, l.meanErrorMM+w*off
			mm, me, ee = mm+w*want*want, me+w*want*off, ee+w*off*off
		}
	}
	l.meanMM, l.meanErrorMM = l.meanMM/l.weight, l.meanErrorMM/l.weight
	l.spread = mm - l.weight*l.meanMM*l.meanMM + e.varianceMM2/(e.speedSpread*e.speedSpread)
	me -= l.weight * l.meanMM * l.meanErrorMM
	l.slope = max(me/l.spread, -0.7) // waves never arrive in reverse order
	l.squares = max(ee-l.weight*l.meanErrorMM*l.meanErrorMM-l.slope*(2*me-l.slope*l.spread), 0)
	l.cost = e.power(l) / 2 * math.Log(1+l.squares/(freedom*e.varianceMM2))
	if skipped >= 0 {
		l.cost += blunder
	}
	return l
}

// misfitOf turns the cost of some arrivals into the cost for each that six of
// them would have with errors of the same size.
func misfitOf(cost, arrivals float64) float64 {
	const unknowns, usual = 3, 6
	squares := math.Expm1(2*cost/(freedom+arrivals-1)) * (usual - unknowns) / (max(arrivals, usual) - unknowns)
	return (freedom + usual - 1) * math.Log1p(squares) / (2 * usual)
}

// power is twice the exponent of the t distribution.
func (e *evidence) power(l line) float64 {
	if l.skipped >= 0 {
		return float64(freedom + e.count - 2)
	}
	return float64(freedom + e.count - 1)
}

// split returns how far a sensor's expected arrival is from the mean, and its residual.
func (e *evidence) split(l line, expected []float64, sensor int) (awayMM, residualMM float64) {
	want := expected[sensor*e.stride+e.column]
	return want - l.meanMM, e.mm[sensor] - want - l.meanErrorMM - l.slope*(want-l.meanMM)
}

// pull returns the Gauss–Newton curvature of the cost and its downhill slope,
// given how the expected arrivals change along x and y.
func (e *evidence) pull(l line, expected []float64, along [2][]float64) (curvature gauss.Sym, downhill [2]float64) {
	var likeMoment, likeSpeed [2]float64
	for j, w := range e.weights {
		if j == l.skipped {
			continue
		}
		i := j*e.stride + e.column
		g := [2]float64{along[0][i] * (1 + l.slope), along[1][i] * (1 + l.slope)}
		away, residual := e.split(l, expected, j)
		curvature = curvature.Plus(gauss.Outer(g).Scaled(w))
		floats.AddScaled(likeMoment[:], w, g[:])
		floats.AddScaled(likeSpeed[:], w*away, g[:])
		floats.AddScaled(downhill[:], w*residual, g[:])
	}
	curvature = curvature.Plus(gauss.Outer(likeMoment).Scaled(-1 / l.weight)).Plus(gauss.Outer(likeSpeed).Scaled(-1 / l.spread))
	precision := e.power(l) / (freedom*e.varianceMM2 + l.squares)
	floats.Scale(precision, downhill[:])
	return curvature.Scaled(precision), downhill
}
