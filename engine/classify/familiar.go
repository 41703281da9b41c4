package classify

import (
	"math"

	"panelwatch/engine/impact"
)

const bands = 8

// Outline is a spectrum in brief, over all sensors.
type Outline struct {
	Level float64        // the mean over the bands of log amplitude
	Shape [bands]float64 // each band's log amplitude less Level
}

func (s spectrum) outline() (o Outline) {
	var power [bands]float64
	for i, amplitude := range s {
		power[i%bins/(bins/bands)] += float64(amplitude) * float64(amplitude)
	}
	for band, p := range power {
		o.Shape[band] = math.Log(p+1e-30) / 2
		o.Level += o.Shape[band] / bands
	}
	for band := range o.Shape {
		o.Shape[band] -= o.Level
	}
	return o
}

// distance returns the root mean square difference in shape.
func (o Outline) distance(other Outline) float64 {
	var sum float64
	for band, v := range o.Shape {
		sum += (v - other.Shape[band]) * (v - other.Shape[band])
	}
	return math.Sqrt(sum / bands)
}

// Experience is what a network was shown in training.
type Experience struct {
	Outlines []Outline
	Reach    float64 // how far a familiar shape may lie from the nearest outline
}

func newExperience(spectra []spectrum, _ []impact.Reference) Experience {
	e := Experience{Reach: 0.5}
	for _, s := range spectra {
		e.Outlines = append(e.Outlines, s.outline())
	}
	return e
}

func (e Experience) knows(o Outline) bool {
	for _, known := range e.Outlines {
		if known.distance(o) <= e.Reach {
			return true
		}
	}
	return false
}
