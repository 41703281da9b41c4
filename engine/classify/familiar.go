package classify

import "math"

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

// How far a familiar spectrum may lie from the references, in natural logarithms of amplitude.
// On simulated plates, another place or temperature moves the shape by up to 0.55, and a rubber tip by 0.9 or more.
const (
	shapeReach = 0.65
	levelReach = math.Ln2
)

// isLike reports whether an outline has the shape of one that was seen, and a level within their range.
func (o Outline) isLike(seen []Outline) bool {
	var shaped, notWeaker, notStronger bool
	for _, other := range seen {
		shaped = shaped || o.distance(other) <= shapeReach
		notWeaker = notWeaker || o.Level >= other.Level-levelReach
		notStronger = notStronger || o.Level <= other.Level+levelReach
	}
	return shaped && notWeaker && notStronger
}
