package health

import (
	"math"
	"slices"

	"panelwatch/engine/detect"
	"panelwatch/engine/dsp"
	"panelwatch/engine/impact"
	"panelwatch/engine/panel"
)

// Baseline is the sensors' state at calibration. The zero value means that there was none.
type Baseline struct {
	NoiseVolts []float64 // one a sensor; NaN where the references show too little of it
	Places     []Place
	FallOff    float64 // a sensor's response falls with its distance to this power
	Scatter    float64 // standard deviation of the log response at a place left out
}

// Place is how the sensors answered the references at one place.
type Place struct {
	At     panel.Point
	Excess []float64 // each sensor's log response, beyond what its distance explains; NaN if it always clipped
}

// With no references, waves are taken to spread as in any plate, and sensors to differ widely.
const (
	spreading      = 0.5
	unknownScatter = 0.6
	leastScatter   = 0.1
)

// Fit records the sensors' state from the references that have captures.
func Fit(p *panel.Panel, references []impact.Reference) Baseline {
	var b Baseline
	var noises [][]float64
	var responses [][][]float64 // by place, then hit
	for _, reference := range references {
		if reference.Capture == nil {
			continue
		}
		noise := make([]float64, len(p.Sensors))
		for j := range noise {
			noise[j] = detect.NoiseBefore(reference.Capture, j)
		}
		noises = append(noises, noise)
		levels := response(reference.Capture)
		if levels == nil {
			continue
		}
		i := slices.IndexFunc(b.Places, func(place Place) bool { return place.At.DistanceMM(reference.At) < 1 })
		if i < 0 {
			i, b.Places, responses = len(b.Places), append(b.Places, Place{At: reference.At}), append(responses, nil)
		}
		responses[i] = append(responses[i], levels)
	}
	b.NoiseVolts = columnMedians(noises)

	var best Baseline
	for fallOff := 0.0; fallOff <= 2 && len(b.Places) >= 3; fallOff += 0.25 {
		b.FallOff, b.Places = fallOff, slices.Clone(b.Places)
		for i, place := range b.Places {
			b.Places[i].Excess = excess(p, columnMedians(responses[i]), place.At, fallOff)
		}
		if b.Scatter = b.scatter(); best.Places == nil || b.Scatter < best.Scatter {
			best = b
		}
	}
	best.NoiseVolts = b.NoiseVolts
	return best
}

// scatter predicts each of some places from the others.
func (b Baseline) scatter() float64 {
	const mostTried = 60
	var squares, count float64
	for i := 0; i < len(b.Places); i += 1 + len(b.Places)/mostTried {
		others := slices.Delete(slices.Clone(b.Places), i, i+1)
		for _, miss := range departure(b.Places[i].Excess, b.Places[i].At, others) {
			if !math.IsNaN(miss) {
				squares, count = squares+miss*miss, count+1
			}
		}
	}
	return max(math.Sqrt(squares/count), leastScatter)
}

// compare returns the log of each sensor's response over what is expected of
// it, and the standard deviation of that for a sound sensor.
func (b Baseline) compare(p *panel.Panel, levels []float64, at *panel.Estimate) (logShares []float64, scatter float64) {
	switch {
	case at == nil:
		return centre(slices.Clone(levels)), 1.5 * unknownScatter
	case len(b.Places) == 0:
		return excess(p, levels, at.Point, spreading), unknownScatter
	}
	return departure(excess(p, levels, at.Point, b.FallOff), at.Point, b.Places), b.Scatter
}

func excess(p *panel.Panel, levels []float64, at panel.Point, fallOff float64) []float64 {
	nearMM := p.DiagonalMM() / 20 // a hit on a sensor is not infinitely loud
	logs := make([]float64, len(levels))
	for j, level := range levels {
		logs[j] = level + fallOff*math.Log(nearMM+at.DistanceMM(p.Sensors[j].At()))
	}
	return centre(logs)
}

// departure subtracts the places' excess, weighted by inverse square distance.
func departure(excess []float64, at panel.Point, places []Place) []float64 {
	const aimMM = 3
	logs := make([]float64, len(excess))
	for j := range logs {
		var sum, total float64
		for _, place := range places {
			if !math.IsNaN(place.Excess[j]) {
				distance := aimMM + at.DistanceMM(place.At)
				sum, total = sum+place.Excess[j]/(distance*distance), total+1/(distance*distance)
			}
		}
		logs[j] = excess[j] - sum/total
	}
	return centre(logs)
}

func columnMedians(rows [][]float64) (medians []float64) {
	if len(rows) == 0 {
		return nil
	}
	column := make([]float64, len(rows))
	for j := range rows[0] {
		for i, row := range rows {
			column[i] = row[j]
		}
		medians = append(medians, dsp.Median(column))
	}
	return medians
}
