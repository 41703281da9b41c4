package plate

import (
	"math"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/blas/blas32"

	"panelwatch/engine/dsp"
)

const (
	solverHz  = 200e3                // the least rate at which the plate is solved
	ringS     = 11.0 / supportLossHz // by when the slowest mode has sunk far below any noise
	antiAlias = 0.35                 // the converter's low-pass corner, as a share of its rate
)

// strain returns the surface strain under each sensor, a row a sensor. The
// tip touches lateSteps after step 0.
func (p *Plate) strain(h Hit, rateHz, lateSteps float64, steps int) [][]float32 {
	felt := p.feltBy(h, rateHz)
	newtons := strike(h, felt, lateSteps)
	rows := make([][]float32, len(p.Panel.Sensors))
	for s := range rows {
		rows[s] = make([]float32, steps)
	}
	amplitude := make([]float32, steps)
	for i, o := range felt.Modes {
		alive := min(steps, len(newtons)+int(ringS*supportLossHz/decayHz(p.modes[i].omega)*rateHz))
		var now, before float64
		for step := range amplitude[:alive] {
			amplitude[step] = float32(now)
			now, before = o.A1*now-o.A2*before, now
			if step < len(newtons) {
				now += o.B * newtons[step]
			}
		}
		for s, row := range rows {
			blas32.Implementation().Saxpy(alive, p.modes[i].strain[s], amplitude, 1, row, 1)
		}
	}
	// A finite modal sum leaks a little ahead of the wavefront, which a picker would find.
	for s, row := range rows {
		front := p.TravelS(h, s) * rateHz
		for step := range min(steps, int(1.2*front+lateSteps)+1) {
			rise := min(max((float64(step)-lateSteps-front)/(0.2*front+1e-9), 0), 1)
			row[step] *= float32(rise * rise * (3 - 2*rise))
		}
	}
	return rows
}

// TravelS returns how long after contact a sensor first stirs. The slower,
// stronger waves that a picker finds come later.
func (p *Plate) TravelS(h Hit, sensor int) float64 {
	return h.At.DistanceMM(p.Panel.Sensors[sensor].At()) / 1000 / (1.2 * frontMS * speedScale(h))
}

// response returns the hit's noiseless volts, a row a sensor. The tip touches
// lateFrames, less than one, after frame 0, and each row starts at its own fromFrames, 0 or less.
func (p *Plate) response(h Hit, random *rand.Rand, lateFrames float64, fromFrames []float64, frames int) [][]float32 {
	h = h.withDefaults()
	h.At.XMM += p.ScatterMM * random.NormFloat64()
	h.At.YMM += p.ScatterMM * random.NormFloat64()

	// The solver runs at a whole multiple or fraction of the converter's rate.
	down, up := int(math.Ceil(solverHz/p.RateHz)), max(int(p.RateHz/solverHz), 1)
	stepsPerFrame := float64(down) / float64(up)
	rateHz := p.RateHz * stepsPerFrame
	rows := p.strain(h, rateHz, lateFrames*stepsPerFrame, frames*down/up+3)
	for s, row := range rows {
		vek32.MulNumber_Inplace(row, float32(p.voltsPerStrain[s]*(1+piezoGainPerC*h.WarmerC)))
		volts := dsp.Widen(row)
		dsp.HighPass(p.LeakHz, rateHz).Apply(volts)
		if cornerHz := antiAlias * p.RateHz; cornerHz < topHz {
			dsp.LowPass(cornerHz, rateHz).Apply(volts)
			dsp.LowPass(cornerHz, rateHz).Apply(volts)
		}
		rows[s] = make([]float32, frames)
		for frame := range rows[s] {
			if at := fromFrames[s] + float64(frame); at >= 0 {
				rows[s][frame] = float32(dsp.Cubic(volts, at*stepsPerFrame))
			}
		}
	}
	return rows
}
