package energy

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"panelwatch/engine/panel"
)

// logRange returns the log of a sensor's distance from a place: zero at a typical one, and finite on the sensor.
func logRange(p *panel.Panel, at panel.Point, sensor int) float64 {
	const core, typical = 0.04, 0.5 // of the plate's size
	return math.Log((at.DistanceMM(p.Sensors[sensor].At())/math.Sqrt(p.WidthMM*p.HeightMM) + core) / typical)
}

// fitSpreading returns the power of the distance by which each band falls off.
// Every sensor teaches it, so it fills in what a sparse grid of places cannot.
func fitSpreading(samples []sample, p *panel.Panel) (spreading bands) {
	// With each hit's and each sensor's mean range taken out, their loudness and gain drop out too.
	ranges, bySensor := make([][]float64, len(samples)), make([]float64, len(p.Sensors))
	for i, s := range samples {
		for sensor := range p.Sensors {
			ranges[i] = append(ranges[i], logRange(p, s.label.At, sensor))
		}
		floats.AddConst(-stat.Mean(ranges[i], nil), ranges[i])
		floats.AddScaled(bySensor, 1/float64(len(samples)), ranges[i])
	}
	squares := 0.5 // draws the answer to zero when the places are few
	for i, s := range samples {
		for sensor, signal := range s.signal {
			x := ranges[i][sensor] - bySensor[sensor]
			spreading.add(-x, logOf(signal))
			squares += x * x
		}
	}
	for band := range spreading {
		spreading[band] = min(max(spreading[band]/squares, 0), 1.5)
	}
	return spreading
}

// heardFrom evens out the sensors' distances from a place.
func (s *spectrum) heardFrom(p *panel.Panel, at panel.Point, spreading bands) {
	for sensor := range s.signal {
		for band, power := range spreading {
			gain := math.Exp(power * logRange(p, at, sensor))
			s.signal[sensor][band] *= gain
			s.noise[sensor][band] *= gain
		}
	}
}
