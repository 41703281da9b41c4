package impact

import (
	"math"

	"panelwatch/engine/panel"
	"panelwatch/engine/wave"
)

// Label is the truth about a hit. Zero means not known, except in At.
type Label struct {
	At       panel.Point
	EnergyJ  float64
	AngleDeg float64 // 90 is upright, and is assumed when not known
	MassKG   float64
	Class    Class
}

// NormalJ returns the energy of the blow's normal component, which is what
// the plate responds to.
func (l Label) NormalJ() float64 {
	if l.AngleDeg == 0 {
		return l.EnergyJ
	}
	sin := math.Sin(l.AngleDeg * math.Pi / 180)
	return l.EnergyJ * sin * sin
}

// Reference is a hit whose truth is known. It has a capture or, from a table
// of arrival times, only ArrivalUS.
type Reference struct {
	Name string
	Label
	Capture   *wave.Capture
	ArrivalUS []float64 // one a sensor; NaN where the table has none
}
