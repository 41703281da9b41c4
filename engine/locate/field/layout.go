// Package field interpolates, over the plate, what each sensor records of a
// hit: arrival times or waveform samples.
//
// It is a Gaussian process in two parts. One depends only on the path from the
// hit to the sensor and is shared by all sensors, so that nine places and six
// sensors give 54 points on it. The other is each sensor's own, and takes up
// edges, ribs and mounting.
package field

import (
	"math"

	"panelwatch/engine/panel"
)

// Harmonics is the number of terms that describe a dependence on direction.
const Harmonics = 4

// Layout is the plate, its sensors, and how wave speed depends on direction.
type Layout struct {
	Size    panel.Point // the corner opposite the origin
	Sensors []panel.Point
	// Anisotropy is the relative slowness along cos 2θ, sin 2θ, cos 4θ and sin 4θ.
	Anisotropy [Harmonics]float64
}

// Path returns the distance from a point to a sensor, stretched in slow
// directions, and the harmonics of its direction.
func (l Layout) Path(from panel.Point, sensor int) (lengthMM float64, direction [Harmonics]float64) {
	dx, dy := from.XMM-l.Sensors[sensor].XMM, from.YMM-l.Sensors[sensor].YMM
	squared := dx*dx + dy*dy + 1e-6 // a hit on the sensor has no direction
	cos2, sin2 := (dx*dx-dy*dy)/squared, 2*dx*dy/squared
	direction = [Harmonics]float64{cos2, sin2, cos2*cos2 - sin2*sin2, 2 * sin2 * cos2}
	stretch := 1.0
	for h, share := range l.Anisotropy {
		stretch += share * direction[h]
	}
	const leastStretch = 0.1 // a wild anisotropy must not turn a path round
	return math.Sqrt(squared) * max(stretch, leastStretch), direction
}

// Step returns where a step along x and y leads, without leaving the plate.
func (l Layout) Step(from panel.Point, step []float64) panel.Point {
	return panel.Point{XMM: min(max(from.XMM+step[0], 0), l.Size.XMM), YMM: min(max(from.YMM+step[1], 0), l.Size.YMM)}
}

// Mesh returns the centres of cells about a step wide that cover a plate, row after row.
func Mesh(size panel.Point, stepMM float64) (nodes []panel.Point, columns int) {
	const most = 200 // along a side, however narrow the plate
	columns, rows := min(int(size.XMM/stepMM)+1, most), min(int(size.YMM/stepMM)+1, most)
	for row := range rows {
		for column := range columns {
			nodes = append(nodes, panel.Point{XMM: size.XMM * (float64(column) + 0.5) / float64(columns), YMM: size.YMM * (float64(row) + 0.5) / float64(rows)})
		}
	}
	return nodes, columns
}
